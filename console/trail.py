"""The route that the tree is following, for the console's map."""

from dataclasses import dataclass
from itertools import takewhile

from ..bridge.geography import Cell, Position
from ..bridge.snapshot import Snapshot
from ..executor.pathfinding.router import CostToGo, Router
from ..executor.pathfinding.segments import cut_segment


@dataclass(frozen=True)
class Trail:
    """A route as cells on the map, from the search that the tree walks by."""

    router: Router
    cost_to_go: CostToGo
    start: Snapshot  # in the round that planned the route

    def route(self, position: Position) -> list[Cell]:
        """The cells from the position to where the route leaves its area."""
        places = map(self.router.graph.position, self.cost_to_go.nodes(position))
        return [place.cell for place in takewhile(lambda place: place.area == position.area, places)]

    def waypoint(self) -> Cell | None:
        """The cell that the walker is heading for."""
        here, costs = self.start.position, self.cost_to_go
        area = self.router.atlas.areas[here.area]
        segment = cut_segment(self.router.graph, area, self.start, costs.edges(here), costs.edge_costs)
        return segment and segment.waypoint
