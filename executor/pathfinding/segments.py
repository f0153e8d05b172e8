"""A leg: the stretch of a route inside one window, and the view of it that a walker gets."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...bridge.controls import Direction
from ...bridge.geography import Area, Cell, Grid, LinkKind, Position, Tile
from ...bridge.snapshot import Snapshot
from ...envs.navigation.view import WINDOW, View
from .edge_costs import EdgeCosts
from .graph import STANDABLE, Edge, Graph, Way
from .interaction_tiles import tile_at

REACH = WINDOW // 2
_ON_FOOT, _AFLOAT = np.arange(256, dtype=np.uint8), np.zeros(256, np.uint8)
_ON_FOOT[[Tile.WATER, Tile.COUNTER, Tile.OBSTACLE, Tile.ICE]] = Tile.WALL
_AFLOAT[Tile.WATER] = Tile.FLOOR


@dataclass(frozen=True)
class PathSegment:
    start: Position
    cells: tuple[Cell, ...]  # the route's, ending at the waypoint; the walker is never shown them
    exit: Direction | None = None  # set where the last step is only right from the cell before it
    slides: bool = False  # the last step starts forced movement
    pacing: bool = False  # it must keep to the grass

    @property
    def waypoint(self) -> Cell:
        return self.cells[-1]

    def in_window(self, cell: Cell) -> Cell:
        return cell[0] - self.start.x + REACH, cell[1] - self.start.y + REACH

    def covers(self, cell: Cell) -> bool:
        return abs(cell[0] - self.start.x) <= REACH and abs(cell[1] - self.start.y) <= REACH


def ground(area: Area, snapshot: Snapshot, position: Position) -> int:
    return snapshot.altered.get(position.cell, tile_at(area, position))


def cut_segment(
    graph: Graph, area: Area, snapshot: Snapshot, edges: Iterable[Edge], passage: EdgeCosts
) -> PathSegment | None:
    """As much of the route as is plain walking inside the window. None if it starts with anything else."""
    here = start = snapshot.position
    afloat, cells = ground(area, snapshot, start) == Tile.WATER, []
    for edge in edges:
        if edge.way not in (Way.STEP, Way.LINK):
            break
        link = edge.link
        if link is not None and link.ability:
            break
        if link is None:
            there = graph.position(edge.end)
        else:
            there = here.ahead(edge.direction) if link.push is not None else Position(area.id, *link.cell)
        if max(abs(there.x - start.x), abs(there.y - start.y)) > REACH:
            break
        tile = ground(area, snapshot, there)
        if link is None or link.push is None:
            shut = link is None and passage.shut.item(edge.end)
            if shut or tile == Tile.OBSTACLE or (tile == Tile.WATER and not afloat):
                break
        cells.append(there.cell)
        if link is not None:
            return PathSegment(start, tuple(cells), link.push, link.kind is LinkKind.SLIDE)
        if afloat and tile != Tile.WATER:
            break
        here = there
    return PathSegment(start, tuple(cells)) if cells else None


def _crop(grid: Grid, centre: Position) -> Grid:
    window = np.zeros((WINDOW, WINDOW), np.uint8)
    left, top = centre.x - REACH, centre.y - REACH
    part = grid[max(0, top) : top + WINDOW, max(0, left) : left + WINDOW]
    y, x = max(0, -top), max(0, -left)
    window[y : y + part.shape[0], x : x + part.shape[1]] = part
    return window


class SegmentWindow:
    """The ground around a leg, with whatever must not be stepped on drawn as a wall."""

    def __init__(
        self, graph: Graph, area: Area, snapshot: Snapshot, leg: PathSegment, passage: EdgeCosts
    ) -> None:
        self._leg = leg
        start = leg.start
        roles = _crop(area.tiles, start)
        drawn_shut = [
            cell for door in area.doors for cell in door.cells if not STANDABLE[area.tiles[cell[::-1]]]
        ]
        for cell in filter(leg.covers, (*snapshot.altered, *drawn_shut)):
            roles[leg.in_window(cell)[::-1]] = snapshot.altered.get(cell, Tile.FLOOR)
        tiles = (_AFLOAT if roles[REACH, REACH] == Tile.WATER else _ON_FOOT)[roles]
        tiles[_crop(passage.shut[graph.span(area)].reshape(area.tiles.shape).view(np.uint8), start) > 0] = (
            Tile.WALL
        )
        if roles[REACH, REACH] == Tile.ICE:
            tiles[REACH, REACH] = Tile.FLOOR
        if leg.pacing:
            tiles[tiles != Tile.GRASS] = Tile.WALL
        fences = _crop(area.fences, start)

        def fence(position: Position, direction: Direction) -> None:
            if leg.covers(position.cell):
                fences[leg.in_window(position.cell)[::-1]] |= 1 << int(direction)

        route = (start.cell, *leg.cells)
        for link in area.links:
            if link.kind is LinkKind.EDGE or not leg.covers(link.cell):
                continue
            place = Position(area.id, *link.cell)
            if link.push is None:
                if not link.needs:
                    tiles[leg.in_window(link.cell)[::-1]] = Tile.WALL
                continue
            fence(place, link.push)
        goal = Position(area.id, *leg.waypoint)
        if tiles[leg.in_window(goal.cell)[::-1]] != Tile.GRASS:
            tiles[leg.in_window(goal.cell)[::-1]] = Tile.FLOOR
        if leg.exit is not None:
            for direction in Direction:
                fence(goal.ahead(direction, -1), direction)
            fences[leg.in_window(route[-2])[::-1]] &= ~(1 << int(leg.exit)) & 0xFF
        self._tiles, self._fences = tiles, fences
        self._actors: object = None
        self._people = np.zeros_like(tiles)

    def view(self, snapshot: Snapshot) -> View:
        leg = self._leg
        if snapshot.actors is not self._actors:
            self._actors, self._people = snapshot.actors, np.zeros_like(self._tiles)
            for cell in filter(leg.covers, snapshot.actors.values()):
                self._people[leg.in_window(cell)[::-1]] = 1
        player, waypoint = leg.in_window(snapshot.position.cell), leg.in_window(leg.waypoint)
        return View(self._tiles, self._fences, self._people, player, waypoint)
