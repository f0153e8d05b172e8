"""Trainers' lines of sight, and what it costs a route to cross them."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...bridge.facts import Facts, beaten, gone
from ...bridge.geography import Atlas, Sight, Thing
from .graph import Graph, Weights

# Costs, in steps: about half of what a battle takes, since its experience and its prize are worth the rest.
BATTLE_COST, FOE_COST = 30, 25


class SightLines:
    """The tiles on which each trainer challenges the player, and the edges that lead into them."""

    def __init__(self, atlas: Atlas, graph: Graph) -> None:
        self._graph = graph
        self._lines = {
            one.id: self._line(atlas, one, one.sight) for one in atlas.things.values() if one.sight
        }
        self.unbeaten, self._charges = (
            lru_cache(maxsize=1)(self._unbeaten),
            lru_cache(maxsize=2)(self._add_up),
        )

    def _line(self, atlas: Atlas, trainer: Thing, sight: Sight) -> tuple[list[int], list[int], float]:
        graph, (height, width) = self._graph, atlas.areas[trainer.position.area].tiles.shape
        ways, reach = sight.directions, range(1, sight.steps + 1)
        places = (trainer.position.ahead(way, steps) for way in ways for steps in reach)
        nodes = [graph.node(one) for one in places if 0 <= one.x < width and 0 <= one.y < height]
        # Only the first step into it is charged, since there is only one battle.
        edges = [
            edge
            for node in nodes
            for edge in graph.edges_into(node).tolist()
            if graph.starts.item(edge) not in nodes
        ]
        return nodes, edges, (BATTLE_COST + FOE_COST * len(trainer.party)) / len(ways)

    def _unbeaten(self, facts: Facts, sought: str | None = None) -> frozenset[str]:
        """The trainers who would still challenge the player, but for one that is sought."""
        return frozenset(
            name
            for name in self._lines
            if name != sought and beaten(name) not in facts and gone(name) not in facts
        )

    def charge(self, trainers: frozenset[str], weights: Weights) -> tuple[Weights, NDArray[np.bool_]]:
        """The weights with these trainers' battles added, and by node whether one of them sees it."""
        costs, watched = self._charges(trainers)
        return weights + costs, watched

    def _add_up(self, trainers: frozenset[str]) -> tuple[Weights, NDArray[np.bool_]]:
        lines, watched = [self._lines[name] for name in sorted(trainers)], np.zeros(self._graph.size, bool)
        watched[[node for nodes, _, _ in lines for node in nodes]] = True
        charged = np.array([edge for _, edges, _ in lines for edge in edges], np.intp)
        costs = [cost for _, edges, cost in lines for _ in edges]
        return np.bincount(charged, costs, len(self._graph.costs)).astype(float, copy=False), watched
