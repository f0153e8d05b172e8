"""Walking one leg: the policy picks each step, and A* takes over if it stalls."""

from dataclasses import replace

from ..bridge.controls import Direction, Routine
from ..bridge.events import WalkerReplaced
from ..bridge.geography import Position, Tile, ledge
from ..bridge.outcomes import Cause
from ..bridge.snapshot import Mode
from ..executor.navigation.astar import cheapest_moves
from ..executor.pathfinding.edge_costs import EdgeCosts
from ..executor.pathfinding.interaction_tiles import tile_at
from ..executor.pathfinding.router import CostToGo
from ..executor.pathfinding.segments import PathSegment, SegmentWindow
from .blackboard import Blackboard
from .state import Stride

SPARE_STEPS = 8  # a walker has stalled after twice the route's steps and these
MOST_BUMPS = 4
WAIT, MOST_WAITING = 8, 1200  # frames, for someone who stands in the way


def take_step(context: Blackboard, direction: Direction, chooser: str) -> Routine[None]:
    now = context.now
    stride = Stride(start=now.position, direction=direction, limited=now.steps_left is not None)
    context.attempt.journey.stride = stride
    context.memory.steps[chooser] += 1
    yield from context.game.step(direction)


def _went_as_planned(context: Blackboard, stride: Stride) -> bool:
    ahead = stride.start.ahead(stride.direction)
    hopped = tile_at(context.game.atlas.areas[ahead.area], ahead) == ledge(stride.direction)
    if context.now.position != (ahead.ahead(stride.direction) if hopped else ahead):
        return False
    journey = context.attempt.journey
    journey.stride, journey.bumps, journey.waited, journey.spoken_to = None, 0, 0, False
    return True


def review_step(context: Blackboard, course: CostToGo) -> Routine[None] | None:
    """Learns from a step that did not end where it should have."""
    journey, now, router = context.attempt.journey, context.now, context.router
    if (stride := journey.stride) is None or _went_as_planned(context, stride):
        return None
    journey.stride = None
    ahead = stride.start.ahead(stride.direction)
    inside = tile_at(router.atlas.areas[ahead.area], ahead) != Tile.WALL
    if now.position == stride.start:
        journey.bumps += ahead.cell not in now.actors.values()
        refused = ahead if journey.spoken_to and journey.bumps >= 3 and inside else None
    else:
        set_back = course.cost(now.position) > course.cost(stride.start)
        refused = stride.start if journey.spoken_to and set_back and not stride.limited else None
        journey.bumps, journey.spoken_to = 0, False
    if refused is not None:
        router.learn_refusal(refused, now.facts)
        return context.fail(Cause.TURNED_BACK, context.last_words())
    if journey.bumps >= MOST_BUMPS:
        journey.bumps = 0
        if inside:
            router.obstructions.add(ahead)
            return context.game.idle(1)
        # A door may only work for someone who has just walked up to it.
        return take_step(context, stride.direction.opposite, "fallback")
    return None


def _wait_for(context: Blackboard, blocked: Position) -> Routine[None]:
    journey = context.attempt.journey
    journey.waited += WAIT
    journey.fruitless = 0
    if journey.waited > MOST_WAITING:
        journey.waited = 0
        context.router.obstructions.add(blocked)
    return context.game.idle(WAIT)


def walk(context: Blackboard, leg: PathSegment, passage: EdgeCosts) -> Routine[None]:
    now, graph = context.now, context.router.graph
    area = context.game.atlas.areas[leg.start.area]
    window, taken = SegmentWindow(graph, area, now, leg, passage), set(now.actors.values())
    if not taken.isdisjoint(leg.cells) and (leg.waypoint in taken or not cheapest_moves(window.view(now))):
        clear = next(place for place, cell in enumerate(leg.cells) if cell in taken)
        if not clear:
            yield from _wait_for(context, Position(area.id, *leg.cells[0]))
            return
        leg = replace(leg, cells=leg.cells[:clear], exit=None, slides=False)
        window = SegmentWindow(graph, area, now, leg, passage)

    allowance = 2 * len(leg.cells) + SPARE_STEPS
    for chooser, walker in (("policy", context.walker), ("fallback", context.fallback)):
        if walker is None:
            return
        if chooser == "fallback":
            context.record(WalkerReplaced(area=area.id, cell=now.position.cell, waypoint=leg.waypoint))
        for _ in range(allowance):
            actors = now.actors
            if (direction := walker.choose(window.view(now))) is None:
                break
            if leg.slides and now.position.ahead(direction).cell == leg.waypoint:
                context.memory.steps["puzzle"] += 1
            yield from take_step(context, direction, chooser)
            now, stride = context.now, context.attempt.journey.stride
            if now.mode is not Mode.FREE or stride is None or not _went_as_planned(context, stride):
                return
            if now.position.cell == leg.waypoint:
                return
            if now.actors is not actors and not set(now.actors.values()).isdisjoint(leg.cells):
                return
    yield from context.game.idle(1)
