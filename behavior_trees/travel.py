"""One tick of a journey. The goal stays the same through whatever must be opened, cut or pushed first."""

from collections.abc import Callable, Collection
from math import inf
from typing import NamedTuple

from ..bridge.controls import Direction, Routine
from ..bridge.facts import Ability, holds
from ..bridge.geography import Lever, Operation, Position, Tile
from ..bridge.outcomes import Cause
from ..executor.pathfinding.edge_costs import Circumstances
from ..executor.pathfinding.graph import Way
from ..executor.pathfinding.interaction_tiles import beside
from ..executor.pathfinding.router import CostToGo
from ..executor.pathfinding.segments import cut_segment, ground
from .blackboard import Blackboard
from .supplies import prepare
from .walking import review_step, walk

MOST_FRUITLESS = 40  # ticks that bring the goal no nearer
MOST_PRESSES = 4  # on one lock or switch
MOST_DETOURS = 8  # to open the way to what opens the way


class Heading(NamedTuple):
    name: str
    goal: Collection[Position] | str  # any of some positions, or an area
    on_arrival: Callable[[], Routine[object]] | None = None  # None for the journey's own goal


def _has_arrived(position: Position, goal: Collection[Position] | str) -> bool:
    return position.area == goal if isinstance(goal, str) else position in goal


def _to_press(context: Blackboard, thing: str, answers: tuple[str, ...] = ()) -> Heading:
    atlas, now = context.game.atlas, context.now
    stands = beside(atlas, [atlas.things[thing]], now)
    return Heading(thing, stands, lambda: context.address(thing, stands[now.position][0], answers))


def _push(context: Blackboard, direction: Direction) -> Routine[object]:
    if not context.now.pushing:
        return context.game.use_ability(Ability.PUSH)
    context.memory.steps["puzzle"] += 1
    return context.game.step(direction)


def _to_lever(context: Blackboard, lever: Lever, circumstances: Circumstances) -> Heading:
    assert lever.thing is not None
    if lever.plate is None:
        return _to_press(context, lever.thing)
    here = context.now.position
    if pushes := context.router.levers.pushes(lever, here, circumstances):
        stand, direction = pushes[0]
        name = f"{lever.thing}, {len(pushes)} pushes"
        return Heading(name, [Position(here.area, *stand)], lambda: _push(context, direction))
    stands = context.router.levers.approaches(lever, context.now)
    return Heading(
        f"{lever.thing}, the way there", stands, lambda: context.fail(Cause.BLOCKED, "A boulder is stuck.")
    )


def _first_operation(context: Blackboard, course: CostToGo, nodes: list[int]) -> Operation | None:
    """The first lock or lift on the route that is in this area."""
    now, graph = context.now, context.router.graph
    area = context.game.atlas.areas[now.position.area]
    span = graph.span(area)
    for node in nodes:
        if not span.start <= node < span.stop:
            break
        if node in course.passage.locks:
            return course.passage.locks[node]
    # A route skips the cell of a warp, so a lock on one is not among its nodes.
    locks = {
        cell: door.opener
        for door in area.doors
        if door.opener and not holds(door.open_when, now.facts)
        for cell in door.cells
    }
    if any(link.prepare or link.cell in locks for link in area.links):
        link = next((edge.link for edge in course.edges(now.position) if edge.link), None)
        if link and link in area.links:
            if link.prepare and not holds(link.prepare.result, now.facts):
                return link.prepare
            return locks.get(link.cell) if link.push is None else None
    return None


def _no_way(context: Blackboard, heading: Heading, circumstances: Circumstances) -> Routine[None]:
    router, now = context.router, context.now
    context.attempt.journey.solved_for = None
    unhindered = circumstances._replace(moved=frozenset(), barred=circumstances.barred - router.obstructions)
    if unhindered != circumstances and router.course(unhindered, heading.goal).cost(now.position) < inf:
        cells = {position.cell for position in router.obstructions} | {
            place.cell for _, place in circumstances.moved
        }
        names = sorted(
            {router.atlas.things[thing].name for thing, cell in now.actors.items() if cell in cells}
        )
        return context.doubt(
            Cause.BLOCKED, f"The way is blocked by {' and '.join(names) or 'something unseen'}."
        )
    return context.doubt(Cause.NO_ROUTE, "No way there is open.")


def _force_way(context: Blackboard, ability: Ability, direction: Direction) -> Routine[None]:
    ahead, journey = context.now.position.ahead(direction), context.attempt.journey
    accepted = yield from context.game.use_ability(ability, direction)
    if not accepted and journey.fruitless > MOST_PRESSES:
        context.router.obstructions.add(ahead)


def _proceed(context: Blackboard, course: CostToGo, nodes: list[int]) -> Routine[object]:
    now, game, graph = context.now, context.game, context.router.graph
    if (routine := review_step(context, course) or prepare(context, nodes)) is not None:
        return routine
    area = game.atlas.areas[now.position.area]
    if leg := cut_segment(graph, area, now, course.edges(now.position), course.passage):
        return walk(context, leg, course.passage)
    edge = next(course.edges(now.position))
    if edge.way is Way.TAKE_OFF:
        return game.use_ability(Ability.FLY, area=graph.position(nodes[1]).area)
    if edge.link and edge.link.ability:
        return _force_way(context, edge.link.ability, edge.direction)
    afloat = ground(area, now, now.position.ahead(edge.direction)) == Tile.WATER
    return _force_way(context, Ability.SWIM if afloat else Ability.CUT, edge.direction)


def _give_up_on(context: Blackboard, name: str) -> Routine[None]:
    thing = context.game.atlas.things[name]
    if not thing.solid:
        return context.fail(Cause.BLOCKED, f"The {thing.name} does not work. {context.last_words()}".strip())
    context.router.obstructions.add(thing.position)
    return context.game.idle(1)


def _is_stalled(context: Blackboard, heading: Heading, cost: float) -> bool:
    journey = context.attempt.journey
    if journey.heading != heading.name or journey.nearest is None or cost < journey.nearest:
        journey.heading, journey.nearest, journey.fruitless = heading.name, cost, 0
    journey.fruitless += 1
    return journey.fruitless > MOST_FRUITLESS


def travel(context: Blackboard, name: str, goal: Collection[Position] | str) -> Routine[object] | None:
    """None once the player is there."""
    now, router, journey = context.now, context.router, context.attempt.journey
    if _has_arrived(now.position, goal):
        journey.stride = None
        return None
    heading, circumstances = Heading(name, goal), router.circumstances(now)
    situation = [now.position.area, *sorted(circumstances.facts & router.passages.lever_facts)]
    for _ in range(MOST_DETOURS):
        if circumstances.hopeful and journey.solved_for == situation:
            circumstances = circumstances._replace(hopeful=False)
            if journey.lever is not None:
                heading = _to_lever(context, router.atlas.levers[journey.lever], circumstances)
        course = router.course(circumstances, heading.goal)
        cost, nodes = course.cost(now.position), list(course.nodes(now.position))
        if cost == inf:
            return _no_way(context, heading, circumstances)
        if circumstances.hopeful and (wanted := course.hopes(now.position, nodes)):
            solution = router.levers.solve(now, circumstances, router.goal_nodes(heading.goal), wanted)
            if solution is None:
                return context.doubt(Cause.NO_ROUTE, "No switch within reach opens the way.")
            journey.lever, journey.solved_for = solution.first, situation
        elif operation := _first_operation(context, course, nodes):
            heading = _to_press(context, operation.thing, operation.answers)
        elif _is_stalled(context, heading, cost):
            return context.fail(Cause.STALLED, f"No headway from {now.position.cell} in {now.position.area}.")
        elif not nodes and heading.name in router.atlas.things and journey.fruitless > MOST_PRESSES:
            # It does not give way: a full bag, say, leaves an item where it lies.
            journey.solved_for = None
            return _give_up_on(context, heading.name)
        elif not nodes and heading.on_arrival:
            journey.stride = None
            return heading.on_arrival()
        else:
            context.attempt.doubts = 0
            return _proceed(context, course, nodes)
    return context.fail(Cause.NO_ROUTE, "What opens the way is itself shut off.")
