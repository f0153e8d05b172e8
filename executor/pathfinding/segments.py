"""Cutting a route into segments that fit a walker's window, and making the `View` of each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...bridge.controls import Direction
from ...bridge.geography import Area, Cell, Grid, Link, LinkKind, Position, Tile
from ...bridge.snapshot import Glance, Snapshot
from ...envs.navigation.view import WINDOW, View
from .edge_costs import EdgeCosts
from .graph import STANDABLE, Edge, EdgeKind, Graph
from .interaction_tiles import tile_at

RADIUS = WINDOW // 2
_ON_FOOT, _AFLOAT = np.arange(256, dtype=np.uint8), np.zeros(256, np.uint8)
_ON_FOOT[[Tile.WATER, Tile.COUNTER, Tile.OBSTACLE, Tile.ICE]] = Tile.WALL
_AFLOAT[Tile.WATER] = Tile.FLOOR


@dataclass(frozen=True)
class PathSegment:
    """A stretch of plain walking that fits in the window centred on `start`. It ends at the waypoint."""

    start: Position
    cells: tuple[Cell, ...]  # the route's, ending at the waypoint; the walker is never shown them
    exit: Direction | None = None  # set where the last step is only right from the cell before it
    slides: bool = False  # the last step starts forced movement
    pacing: bool = False  # it must keep to the grass, or to the water

    @property
    def waypoint(self) -> Cell:
        return self.cells[-1]

    def in_window(self, cell: Cell) -> Cell:
        """Converts a cell of the area to a cell of the window."""
        return cell[0] - self.start.x + RADIUS, cell[1] - self.start.y + RADIUS

    def covers(self, cell: Cell) -> bool:
        """Whether a cell of the area is inside the window."""
        return abs(cell[0] - self.start.x) <= RADIUS and abs(cell[1] - self.start.y) <= RADIUS


def current_tile(area: Area, snapshot: Snapshot, position: Position) -> int:
    """The tile at a position, as play has altered it."""
    return snapshot.altered.get(position.cell, tile_at(area, position))


def cut_segment(
    graph: Graph, area: Area, snapshot: Snapshot, edges: Iterable[Edge], edge_costs: EdgeCosts
) -> PathSegment | None:
    """The longest start of a route that is plain walking inside the window. None if there is none."""
    here = start = snapshot.position
    afloat, cells = current_tile(area, snapshot, start) == Tile.WATER, []
    for edge in edges:
        if edge.kind not in (EdgeKind.STEP, EdgeKind.LINK):
            break
        link = edge.link
        if link is not None and link.ability:
            break
        if link is None:
            there = graph.position(edge.end)
        else:
            there = here.ahead(edge.direction) if link.push is not None else Position(area.id, *link.cell)
        if max(abs(there.x - start.x), abs(there.y - start.y)) > RADIUS:
            break
        if there == start:  # stairs underfoot: a walker that is on its waypoint has nowhere to go
            break
        tile = current_tile(area, snapshot, there)
        if link is None or link.push is None:
            shut = link is None and edge_costs.shut.item(edge.end)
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
    left, top = centre.x - RADIUS, centre.y - RADIUS
    part = grid[max(0, top) : top + WINDOW, max(0, left) : left + WINDOW]
    y, x = max(0, -top), max(0, -left)
    window[y : y + part.shape[0], x : x + part.shape[1]] = part
    return window


@lru_cache(maxsize=8)
def _doorways(area: Area) -> list[Link]:
    """The links but for those along an area's sides, which can be hundreds."""
    return [link for link in area.links if link.kind is not LinkKind.EDGE]


@lru_cache(maxsize=8)
def _drawn_shut(area: Area) -> list[Cell]:
    """The cells of doors that the map has as walls."""
    return [cell for door in area.doors for cell in door.cells if not STANDABLE[area.tiles[cell[::-1]]]]


class SegmentWindow:
    """Makes the views of one segment: the tiles around it, with whatever must not be stepped on as a wall."""

    def __init__(
        self, graph: Graph, area: Area, snapshot: Snapshot, segment: PathSegment, edge_costs: EdgeCosts
    ) -> None:
        self._segment = segment
        start = segment.start
        roles = _crop(area.tiles, start)
        for cell in filter(segment.covers, (*snapshot.altered, *_drawn_shut(area))):
            roles[segment.in_window(cell)[::-1]] = snapshot.altered.get(cell, Tile.FLOOR)
        underfoot = roles.item(RADIUS, RADIUS)
        tiles = (_AFLOAT if underfoot == Tile.WATER else _ON_FOOT).take(roles)
        tiles[
            _crop(edge_costs.shut[graph.span(area)].reshape(area.tiles.shape).view(np.uint8), start) > 0
        ] = Tile.WALL
        if edge_costs.watched is not None:
            watched = _crop(
                edge_costs.watched[graph.span(area)].reshape(area.tiles.shape).view(np.uint8), start
            )
            for cell in (start.cell, *segment.cells):
                watched[segment.in_window(cell)[::-1]] = False
            tiles[watched > 0] = Tile.WALL
        if underfoot == Tile.ICE:
            tiles[RADIUS, RADIUS] = Tile.FLOOR
        if segment.pacing and underfoot != Tile.WATER:
            tiles[tiles != Tile.GRASS] = Tile.WALL
        fences = _crop(area.fences, start)

        def fence(position: Position, direction: Direction) -> None:
            if segment.covers(position.cell):
                fences[segment.in_window(position.cell)[::-1]] |= 1 << int(direction)

        route = (start.cell, *segment.cells)
        for link in _doorways(area):
            if not segment.covers(link.cell):
                continue
            place = Position(area.id, *link.cell)
            if link.push is None:
                if not link.needs:
                    tiles[segment.in_window(link.cell)[::-1]] = Tile.WALL
                continue
            fence(place, link.push)
        goal = Position(area.id, *segment.waypoint)
        if tiles.item(segment.in_window(goal.cell)[::-1]) != Tile.GRASS:
            tiles[segment.in_window(goal.cell)[::-1]] = Tile.FLOOR
        if segment.exit is not None:
            for direction in Direction:
                fence(goal.ahead(direction, -1), direction)
            fences[segment.in_window(route[-2])[::-1]] &= ~(1 << int(segment.exit)) & 0xFF
        self._tiles, self._fences = tiles, fences
        self._actors: object = None
        self._people = np.zeros((WINDOW, WINDOW), np.uint8)

    def view(self, snapshot: Glance | Snapshot) -> View:
        """The window with the player and the people where they are now."""
        segment = self._segment
        if snapshot.actors is not self._actors:
            self._actors, self._people = snapshot.actors, np.zeros((WINDOW, WINDOW), np.uint8)
            for cell in filter(segment.covers, snapshot.actors.values()):
                self._people[segment.in_window(cell)[::-1]] = 1
        player, waypoint = segment.in_window(snapshot.position.cell), segment.in_window(segment.waypoint)
        return View(self._tiles, self._fences, self._people, player, waypoint)
