"""Planning the route to a destination, by way of whatever must be opened or pushed first."""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ...bridge.controls import Direction
from ...bridge.facts import holds
from ...bridge.geography import Lever, Operation, Position
from ...bridge.io.errors import BadInput
from ...bridge.outcomes import Cause
from ...executor.pathfinding.edge_costs import Circumstances
from ...executor.pathfinding.interaction_tiles import InteractionTiles, tiles_beside
from ...executor.pathfinding.router import CostToGo
from ..blackboard import Blackboard

MOST_DETOURS = 8  # to open the way to what opens the way


@dataclass(frozen=True)
class Destination:
    """A place to travel to. Headway is measured afresh whenever the name changes."""

    name: str
    goal: Collection[Position] | str  # any of some positions, or an area
    # Of a detour, what to do there: press A on the thing of that name, or push a boulder.
    press: InteractionTiles | None = None
    answers: tuple[str, ...] = ()
    push: Direction | None = None

    def __post_init__(self) -> None:
        # Checked here, so that the traceback has the line of the node that made it.
        goal = self.goal
        if not isinstance(goal, str) and not (
            isinstance(goal, Collection) and all(isinstance(one, Position) for one in goal)
        ):
            raise BadInput(
                f"The goal of Destination({self.name!r}, ...) must be an area's id or a collection of "
                f"Position(area, x, y), and is {goal!r:.80}."
            )

    def includes(self, position: Position) -> bool:
        return position.area == self.goal if isinstance(self.goal, str) else position in self.goal


class Route(NamedTuple):
    """The way from where the player stands to the destination, or to the first detour that it needs."""

    target: Destination
    cost_to_go: CostToGo
    nodes: list[int]  # of the world's graph, after the player's own
    cost: float


def route_of(blackboard: Blackboard) -> Route:
    """The route that this round has planned."""
    assert blackboard.round.route is not None
    return blackboard.round.route


def circumstances_of(blackboard: Blackboard) -> Circumstances:
    """The router's circumstances now, with the trainers that the orders say to avoid."""
    now, router = blackboard.now, blackboard.router
    if not blackboard.state.orders.avoid_trainers:
        return router.circumstances(now)
    sought = getattr(blackboard.attempt.subgoal, "thing", None)
    return router.circumstances(now)._replace(
        avoided=router.cost_model.sight_lines.unbeaten(now.facts, sought)
    )


def plan_route(blackboard: Blackboard) -> None:
    """Finds `Round.route` for `Round.destination`, or fails with the reason why there is none."""
    now, router, journey = blackboard.now, blackboard.router, blackboard.attempt.journey
    target, circumstances = blackboard.round.destination, circumstances_of(blackboard)
    assert target is not None
    if isinstance(target.goal, str) and target.goal not in router.atlas.areas:
        raise BadInput(f"The goal of Destination({target.name!r}, ...) is no area's id: {target.goal!r:.80}.")
    situation = [now.position.area, *sorted(circumstances.facts & router.cost_model.lever_facts)]
    for _ in range(MOST_DETOURS):
        if circumstances.optimistic and journey.solved_for == situation:
            circumstances = circumstances._replace(optimistic=False)
            if journey.lever is not None:
                target = _to_lever(blackboard, router.atlas.levers[journey.lever], circumstances)
        cost_to_go = router.cost_to_go(circumstances, target.goal)
        cost, nodes = cost_to_go.cost(now.position), list(cost_to_go.nodes(now.position))
        if cost == inf:
            return _fail_for_no_way(blackboard, target, circumstances)
        if circumstances.optimistic and (wanted := cost_to_go.lever_facts_needed(now.position, nodes)):
            solution = router.levers.solve(now, circumstances, router.goal_nodes(target.goal), wanted)
            if solution is None:
                return blackboard.fail(Cause.NO_ROUTE, "No switch within reach opens the way.", may_pass=True)
            journey.lever, journey.solved_for = solution.first, situation
        elif operation := _first_operation(blackboard, cost_to_go, nodes):
            target = _to_press(blackboard, operation.thing, operation.answers)
        else:
            blackboard.round.route = Route(target, cost_to_go, nodes, cost)
            return
    blackboard.fail(Cause.NO_ROUTE, "What opens the way is itself shut off.")


def _to_press(blackboard: Blackboard, thing: str, answers: tuple[str, ...] = ()) -> Destination:
    atlas = blackboard.game.atlas
    tiles = tiles_beside(atlas, [atlas.things[thing]], blackboard.now)
    return Destination(thing, tiles, press=tiles, answers=answers)


def _to_lever(blackboard: Blackboard, lever: Lever, circumstances: Circumstances) -> Destination:
    assert lever.thing is not None
    if lever.plate is None:
        return _to_press(blackboard, lever.thing)
    here, levers = blackboard.now.position, blackboard.router.levers
    if pushes := levers.pushes(lever, here, circumstances):
        stand, direction = pushes[0]
        return Destination(
            f"{lever.thing}, {len(pushes)} pushes", [Position(here.area, *stand)], push=direction
        )
    return Destination(f"{lever.thing}, the way there", levers.approaches(lever, blackboard.now))


def _first_operation(blackboard: Blackboard, cost_to_go: CostToGo, nodes: list[int]) -> Operation | None:
    """The first lock or lift on the route that is in this area."""
    now, graph = blackboard.now, blackboard.router.graph
    area = blackboard.game.atlas.areas[now.position.area]
    span = graph.span(area)
    for node in nodes:
        if not span.start <= node < span.stop:
            break
        if node in cost_to_go.edge_costs.locks:
            return cost_to_go.edge_costs.locks[node]
    # A route skips the cell of a warp, so a lock on one is not among its nodes.
    locks = {
        cell: door.opener
        for door in area.doors
        if door.opener and not holds(door.open_when, now.facts)
        for cell in door.cells
    }
    if any(link.prepare or link.cell in locks for link in area.links):
        link = next((edge.link for edge in cost_to_go.edges(now.position) if edge.link), None)
        if link and link in area.links:
            if link.prepare and not holds(link.prepare.result, now.facts):
                return link.prepare
            return locks.get(link.cell) if link.push is None else None
    return None


def _fail_for_no_way(blackboard: Blackboard, target: Destination, circumstances: Circumstances) -> None:
    """It is `blocked` if there would be a way without the people and obstructions in it."""
    router, now = blackboard.router, blackboard.now
    blackboard.attempt.journey.solved_for = None
    unhindered = circumstances._replace(moved=frozenset(), barred=circumstances.barred - router.obstructions)
    if unhindered == circumstances or router.cost_to_go(unhindered, target.goal).cost(now.position) == inf:
        return blackboard.fail(Cause.NO_ROUTE, "No way there is open.", may_pass=True)
    cells = {place.cell for place in (*router.obstructions, *(place for _, place in circumstances.moved))}
    names = sorted({router.atlas.things[thing].name for thing, cell in now.actors.items() if cell in cells})
    blocker = " and ".join(names) or "something unseen"
    blackboard.fail(Cause.BLOCKED, f"The way is blocked by {blocker}.", may_pass=True)
