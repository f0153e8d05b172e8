"""The route that the tree is following, for those who watch."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from ..bridge.geography import Cell, Position
from ..bridge.snapshot import Snapshot
from ..executor.pathfinding.edge_costs import Circumstances
from ..executor.pathfinding.router import CostToGo, Router
from ..executor.pathfinding.segments import cut_segment


class TracedRouter(Router):
    """The last course asked for in a tick is the one that the tree walks."""

    latest: CostToGo | None = None

    def course(self, circumstances: Circumstances, goal: Iterable[Position] | str) -> CostToGo:
        self.latest = super().course(circumstances, goal)
        return self.latest


@dataclass(frozen=True)
class Trail:
    router: Router
    course: CostToGo
    start: Snapshot  # at the tick that chose the course

    def route(self, position: Position) -> list[Cell]:
        """From the position to where the route leaves its area."""
        places = map(self.router.graph.position, self.course.nodes(position))
        return [place.cell for place in takewhile(lambda place: place.area == position.area, places)]

    def waypoint(self) -> Cell | None:
        here, course = self.start.position, self.course
        area = self.router.atlas.areas[here.area]
        leg = cut_segment(self.router.graph, area, self.start, course.edges(here), course.passage)
        return leg and leg.waypoint
