"""The graph's edge weights, from the story's facts, where people stand and what the run has learned."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...bridge.facts import Ability, Condition, Facts, aside, can, gone, holds, visited
from ...bridge.geography import Atlas, Door, Link, LinkKind, Operation, Position, ThingKind, Tile
from ...bridge.story import Gate
from .graph import EdgeKind, Graph, Weights
from .sight import SightLines

# Costs, in steps.
OPERATION_COST = 20  # opening a door, picking up an item in the way or pressing a switch
LEVER_COST = 120  # a guess at what it takes to open a way with levers


class Circumstances(NamedTuple):
    """Everything that the edge weights depend on. It is hashable, and is the key of the search caches."""

    facts: Facts
    moved: frozenset[tuple[str, Position]] = frozenset()  # things that stand elsewhere than in the atlas
    barred: frozenset[Position] = frozenset()  # found to be in the way
    optimistic: bool = True  # paths that levers could open count as open, for LEVER_COST
    avoided: frozenset[str] = frozenset()  # trainers whose sight costs a battle


@dataclass(frozen=True, eq=False)
class EdgeCosts:
    """The graph's weights under one `Circumstances`, and what it takes to pass each closed tile."""

    weights: Weights
    shut: NDArray[np.bool_]  # by node: it cannot be stepped on as things stand, people aside
    locks: dict[int, Operation]  # by node: what opens it
    lever_conditions: dict[int, Condition]  # by node: what levers would have to bring about
    slide_conditions: dict[tuple[int, int], Condition]  # the same, by a slide's first and last node
    watched: NDArray[np.bool_] | None = None  # by node: an avoided trainer sees it


def fact_of(term: str) -> str:
    """The fact in a condition's term, without the `!` that negates it."""
    return term.removeprefix("!")


def may_use(operation: Operation, facts: Facts) -> bool:
    """Whether an operation is done already, or can be done now."""
    return holds(operation.result, facts) or holds(operation.needs, facts)


class EdgeCostModel:
    """Computes edge weights from doors, gates, people and abilities.

    `under(circumstances)` returns the `EdgeCosts`, cached. `relevant` is the facts that can change a weight,
    and `lever_facts` those that levers set.
    """

    def __init__(self, atlas: Atlas, graph: Graph, gates: Sequence[Gate]) -> None:
        self._atlas, self._graph = atlas, graph
        areas = atlas.areas.values()

        def nodes(area: str, cells: Iterable[tuple[int, int]]) -> list[int]:
            return [graph.node(Position(area, *cell)) for cell in cells]

        self._doors: list[tuple[Door, list[int]]] = [
            (door, nodes(area.id, door.cells)) for area in areas for door in area.doors
        ]
        self._gates = [(gate.needs, nodes(gate.area, gate.cells)) for gate in gates]
        self._standing = {
            thing.id: (gone(thing.id), aside(thing.id), graph.node(thing.position))
            for thing in atlas.things.values()
            if thing.solid and not thing.wanders
        }
        self._pickups = {
            thing.id: Operation(thing.id, (gone(thing.id),))
            for thing in atlas.things.values()
            if thing.kind is ThingKind.ITEM
        }
        self._landings = [
            (visited(area.id), graph.node(Position(area.id, *area.landing))) for area in areas if area.landing
        ]
        edges = graph.edges_by_link()
        self._guarded = [
            (link, edges[number]) for number, link in enumerate(graph.links) if link.needs or link.prepare
        ]
        # Steps onto a cell whose link only works at times. They are plain steps the rest of the time.
        self._bypasses: dict[int, list[Link]] = defaultdict(list)
        for area in areas:
            for link in area.links:
                if link.needs and link.push is None:
                    self._bypasses[graph.node(Position(area.id, *link.cell))].append(link)
        self._water = np.flatnonzero(graph.tiles == Tile.WATER)
        self._obstacles = np.flatnonzero(graph.tiles == Tile.OBSTACLE)
        self.lever_facts = frozenset(fact_of(term) for lever in atlas.levers for term in lever.result)

        operations = [door.opener for door, _ in self._doors] + [link.prepare for link, _ in self._guarded]
        conditions = [
            *(door.open_when for door, _ in self._doors),
            *(needs for needs, _ in self._gates),
            *(link.needs for link, _ in self._guarded),
            *(lever.needs + lever.result for lever in atlas.levers),
            *(one.needs + one.result for one in operations if one),
            tuple(map(can, Ability)),
            tuple(fact for fact, *_ in (*self._standing.values(), *self._landings)),
        ]
        self.relevant = frozenset(fact_of(term) for condition in conditions for term in condition)
        self.sight_lines = SightLines(atlas, graph)
        self.under = lru_cache(maxsize=6)(self._weigh)

    def _within_reach(self, facts: Facts) -> set[str]:
        """The terms that some lever could make true, wherever it is."""
        return {
            term
            for lever in self._atlas.levers
            if holds((need for need in lever.needs if fact_of(need) not in self.lever_facts), facts)
            for term in lever.result
        }

    def _weigh(self, circumstances: Circumstances) -> EdgeCosts:
        if circumstances.avoided:
            plain = self.under(circumstances._replace(avoided=frozenset()))
            weights, watched = self.sight_lines.charge(circumstances.avoided, plain.weights)
            return replace(plain, weights=weights, watched=watched)
        graph, facts = self._graph, circumstances.facts
        within_reach = self._within_reach(facts) if circumstances.optimistic else set()
        extra = np.zeros(graph.size)
        locks, lever_conditions, slide_conditions = {}, {}, {}

        def price(condition: Condition) -> float:
            unmet = {term for term in condition if not holds((term,), facts)}
            return 0 if not unmet else LEVER_COST if unmet <= within_reach else np.inf

        for door, nodes in self._doors:
            if holds(door.open_when, facts):
                continue
            if door.opener and holds(door.opener.needs, facts):
                extra[nodes] = OPERATION_COST
                locks.update(dict.fromkeys(nodes, door.opener))
            else:
                extra[nodes] = price(door.open_when)
                lever_conditions.update(dict.fromkeys(nodes, door.open_when))
        for needs, nodes in self._gates:
            if not holds(needs, facts):
                extra[nodes] = np.inf
        extra[[graph.node(position) for position in circumstances.barred]] = np.inf
        shut = extra > 0

        moved = {thing: graph.node(position) for thing, position in circumstances.moved}
        taken = []
        for thing, (absent, pushed, home) in self._standing.items():
            if absent in facts:
                continue
            if thing in self._pickups:  # an item in the way is picked up
                extra[home] += OPERATION_COST
                locks[home] = self._pickups[thing]
            elif pushed in within_reach and thing not in moved:
                extra[home], lever_conditions[home] = LEVER_COST, (pushed,)
            else:
                taken.append(moved.get(thing, home))
        extra[taken] = np.inf
        for ability, nodes in (
            (Ability.SWIM, self._water),
            (Ability.CUT, self._obstacles),
            (Ability.FLY, graph.sky),
        ):
            if can(ability) not in facts:
                extra[nodes] = np.inf

        weights = extra.take(graph.entered, mode="clip")
        weights += graph.costs
        for link, edges in self._guarded:
            usable = holds(link.needs, facts) and (link.prepare is None or may_use(link.prepare, facts))
            if usable:
                weights[edges] += OPERATION_COST if link.prepare else 0
            elif link.kind is LinkKind.SLIDE and link.push is not None and price(link.needs) < np.inf:
                # A lever may put something on the ice that stops the slide here.
                weights[edges] += LEVER_COST
                slide_conditions[graph.ends_of(edges[0])] = link.needs
            else:
                weights[edges] = np.inf
        for node, links in self._bypasses.items():
            if running := [link for link in links if holds(link.needs, facts)]:
                # A current can be stopped; a hole stays a hole.
                stopped = tuple(fact_of(term) for term in running[0].needs if term[0] == "!")
                stoppable = running[0].kind is LinkKind.SLIDE and stopped
                edges = graph.edges_into(node)
                weights[edges[graph.kinds[edges] == EdgeKind.STEP]] += price(stopped) if stoppable else np.inf
                shut[node], lever_conditions[node] = (
                    True,
                    tuple(fact_of(term) for link in links for term in link.needs),
                )
        for fact, node in self._landings:
            if fact not in facts:
                edges = graph.edges_into(node)
                weights[edges[graph.kinds[edges] == EdgeKind.LANDING]] = np.inf
        return EdgeCosts(weights, shut, locks, lever_conditions, slide_conditions)
