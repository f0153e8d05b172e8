"""The whole world as one graph of tiles. Its shape is fixed; facts only change its weights."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ...bridge.controls import Direction
from ...bridge.geography import Area, Atlas, Link, LinkKind, Position, Tile, ledge
from .ice import slides

Weights: TypeAlias = NDArray[np.float64]

# Costs are in steps.
ESCAPE_COST = 26  # from one wild battle
LAUNCH_COST = 14  # onto water
CUT_COST = 22
FLIGHT_COST = 50
LINK_COSTS = {LinkKind.EDGE: 1, LinkKind.WARP: 4, LinkKind.SLIDE: 8}
NO_LIMIT = 1e9  # finite, so that a search leaves closed edges alone
STANDABLE = np.isin(np.arange(256), (Tile.FLOOR, Tile.GRASS, Tile.WATER, Tile.OBSTACLE, Tile.ICE))


class EdgeKind(IntEnum):
    """How an edge is travelled."""

    STEP = 0  # or a hop over a ledge
    LINK = 1  # a warp, a slide, or the border with another area
    TAKE_OFF = 2  # the two halves of a flight
    LANDING = 3


_KINDS, _DIRECTIONS = tuple(EdgeKind), tuple(Direction)  # by value; calling an enum is slow


class Edge(NamedTuple):
    """One move of a route, to the node `end`."""

    kind: EdgeKind
    direction: Direction
    link: Link | None
    end: int


class Distances(NamedTuple):
    """The result of Dijkstra's algorithm, by node."""

    cost: Weights
    toward: NDArray[np.int32]  # the neighbour that is one edge nearer to where the search began


def _rates(area: Area) -> Weights:
    """By tile, the chance that a step on it starts a wild battle."""
    rates = np.zeros(256)
    rates[Tile.GRASS] = area.encounter_rate
    rates[Tile.WATER] = sum(table.rate for table in area.water if table.rod is None)
    return rates


class Graph:
    """A directed graph with a node for every tile of every area, in compressed sparse row form.

    `costs` are the edges' base costs. `EdgeCostModel` adds to them, and each search takes the result.
    """

    def __init__(self, atlas: Atlas) -> None:
        self._areas = list(atlas.areas.values())
        self._starts = [0, *np.cumsum([area.tiles.size for area in self._areas]).tolist()]
        self._layout = {
            area.id: (start, *area.tiles.shape[::-1])
            for area, start in zip(self._areas, self._starts, strict=False)
        }
        self.sky = self._starts.pop()  # the node that every flight goes through
        self.size = self.sky + 1
        self.tiles = np.concatenate([*(area.tiles.ravel() for area in self._areas), [Tile.FLOOR]])
        sizes = [*(area.tiles.size for area in self._areas), 1]
        self.encounter_rates = np.concatenate(
            [*(_rates(area)[area.tiles.ravel()] for area in self._areas), [0]]
        )
        self.rideable = np.repeat([*(area.rideable for area in self._areas), False], sizes)
        self.rideable &= self.tiles != Tile.WATER
        self.links: list[Link] = []
        # Columns: start, end, the node whose state decides, cost, way, direction, link.
        rows = np.concatenate([part for area in self._areas for part in self._edges(area)])
        # In the order of their ends, since most searches run backwards from a goal.
        rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
        self.starts, self._ends = rows[:, 0].astype(np.int32), rows[:, 1].astype(np.int32)
        self.entered = rows[:, 2].astype(np.intp)
        self.costs = rows[:, 3].copy()
        self.kinds, self._directions = rows[:, 4].astype(np.int8), rows[:, 5].astype(np.int8)
        self.link_numbers = rows[:, 6].astype(np.int32)
        nodes = np.arange(self.size + 1)
        self._rows = np.searchsorted(self._ends, nodes).astype(np.int32)
        self._forwards = np.argsort(self.starts, kind="stable")
        self._forward_rows = np.searchsorted(self.starts[self._forwards], nodes).astype(np.int32)
        shape = self.size, self.size
        self._backward_matrix = csr_array((self.costs, self.starts, self._rows), shape)
        self._forward_matrix = csr_array((self.costs, self._ends[self._forwards], self._forward_rows), shape)
        self.position = lru_cache(maxsize=16384)(self._position)

    def node(self, position: Position) -> int:
        start, width, _ = self._layout[position.area]
        return start + position.y * width + position.x

    def _position(self, node: int) -> Position:
        area = self._areas[bisect_right(self._starts, node) - 1]
        start, width, _ = self._layout[area.id]
        return Position(area.id, (node - start) % width, (node - start) // width)

    def span(self, area: Area) -> slice:
        """The nodes of an area."""
        start = self._layout[area.id][0]
        return slice(start, start + area.tiles.size)

    def find(self, position: Position) -> int | None:
        """The node of a position, or None if it lies outside the world."""
        start, width, height = self._layout.get(position.area, (0, 0, 0))
        _, x, y = position
        return start + y * width + x if 0 <= x < width and 0 <= y < height else None

    def _edges(self, area: Area) -> Iterable[NDArray[np.float64]]:
        """An area's outgoing edges, as blocks of rows with the columns named in `__init__`."""
        height, width = area.tiles.shape
        first, padded = self._layout[area.id][0], np.pad(area.tiles, 2)
        for door in area.doors:
            for x, y in door.cells:
                padded[y + 2, x + 2] = padded[y + 2, x + 2] if STANDABLE[padded[y + 2, x + 2]] else Tile.FLOOR
        here = padded[2:-2, 2:-2]
        nodes = first + np.arange(area.tiles.size).reshape(height, width)
        entry = 1 + ESCAPE_COST * _rates(area)
        entry[Tile.OBSTACLE] += CUT_COST
        numbered = list(enumerate((*area.links, *slides(area)), len(self.links)))
        self.links += (link for _, link in numbered)

        for direction in Direction:
            dx, dy = direction.offset
            ahead, beyond = (padded[2 + n * dy :, 2 + n * dx :][:height, :width] for n in (1, 2))
            may_leave = STANDABLE[here] & (area.fences & 1 << int(direction) == 0)
            for _, link in numbered:
                if link.push is direction and not link.needs:
                    may_leave[link.cell[1], link.cell[0]] = False
            hops = (
                may_leave
                & (ahead == ledge(direction))
                & STANDABLE[beyond]
                & ~np.isin(beyond, (Tile.WATER, Tile.ICE))
            )
            steps = may_leave & STANDABLE[ahead] & (ahead != Tile.ICE)
            launches = LAUNCH_COST * ((ahead == Tile.WATER) & (here != Tile.WATER))
            starts = np.concatenate([nodes[steps], nodes[hops]])
            ends = np.concatenate([nodes[steps] + dy * width + dx, nodes[hops] + 2 * (dy * width + dx)])
            costs = np.concatenate([(entry[ahead] + launches)[steps], entry[beyond][hops] + 1.5])
            walks = np.column_stack(
                np.broadcast_arrays(starts, ends, ends, costs, EdgeKind.STEP, direction, -1)
            )
            yield from self._redirect(walks, [pair for pair in numbered if pair[1].push is None], area)

        for number, link in numbered:
            if link.push is not None:
                start, end = self.node(Position(area.id, *link.cell)), self.node(link.target)
                yield np.array(
                    [[start, end, end, LINK_COSTS[link.kind], EdgeKind.LINK, link.push, number]], float
                )
        if area.outdoors:
            starts = nodes[STANDABLE[here]]
            yield np.column_stack(
                np.broadcast_arrays(starts, self.sky, self.sky, FLIGHT_COST, EdgeKind.TAKE_OFF, 0, -1.0)
            )
        if area.landing is not None:
            end = self.node(Position(area.id, *area.landing))
            yield np.array([[self.sky, end, end, 1, EdgeKind.LANDING, 0, -1]], float)

    def _redirect(
        self, walks: NDArray[np.float64], links: list[tuple[int, Link]], area: Area
    ) -> Iterable[NDArray[np.float64]]:
        """Makes each step onto a link's cell end at its target. A warp may still land on the cell."""
        kept = np.ones(len(walks), bool)
        for number, link in links:
            onto = walks[:, 1] == self.node(Position(area.id, *link.cell))
            taken = walks[onto]
            taken[:, [1, 4, 6]] = self.node(link.target), EdgeKind.LINK, number
            taken[:, 3] += LINK_COSTS[link.kind]
            yield taken
            if not link.needs:
                kept &= ~onto
        yield walks[kept]

    def edges_by_link(self) -> dict[int, list[int]]:
        edges = defaultdict(list)
        for edge in np.flatnonzero(self.link_numbers >= 0).tolist():
            edges[self.link_numbers.item(edge)].append(edge)
        return edges

    def ends_of(self, edge: int) -> tuple[int, int]:
        return self.starts.item(edge), self._ends.item(edge)

    def edges_into(self, node: int) -> NDArray[np.intp]:
        return np.arange(self._rows.item(node), self._rows.item(node + 1))

    def edge_number(self, start: int, end: int, weights: Weights) -> int:
        """The index of the cheapest edge between two neighbouring nodes."""
        leaving = self._forwards[self._forward_rows.item(start) : self._forward_rows.item(start + 1)]
        edges = [edge for edge in leaving.tolist() if self._ends.item(edge) == end]
        return edges[0] if len(edges) == 1 else min(edges, key=weights.item)

    def edge(self, start: int, end: int, weights: Weights) -> Edge:
        best = self.edge_number(start, end, weights)
        number = self.link_numbers.item(best)
        link = self.links[number] if number >= 0 else None
        return Edge(_KINDS[self.kinds.item(best)], _DIRECTIONS[self._directions.item(best)], link, end)

    def search_from(self, node: int, weights: Weights, limit: float = NO_LIMIT) -> Distances:
        """The cost from one node to every node. Costs over the limit are left infinite."""
        return self._search(self._forward_matrix, weights.take(self._forwards, mode="clip"), [node], limit)

    def search_to(self, nodes: list[int], weights: Weights, limit: float = NO_LIMIT) -> Distances:
        """The cost from every node to the nearest of these. Costs over the limit are left infinite."""
        return self._search(self._backward_matrix, weights, nodes, limit)

    def _search(self, edges: csr_array, weights: Weights, nodes: list[int], limit: float) -> Distances:
        matrix = copy(edges)  # a new one would check its indices, and a planner's thread may be searching too
        matrix.data = weights
        cost, toward, _ = dijkstra(
            matrix, indices=nodes, return_predecessors=True, min_only=True, limit=limit
        )
        return Distances(cost, toward)
