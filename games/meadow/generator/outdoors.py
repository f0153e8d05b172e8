"""Lays out towns, routes and groves."""

from random import Random

import numpy as np

from ....bridge.controls import Direction
from ....bridge.geography import Cell
from .art import Terrain
from .plot import NoRoom, Plot, Port, beside

HEDGE = 2  # rows of trees around each area


def clearing(name: str, where: str, size: Cell, rng: Random) -> Plot:
    plot = Plot(name, where, size, Terrain.LAWN, rng)
    plot.terrain[:] = Terrain.TREE
    plot.terrain[HEDGE:-HEDGE, HEDGE:-HEDGE] = Terrain.LAWN
    return plot


def sideways(direction: Direction) -> Direction:
    return Direction(direction ^ 2)


def _spot(plot: Plot, far_from: Port | None) -> Cell:
    """A column and a row for a way out."""

    def pick(size: int, other: int | None) -> int:
        places = range(5, size - 5)
        return plot.rng.choice(
            places if other is None else sorted(places, key=lambda at: abs(at - other))[-4:]
        )

    x, y = far_from.cell if far_from else (None, None)
    return pick(plot.width, x), pick(plot.height, y)


def road_out(plot: Plot, side: Direction, far_from: Port | None = None) -> Port:
    """A lane through the hedge, one cell wide, so that one guard or bramble can close it."""
    x, y = _spot(plot, far_from)
    edge = ((x, 0), (x, plot.height - 1), (0, y), (plot.width - 1, y))[side]
    lane = [beside(edge, side.opposite, depth) for depth in range(HEDGE + 1)]
    for cell in lane:
        plot.paint(cell, Terrain.PATH)
    plot.keep_clear(*lane, beside(lane[-1], sideways(side)))
    return Port(plot, edge, side, edge)


def neck(port: Port) -> Cell:
    """The cell of a lane that everyone who uses it must cross."""
    assert port.push is not None
    return beside(port.cell, port.push.opposite)


def cave_mouth(plot: Plot, far_from: Port | None = None) -> Port:
    x, _ = _spot(plot, far_from)
    plot.terrain[:HEDGE, 1:-1] = Terrain.ROCK
    plot.paint((x, HEDGE - 1), Terrain.MOUTH)
    plot.taken[HEDGE - 1, x] = True
    plot.keep_clear((x, HEDGE))
    return Port(plot, (x, HEDGE - 1), None, (x, HEDGE))


def building(town: Plot, emblem: Terrain) -> Port:
    front = [Terrain.WINDOW, Terrain.WINDOW, emblem, Terrain.WINDOW]
    if emblem is Terrain.HALL:
        front = [Terrain.WINDOW, emblem, Terrain.WINDOW, emblem, Terrain.WINDOW]
    door = len(front) - 3
    roof = [Terrain.ROOF_LEFT, *[Terrain.ROOF] * (len(front) - 2), Terrain.ROOF_RIGHT]
    for x, y in town.cells():
        # Two rows in front, so that a doorkeeper on the step is in nobody's way.
        yard = np.s_[y + 2 : y + 4, x + door - 1 : x + door + 2]
        if town.walkable()[yard].sum() == 6 and town.stamp((x, y), [roof, front], margin=1):
            town.kept_clear[yard] = True
            town.paint((x + door, y + 1), Terrain.DOOR)
            town.taken[y + 1, x + door] = True
            return Port(town, (x + door, y + 1), None, (x + door, y + 2))
    raise NoRoom(town.name)


def finish_town(town: Plot, ports: list[Port]) -> None:
    town.scatter(Terrain.WATER, 1, (3, 4), (2, 3))
    town.scatter(Terrain.TREE, 5, (1, 2), (1, 2))
    square = min(town.cells(), key=lambda at: abs(2 * at[0] - town.width) + abs(2 * at[1] - town.height))
    for port in ports:
        town.pave(square, port.landing)
    town.scatter(Terrain.FLOWERS, 6, (1, 3))


def _barriers(plot: Plot) -> None:
    """Lines across the area, part trees and part ledge, each with one gap."""
    rng, tall = plot.rng, plot.height >= plot.width
    length, across = (plot.height, plot.width) if tall else (plot.width, plot.height)
    for along in range(HEDGE + 4, length - HEDGE - 3, 6):
        ledge = Terrain.LEDGE_DOWN if tall else rng.choice([Terrain.LEDGE_LEFT, Terrain.LEDGE_RIGHT])
        gap, trees = rng.randrange(HEDGE, across - HEDGE - 2), rng.randrange(HEDGE, across - HEDGE)
        for at in range(HEDGE, across - HEDGE):
            if not gap <= at < gap + 3:
                plot.stamp(
                    (at, along) if tall else (along, at), [[Terrain.TREE if abs(at - trees) < 3 else ledge]]
                )


def _sow(plot: Plot, middle: Cell) -> None:
    (x, y), reach_x, reach_y = middle, plot.rng.randint(1, 3), plot.rng.randint(1, 2)
    patch = plot.terrain[max(y - reach_y, HEDGE) : y + reach_y + 1, max(x - reach_x, HEDGE) : x + reach_x + 1]
    patch[(patch == Terrain.LAWN) | (patch == Terrain.PATH)] = Terrain.GRASS


def finish_route(plot: Plot, start: Port, end: Port) -> list[Cell]:
    """Returns the road from one end to the other."""
    _barriers(plot)
    plot.scatter(Terrain.WATER, 1, (2, 4), (2, 3))
    plot.scatter(Terrain.TREE, 4, (1, 2), (1, 2))
    road = plot.pave(start.landing, end.landing)
    inner = road[5:-5]
    for middle in [*inner[len(inner) // 4 :: len(inner) // 2 + 1], *list(plot.cells())[:3]]:
        _sow(plot, middle)
    plot.scatter(Terrain.FLOWERS, 4, (1, 2))
    return road


def finish_grove(plot: Plot) -> None:
    plot.scatter(Terrain.WATER, 1, (3, 4), (2, 3))
    plot.scatter(Terrain.TREE, 12, (1, 2), (1, 2))
    for middle in list(plot.cells())[:3]:
        _sow(plot, middle)
    plot.scatter(Terrain.FLOWERS, 6, (1, 2))
