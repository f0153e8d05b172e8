"""Goals and waypoints for Navigate-v0, from the same route search and windows as in a playthrough."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...bridge.geography import Position, Tile
from ...bridge.snapshot import Snapshot
from ...envs.navigation.view import View
from ..pathfinding.edge_costs import EdgeCosts
from ..pathfinding.graph import EdgeKind
from ..pathfinding.router import CostToGo, Router
from ..pathfinding.segments import PathSegment, SegmentWindow, cut_segment
from .astar import cheapest_moves


class RouteGuide:
    """A `WaypointSource` on the router. `distance` is the least and the most steps to a goal."""

    def __init__(self, router: Router, distance: tuple[int, int]) -> None:
        self._router, self._distance = router, distance
        self._cost_to_go: CostToGo | None = None
        self._segment: tuple[PathSegment, SegmentWindow] | None = None
        self._actors: object = None

    def choose_goal(self, snapshot: Snapshot, rng: Generator) -> tuple[Position, int] | None:
        graph, edge_costs = self._router.graph, self._on_foot(snapshot)
        unit_weights = np.where(np.isfinite(edge_costs.weights), 1.0, np.inf)
        steps = graph.search_from(graph.node(snapshot.position), unit_weights).cost
        area = self._router.atlas.areas[snapshot.position.area]
        # Some doors take whoever walks on to their mat.
        taken = [*snapshot.actors.values(), *(link.cell for link in area.links)]
        nodes = np.flatnonzero((steps >= self._distance[0]) & (steps <= self._distance[1])).tolist()
        if not (nodes := [node for node in nodes if graph.position(node).cell not in taken]):
            return None
        node = nodes[rng.integers(len(nodes))]
        self._cost_to_go, self._segment = (
            CostToGo(graph, edge_costs, [node]),
            None,
        )
        return graph.position(node), int(steps[node])

    def view(self, snapshot: Snapshot, goal: Position) -> View | None:
        here = snapshot.position
        if here.area != goal.area:
            return None
        if self._segment is None or not self._holds(self._segment[0], snapshot, goal):
            self._segment = self._cut(snapshot)
        self._actors = snapshot.actors
        return self._segment and self._segment[1].view(snapshot)

    def _holds(self, segment: PathSegment, snapshot: Snapshot, goal: Position) -> bool:
        """Whether the current segment still serves: the player is on it, and nobody has stepped into it."""
        cell = snapshot.position.cell
        if not segment.covers(cell) or cell == segment.waypoint != goal.cell:
            return False
        moved = snapshot.actors is not self._actors
        return cell == goal.cell or not moved or set(snapshot.actors.values()).isdisjoint(segment.cells)

    def _cut(self, snapshot: Snapshot) -> tuple[PathSegment, SegmentWindow] | None:
        """Cuts the route's next segment, and the window around it."""
        assert self._cost_to_go is not None
        graph, edge_costs = self._router.graph, self._cost_to_go.edge_costs
        area = self._router.atlas.areas[snapshot.position.area]
        if (
            segment := cut_segment(
                graph, area, snapshot, self._cost_to_go.edges(snapshot.position), edge_costs
            )
        ) is None:
            return None
        window, taken = (
            SegmentWindow(graph, area, snapshot, segment, edge_costs),
            set(snapshot.actors.values()),
        )
        clear = next((place for place, cell in enumerate(segment.cells) if cell in taken), 0)
        # As the tree does: people out of sight stand still, so go up to whoever is in the way.
        if clear and (segment.waypoint in taken or not cheapest_moves(window.view(snapshot))):
            segment = replace(segment, cells=segment.cells[:clear])
            window = SegmentWindow(graph, area, snapshot, segment, edge_costs)
        return segment, window

    def _on_foot(self, snapshot: Snapshot) -> EdgeCosts:
        """Edge costs for plain walking: no doors, locks, obstacles, or change between land and water."""
        router, graph = self._router, self._router.graph
        edge_costs = router.cost_model.under(router.circumstances(snapshot)._replace(optimistic=False))
        afloat = graph.tiles[graph.node(snapshot.position)] == Tile.WATER
        barred = edge_costs.shut | (graph.tiles == Tile.OBSTACLE) | ((graph.tiles == Tile.WATER) != afloat)
        barred[list(edge_costs.locks)] = True
        walkable = (graph.kinds == EdgeKind.STEP) & ~barred[graph.entered]
        return replace(edge_costs, weights=np.where(walkable, edge_costs.weights, np.inf))
