"""Lays out rooms and the cave."""

from itertools import pairwise
from random import Random
from typing import NamedTuple

from ....bridge.controls import Direction
from ....bridge.geography import Cell
from .art import Terrain
from .plot import Plot, Port, beside, connect

CHAMBERS = 3  # on each floor of the cave
CHAMBER_WIDTH = 8  # with the wall on its left
CAVE_HEIGHT = 14


def room(name: str, where: str, size: Cell, door: Port) -> Plot:
    """The way from the mat to the back wall stays clear."""
    plot = Plot(name, where, size, Terrain.FLOOR, door.plot.rng)
    plot.terrain[0] = Terrain.WALL
    mat = plot.width // 2, plot.height - 1
    plot.paint(mat, Terrain.MAT)
    plot.kept_clear[2:, mat[0]] = True
    connect(door, Port(plot, mat, Direction.DOWN, mat))
    return plot


def furnish(plot: Plot) -> None:
    for x in plot.rng.sample(range(plot.width), 3):
        plot.stamp((x, 1), [[Terrain.SHELF]])
    plot.scatter(Terrain.TABLE, 1)


def counter(plot: Plot) -> Cell:
    """Returns the cell behind it."""
    x = plot.width // 2
    plot.terrain[1:3, x - 1 : x + 2] = Terrain.COUNTER
    plot.terrain[1, x - 1 : x + 2] = Terrain.SHELF, Terrain.FLOOR, Terrain.SHELF
    plot.taken[1, x] = True
    return x, 1


def colonnade(hall: Plot) -> None:
    middle = hall.width // 2
    for y in range(1, hall.height - 1, 3):
        hall.terrain[y, [middle - 3, middle - 1, middle + 1, middle + 3]] = Terrain.STATUE


class Cave(NamedTuple):
    """A cave's two floors, and its ways in and out."""

    floors: tuple[Plot, Plot]
    way_in: Port
    way_out: Port
    roads: list[tuple[Plot, list[Cell]]]  # through each chamber on the way


class _Chamber(NamedTuple):
    floor: Plot
    columns: range

    def ladder(self) -> Port:
        cell = self.floor.find_room(Direction.DOWN, columns=self.columns)
        self.floor.paint(cell, Terrain.LADDER)
        return Port(self.floor, cell, None, beside(cell, Direction.DOWN))

    def daylight(self) -> Port:
        edge = self.floor.rng.choice(self.columns), CAVE_HEIGHT - 1
        self.floor.paint(edge, Terrain.LAWN)
        self.floor.keep_clear(edge, beside(edge, Direction.UP))
        return Port(self.floor, edge, Direction.DOWN, edge)


def _chambers(name: str, rng: Random) -> list[_Chamber]:
    floor = Plot(name, f"in {name}", (CHAMBERS * CHAMBER_WIDTH + 1, CAVE_HEIGHT), Terrain.CAVE, rng)
    floor.terrain[[0, -1]] = floor.terrain[:, ::CHAMBER_WIDTH] = Terrain.ROCK
    lefts = rng.sample(range(0, floor.width - 1, CHAMBER_WIDTH), CHAMBERS)
    return [_Chamber(floor, range(left + 1, left + CHAMBER_WIDTH)) for left in lefts]


def cave(upper_name: str, lower_name: str, rng: Random) -> Cave:
    """Both floors are split into chambers. The way through goes down and up twice; one ladder misleads."""
    upper, lower = _chambers(upper_name, rng), _chambers(lower_name, rng)
    floors = upper[0].floor, lower[0].floor
    way_in, way_out = upper[0].daylight(), upper[2].daylight()
    ports = [way_in]
    for chamber, following in pairwise([upper[0], lower[0], upper[1], lower[1], upper[2]]):
        ports += chamber.ladder(), following.ladder()
        connect(*ports[-2:])
    ports.append(way_out)
    connect(rng.choice(upper[:2]).ladder(), lower[2].ladder())
    for floor in floors:
        floor.scatter(Terrain.ROCK, 8, (2, 4))
        floor.scatter(Terrain.ROCK, 6, heights=(2, 3))
        floor.scatter(Terrain.WATER, 2, (2, 2), (2, 2))
    crossings = zip(ports[::2], ports[1::2], strict=True)
    return Cave(floors, way_in, way_out, [(a.plot, a.plot.pave(a.landing, b.landing)) for a, b in crossings])
