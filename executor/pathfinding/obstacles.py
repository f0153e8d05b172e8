"""What is in the way of a place that cannot be reached."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...bridge.facts import Ability, can, gone, holds
from ...bridge.geography import Atlas, Tile
from ...bridge.layers import Obstacle, ObstacleKind
from ...bridge.snapshot import Snapshot
from ...bridge.story import Gate
from .edge_costs import Circumstances
from .graph import EdgeKind, Graph, Weights
from .interaction_tiles import whereabouts

PENALTY = 10_000  # steps for each closed edge, so that the way with the fewest is found
MOST_WAYS = 3
_ABILITIES = {Tile.WATER: Ability.SWIM, Tile.OBSTACLE: Ability.CUT}


class ObstacleFinder:
    """Searches as if every closed edge could be passed, and names the first one on each way."""

    def __init__(
        self,
        atlas: Atlas,
        graph: Graph,
        gates: Sequence[Gate],
        snapshot: Snapshot,
        circumstances: Circumstances,
        weights: Weights,
    ) -> None:
        self._atlas, self._graph, self._gates = atlas, graph, gates
        self._snapshot, self._barred, self._weights = snapshot, circumstances.barred, weights

    def on_the_way_to(self, goal: list[int]) -> Iterator[Obstacle]:
        """The first obstacle on each of a few ways to any of these nodes, the most direct way first."""
        graph, closed = self._graph, np.isinf(self._weights)
        flights = np.isin(graph.kinds, (EdgeKind.TAKE_OFF, EdgeKind.LANDING))
        onto_water = graph.tiles[graph.entered] == Tile.WATER
        afloat = onto_water & (graph.tiles[graph.starts] == Tile.WATER)
        relaxed = np.where(closed & ~flights, graph.costs + PENALTY * ~afloat, self._weights)
        start, found = graph.node(self._snapshot.position), set()
        for _ in range(2 * MOST_WAYS) if goal else ():
            distances = graph.search_to(goal, relaxed)
            path = [start]
            while (node := distances.toward.item(path[-1])) >= 0:
                path.append(node)
            edges = (graph.edge_number(*pair, relaxed) for pair in pairwise(path))
            if (edge := next((one for one in edges if closed[one]), None)) is None:
                return
            obstacle = self._name(edge)
            if (same := obstacle._replace(position=obstacle.position.area)) not in found:
                found.add(same)
                yield obstacle
            if len(found) == MOST_WAYS:
                return
            relaxed[closed & (onto_water if onto_water[edge] else graph.entered == graph.entered[edge])] = (
                np.inf
            )

    def _name(self, edge: int) -> Obstacle:
        graph, now = self._graph, self._snapshot
        number = graph.link_numbers.item(edge)
        link = graph.links[number] if number >= 0 else None
        place = graph.position(graph.entered.item(edge))
        area = self._atlas.areas[place.area]
        if place in self._barred:
            return Obstacle(ObstacleKind.REFUSAL, place)
        for gate in self._gates:
            if gate.area == place.area and place.cell in gate.cells and not holds(gate.needs, now.facts):
                return Obstacle(ObstacleKind.GATE, place, about=gate.about)
        for thing in area.things:
            standing = thing.solid and not thing.wanders and gone(thing.id) not in now.facts
            if standing and whereabouts(thing, now) == place:
                return Obstacle(ObstacleKind.THING, place, thing=thing.id)
        ability = _ABILITIES.get(Tile(graph.tiles.item(graph.entered.item(edge))))
        if ability and can(ability) not in now.facts:
            return Obstacle(ObstacleKind.TERRAIN, place, ability=ability)
        door = next((door for door in area.doors if place.cell in door.cells), None)
        operation = door.opener if door else link and link.prepare
        needs = (*(operation.needs if operation else ()), *(link.needs if link else ()))
        ability = next((one for one in Ability if can(one) in needs and can(one) not in now.facts), None)
        if link and not door:
            place = graph.position(graph.starts.item(edge))
        kind = ObstacleKind.TERRAIN if ability else ObstacleKind.LOCK
        return Obstacle(kind, place, thing=operation and operation.thing, ability=ability)
