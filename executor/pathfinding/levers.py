"""Puzzle search: which lever (a switch to press or a boulder to push) to use first, to open a path."""

import heapq
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from ...bridge.facts import Facts, gone, holds
from ...bridge.geography import Atlas, Lever, Position, ThingKind
from ...bridge.snapshot import Snapshot
from ...envs.navigation.grid_rules import IS_GROUND
from .boulders import NEARBY, Push, find_pushes, make_floor
from .edge_costs import OPERATION_COST, Circumstances, EdgeCostModel, fact_of
from .graph import NO_LIMIT, Graph, Weights
from .interaction_tiles import InteractionTiles, tiles_beside

MAX_STATES = 150
PUSH_COST = 6  # steps


class Solution(NamedTuple):
    """A solved lever puzzle. Only its first lever is kept: the search runs again after each one."""

    first: int | None  # an index into the atlas's levers; None if a detour needs no lever


def _after(lever: Lever, facts: Facts) -> Facts:
    cleared = {term[1:] for term in lever.result if term[0] == "!"}
    return (facts - cleared) | {term for term in lever.result if term[0] != "!"}


class LeverSearch:
    """Uniform-cost search over (position, facts), in which an action is walking to a lever and using it."""

    def __init__(self, atlas: Atlas, graph: Graph, cost_model: EdgeCostModel) -> None:
        self._atlas, self._graph, self._cost_model = atlas, graph, cost_model
        # A puzzle is solved again after each lever, and meets many of the same states.
        self._costs_from = lru_cache(maxsize=24)(self._search)
        self._shut = lru_cache(maxsize=16)(
            lambda facts, barred: cost_model.under(Circumstances(facts, barred=barred, optimistic=False)).shut
        )

    def _search(self, start: Position, circumstances: Circumstances, limit: float) -> Weights:
        weights = self._cost_model.under(circumstances).weights
        return self._graph.search_from(self._graph.node(start), weights, limit).cost

    def approaches(self, lever: Lever, snapshot: Snapshot) -> InteractionTiles:
        """The tiles beside the switch, or beside the boulder or one that may have to make way for it."""
        target = self._atlas.things[lever.thing or ""]
        x, y = target.position.cell
        neighbours = [
            thing
            for thing in self._atlas.areas[target.position.area].things
            if thing.kind is target.kind is ThingKind.BOULDER
            and max(abs(thing.position.x - x), abs(thing.position.y - y)) <= NEARBY
        ]
        return tiles_beside(self._atlas, neighbours or [target], snapshot)

    def pushes(self, lever: Lever, player: Position, circumstances: Circumstances) -> list[Push] | None:
        """The pushes that bring a boulder lever to its plate, or None if none are found from there."""
        assert lever.plate is not None and lever.thing is not None
        area, moved = self._atlas.areas[lever.plate.area], dict(circumstances.moved)
        shut = self._shut(circumstances.facts, circumstances.barred)[self._graph.span(area)]
        ground = IS_GROUND[area.tiles] & ~shut.reshape(area.tiles.shape)
        for link in area.links:
            ground[link.cell[1], link.cell[0]] &= link.push is not None
        boulders = {}
        for thing in area.things:
            if thing.solid and not thing.wanders and gone(thing.id) not in circumstances.facts:
                x, y = moved.get(thing.id, thing.position).cell
                if thing.kind is ThingKind.BOULDER:
                    boulders[thing.id] = x, y
                else:
                    ground[y, x] = False
        if player.area != area.id or lever.thing not in boulders:
            return None
        return find_pushes(
            make_floor(ground, area.fences), player.cell, boulders, lever.thing, lever.plate.cell
        )

    def _bearing_on(self, wanted: Iterable[str]) -> list[int]:
        """The indices of the levers that set these facts, and of all others in the same building or cave."""
        atlas, facts = self._atlas, set(wanted)
        homes = [atlas.things[lever.thing or ""].position.area for lever in atlas.levers]
        touching = [facts & set(map(fact_of, lever.result)) for lever in atlas.levers]
        areas = set(compress(homes, touching))
        while (
            more := {link.target.area for area in areas for link in atlas.areas[area].links}
            & {*homes} - areas
        ):
            areas |= more
        return [number for number, home in enumerate(homes) if home in areas]

    def solve(
        self, snapshot: Snapshot, circumstances: Circumstances, goal: list[int], wanted: Iterable[str]
    ) -> Solution | None:
        """The cheapest way to the `goal` nodes, using levers that bear on the `wanted` facts.

        None if none is found within `MAX_STATES`.
        """
        graph, numbers, order = self._graph, self._bearing_on(wanted), count()
        start = circumstances._replace(optimistic=False)
        # Cost, tie-breaker, position (None at the goal), circumstances, and the first lever used.
        frontier: list[tuple[float, int, Position | None, Circumstances, int | None]] = []
        frontier.append((0.0, next(order), snapshot.position, start, None))
        seen, best = set(), np.inf
        while frontier and len(seen) < MAX_STATES:
            spent, _, here, state, first = heapq.heappop(frontier)
            if here is None:
                return Solution(first)
            if (here, state) in seen:
                continue
            seen.add((here, state))
            cost = self._costs_from(here, state, min(NO_LIMIT, max(0, best - spent)))
            if (left := cost[goal].min()) < np.inf:
                best = spent + left
                heapq.heappush(frontier, (spent + left, next(order), None, state, first))
            for number in numbers:
                lever = self._atlas.levers[number]
                if not holds(lever.needs, state.facts) or lever.thing is None:
                    continue
                imagined = Snapshot(
                    snapshot.mode, snapshot.position, facts=state.facts, actors=snapshot.actors
                )
                tiles = self.approaches(lever, imagined)
                steps, stand = min(((cost[graph.node(one)], one) for one in tiles), default=(np.inf, here))
                if steps == np.inf:
                    continue
                after = state._replace(facts=_after(lever, state.facts))
                if lever.plate is not None:
                    if not (pushes := self.pushes(lever, stand, state)):
                        continue
                    steps, stand = steps + PUSH_COST * len(pushes), Position(stand.area, *pushes[-1].stand)
                    after = after._replace(
                        moved=frozenset({**dict(state.moved), lever.thing: lever.plate}.items())
                    )
                chosen = number if first is None else first
                heapq.heappush(frontier, (spent + steps + OPERATION_COST, next(order), stand, after, chosen))
        return None
