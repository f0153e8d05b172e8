"""The `Router`: shortest paths across the whole world, and the obstacles that a run has discovered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...bridge.facts import Facts
from ...bridge.geography import Atlas, Position
from ...bridge.snapshot import Snapshot
from ...bridge.story import Gate
from .edge_costs import Circumstances, EdgeCostModel, EdgeCosts, fact_of
from .graph import NO_LIMIT, Distances, Edge, Graph, Weights
from .levers import LeverSearch
from .obstacles import ObstacleFinder
from .reach import Survey

# Steps. Most goals are near, and a search takes time for each tile that it reaches.
LIMITS = (50, 100, 200, 300, 450, 700, NO_LIMIT)
WIDE = 0.1  # of all tiles. A search that reached so many costs too much to be widened step by step


class CostToGo:
    """The cost and the next node toward one goal from every tile, so leaving the path needs no new search.

    It searches only as far as the tiles that it is asked about. How far that was changes no answer.
    """

    def __init__(self, graph: Graph, edge_costs: EdgeCosts, goal: list[int]) -> None:
        self._graph, self.edge_costs, self._goal = graph, edge_costs, goal
        self._limits = iter(LIMITS if goal else ())
        self._distances: Distances | None = None

    def _reaching(self, node: int) -> Distances | None:
        """A search that has reached the node, or None if there is no way from it."""
        while self._distances is None or self._distances.cost.item(node) == np.inf:
            if (limit := next(self._limits, None)) is None:
                return None
            if self._distances and np.count_nonzero(self._distances.toward >= 0) > WIDE * self._graph.size:
                *_, limit = limit, *self._limits
            self._distances = self._graph.search_to(self._goal, self.edge_costs.weights, limit)
        return self._distances

    def cost(self, position: Position) -> float:
        distances = self._reaching(node := self._graph.node(position))
        return distances.cost.item(node) if distances else np.inf

    def saving(self, position: Position, other: Position) -> float:
        """How much less the way costs from the other position, or 0. It needs no wider search."""
        distances = self._reaching(node := self._graph.node(position))
        return (
            max(0, distances.cost.item(node) - distances.cost.item(self._graph.node(other)))
            if distances
            else 0
        )

    def nodes(self, position: Position) -> Iterator[int]:
        """The route's nodes after the position, up to the goal."""
        if distances := self._reaching(node := self._graph.node(position)):
            toward = distances.toward.item
            while (node := toward(node)) >= 0:
                yield node

    def lever_facts_needed(self, position: Position, nodes: list[int]) -> set[str]:
        """The facts that levers would have to change to open these nodes, as a route from the position."""
        edge_costs = self.edge_costs
        conditions = [
            edge_costs.lever_conditions[node] for node in edge_costs.lever_conditions.keys() & nodes
        ]
        if slides := edge_costs.slide_conditions:
            conditions += (
                slides[pair] for pair in slides.keys() & pairwise([self._graph.node(position), *nodes])
            )
        return {fact_of(term) for condition in conditions for term in condition}

    def edges(self, position: Position) -> Iterator[Edge]:
        here = self._graph.node(position)
        for node in self.nodes(position):
            yield self._graph.edge(here, node, self.edge_costs.weights)
            here = node


@lru_cache(maxsize=2)
def _story(facts: Facts) -> Facts:
    """The facts that could make someone step aside: not a beaten trainer or an item gone from the ground."""
    return frozenset(fact for fact in facts if not fact.startswith(("beaten:", "gone:", "visited:")))


class Router:
    """Route search over an atlas, with caches.

    `cost_to_go` plans toward one goal, for the behaviour tree. `survey` measures the distance to everything,
    for planners. `gates` are the story's barriers that are known beforehand; others are learned when the game
    turns the player back.
    """

    def __init__(self, atlas: Atlas, gates: Sequence[Gate] = ()) -> None:
        self.atlas, self._gates = atlas, gates
        self.graph = Graph(atlas)
        self.cost_model = EdgeCostModel(atlas, self.graph, gates)
        self.levers = LeverSearch(atlas, self.graph, self.cost_model)
        self._cached_search = lru_cache(maxsize=4)(self._search)
        self._cached_measure = lru_cache(maxsize=2)(self._measure)
        self._cached_costs_to = lru_cache(maxsize=4)(self._costs_to)
        self._relevant = lru_cache(maxsize=2)(self.cost_model.relevant.intersection)
        self._refusals: dict[Position, Facts] = {}  # with the facts that held at the time
        self.obstructions: set[Position] = set()  # in the way for now, such as a person who will not move

    def learn_refusal(self, position: Position, facts: Facts) -> None:
        """Notes that the game turned the player back here. The tile is avoided until the story moves on."""
        self._refusals[position] = _story(facts)

    def forget_refusals(self) -> None:
        self._refusals.clear()

    def circumstances(self, snapshot: Snapshot) -> Circumstances:
        """The inputs of the edge weights, from a snapshot and from what has been learned."""
        area, things = snapshot.position.area, self.atlas.things
        moved = frozenset(
            (name, Position(area, *cell))
            for name, cell in snapshot.actors.items()
            if not (thing := things[name]).wanders
            and thing.position.area == area
            and cell != thing.position.cell
        )
        story = _story(snapshot.facts) if self._refusals else frozenset()
        refused = {position for position, then in self._refusals.items() if story <= then}
        return Circumstances(self._relevant(snapshot.facts), moved, frozenset(refused | self.obstructions))

    def cost_to_go(self, circumstances: Circumstances, goal: Iterable[Position] | str) -> CostToGo:
        """Searches toward a goal: any one of some positions, or an area by its id."""
        return self._cached_search(circumstances, goal if isinstance(goal, str) else frozenset(goal))

    def goal_nodes(self, goal: Iterable[Position] | str) -> list[int]:
        if isinstance(goal, str):
            span = self.graph.span(self.atlas.areas[goal])
            return list(range(span.start, span.stop))
        return sorted(map(self.graph.node, goal))

    def _search(self, circumstances: Circumstances, goal: frozenset[Position] | str) -> CostToGo:
        return CostToGo(self.graph, self.cost_model.under(circumstances), self.goal_nodes(goal))

    def _measure(self, circumstances: Circumstances, start: Position) -> Distances:
        return self.graph.search_from(self.graph.node(start), self.cost_model.under(circumstances).weights)

    def _costs_to(self, circumstances: Circumstances, end: Position) -> Weights:
        return self.graph.search_to([self.graph.node(end)], self.cost_model.under(circumstances).weights).cost

    def survey(self, snapshot: Snapshot) -> Survey:
        """The distances from the player to everything."""
        return self._survey(snapshot, self.circumstances(snapshot))

    def _survey(self, snapshot: Snapshot, circumstances: Circumstances) -> Survey:
        def resurvey(facts: Facts) -> Survey:
            relevant = self.cost_model.relevant.intersection(facts)
            return self._survey(replace(snapshot, facts=facts), circumstances._replace(facts=relevant))

        def avoiding() -> Survey:
            trainers = self.cost_model.sight_lines.unbeaten(snapshot.facts, None)
            return self._survey(snapshot, circumstances._replace(avoided=trainers))

        distances = self._cached_measure(circumstances, snapshot.position)
        weights = self.cost_model.under(circumstances).weights
        finder = ObstacleFinder(self.atlas, self.graph, self._gates, snapshot, circumstances, weights)
        costs_to = partial(self._cached_costs_to, circumstances)
        return Survey(self.atlas, self.graph, snapshot, distances, costs_to, finder, resurvey, avoiding)

    def state(self) -> dict[str, Any]:
        """What has been learned, for a checkpoint."""
        return {
            "refusals": [[list(position), sorted(facts)] for position, facts in self._refusals.items()],
            "obstructions": sorted(map(list, self.obstructions)),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._refusals = {Position(*position): frozenset(facts) for position, facts in state["refusals"]}
        self.obstructions = {Position(*position) for position in state["obstructions"]}
