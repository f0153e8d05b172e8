"""The distances from the player to areas, things and subgoals, for planners."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from math import inf

import numpy as np

from ...bridge.facts import Facts
from ...bridge.geography import Atlas, Position, Thing, Tile, WildTable
from ...bridge.layers import Obstacle
from ...bridge.mechanics.hunts import habitats, steps_to_rod
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import Catch, CustomSubgoal, GoTo, Subgoal, Train
from .graph import Distances, Graph, Weights
from .interaction_tiles import encounter_tiles, things_for, tiles_beside, wild_mask
from .obstacles import ObstacleFinder


class Survey:
    """The `bridge.layers.Reach` of one snapshot, from one search. `Router.survey` makes it."""

    def __init__(
        self,
        atlas: Atlas,
        graph: Graph,
        snapshot: Snapshot,
        distances: Distances,
        costs_to: Callable[[Position], Weights],
        finder: ObstacleFinder,
        resurvey: Callable[[Facts], "Survey"],
        avoiding: Callable[[], "Survey"],
    ) -> None:
        self._atlas, self._graph, self._snapshot, self._cost = atlas, graph, snapshot, distances.cost
        self._toward, self._finder, self._costs_to = distances.toward, finder, costs_to
        self._resurvey, self._avoiding = resurvey, cache(avoiding)
        self._arrivals: dict[Subgoal, Position | None] = {}
        self._paths: dict[Position, list[Position]] = {}  # by their last tile
        self._places: dict[str, Position | None] = {}  # the nearest from which to face each thing

    def to_position(self, position: Position) -> int | None:
        node = self._graph.find(position)
        return None if node is None or (cost := self._cost.item(node)) == inf else round(cost)

    def _nearest(self, positions: Iterable[Position | None]) -> Position | None:
        found = [(steps, one) for one in positions if one and (steps := self.to_position(one)) is not None]
        return min(found)[1] if found else None

    def _entry(self, name: str, grass: bool = False) -> Position | None:
        """The nearest tile of an area, or its nearest grass."""
        if (area := self._atlas.areas.get(name)) is None or (grass and not area.wild):
            return None
        span = self._graph.span(area)
        costs = (
            np.where(area.tiles.ravel() == Tile.GRASS, self._cost[span], np.inf)
            if grass
            else self._cost[span]
        )
        best = int(costs.argmin())
        return None if costs[best] == np.inf else self._graph.position(span.start + best)

    def _wild_entry(self, name: str, table: WildTable) -> Position | None:
        """The nearest tile on which to look for a table's creatures."""
        area = self._atlas.areas[name]
        span, mask = self._graph.span(area), wild_mask(area, table)
        costs = np.where(mask.ravel(), self._cost[span], np.inf)
        best = int(costs.argmin())
        return None if costs[best] == np.inf else self._graph.position(span.start + best)

    def _steps(self, position: Position | None) -> int | None:
        return None if position is None else self.to_position(position)

    def to_area(self, area: str) -> int | None:
        return self._steps(self._entry(area))

    def to_grass(self, area: str) -> int | None:
        return self._steps(self._entry(area, grass=True))

    def to_wild(self, area: str, table: WildTable) -> int | None:
        return self._steps(self._wild_entry(area, table))

    def to_thing(self, thing: str) -> int | None:
        return self._steps(self._beside(self._atlas.things[thing])) if thing in self._atlas.things else None

    def _beside(self, thing: Thing) -> Position | None:
        if thing.id not in self._places:
            self._places[thing.id] = self._nearest(tiles_beside(self._atlas, [thing], self._snapshot))
        return self._places[thing.id]

    def to_subgoal(self, subgoal: Subgoal) -> int | None:
        return self._steps(self.arrival(subgoal))

    def arrival(self, subgoal: Subgoal) -> Position | None:
        """Where the player would stand to carry out a subgoal. None if that cannot be reached."""
        if isinstance(subgoal, CustomSubgoal):  # its fields need not be hashable
            return self._arrival(subgoal)
        try:
            return self._arrivals[subgoal]
        except KeyError:
            return self._arrivals.setdefault(subgoal, self._arrival(subgoal))

    def _arrival(self, subgoal: Subgoal) -> Position | None:
        match subgoal:
            case GoTo(area=area, cell=cell):
                return self._entry(area) if cell is None else self._nearest([Position(area, *cell)])
            case Train(area=area):
                areas = self._atlas.areas if area is None else [area]
                return self._nearest(self._entry(one, grass=True) for one in areas)
            case CustomSubgoal() if area := getattr(subgoal, "area", None):
                return self._entry(area)
            case Catch(thing=None):
                homes = habitats(self._atlas, subgoal, self._snapshot.limits)
                rods = {table.rod for _, table in homes}
                rods = {
                    one for one in rods if steps_to_rod(one, self._snapshot, self._atlas, self) is not None
                }
                return self._nearest(
                    self._wild_entry(area.id, table) for area, table in homes if table.rod in rods
                )
            case _:
                things = things_for(self._atlas, subgoal)
                if things is None:
                    return self._snapshot.position
                return self._nearest(map(self._beside, things))

    def onward(self, start: Position, subgoal: Subgoal) -> int | None:
        if (end := self.arrival(subgoal)) is None:
            return None
        cost = self._costs_to(end).item(self._graph.node(start))
        return None if cost == np.inf else round(cost)

    def path(self, subgoal: Subgoal) -> list[Position]:
        if (end := self.arrival(subgoal)) is None:
            return []
        if end not in self._paths:
            graph, toward = self._graph, self._toward.item
            nodes = [node := graph.node(end)]
            while (node := toward(node)) >= 0:
                nodes.append(node)
            self._paths[end] = [graph.position(node) for node in reversed(nodes) if node != graph.sky]
        return list(self._paths[end])

    def way(self, subgoal: Subgoal) -> list[str]:
        return [area for area, _ in groupby(tile.area for tile in self.path(subgoal))]

    def supposing(self, facts: Facts) -> "Survey":
        return self._resurvey(self._snapshot.facts | facts)

    def round_trainers(self) -> "Survey":
        return self._avoiding()

    def obstacles(self, subgoal: Subgoal) -> list[Obstacle]:
        return list(self._finder.on_the_way_to(sorted(self._goal_nodes(subgoal))))

    def _goal_nodes(self, subgoal: Subgoal) -> Iterator[int]:
        areas, node = self._atlas.areas, self._graph.node
        match subgoal:
            case GoTo(area=area, cell=None):
                span = self._graph.span(areas[area])
                yield from range(span.start, span.stop)
            case GoTo(area=area, cell=(x, y)):
                yield node(Position(area, x, y))
            case Train(area=area):
                yield from map(node, encounter_tiles(areas[area]) if area else ())
            case Catch(area=area, thing=None):
                for home in habitats(self._atlas, subgoal) if area else ():
                    yield from map(node, encounter_tiles(*home))
            case _:
                things = things_for(self._atlas, subgoal) or ()
                yield from map(node, tiles_beside(self._atlas, things, self._snapshot))
