"""Walking one segment of a route, and learning from steps that went wrong."""

from dataclasses import replace
from typing import Literal

from py_trees.behaviour import Behaviour

from ...bridge.geography import Position, Tile
from ...bridge.outcomes import Cause
from ...executor.navigation.astar import cheapest_moves
from ...executor.pathfinding.interaction_tiles import tile_at
from ...executor.pathfinding.segments import SegmentWindow
from ..blackboard import Blackboard
from ..nodes import Action, SkillNode, While, selector, sequence, wait
from ..skills.base import Skill, Wait
from ..skills.field import ReachTile, TakeStep, confirm_step
from .routing import route_of

MOST_BUMPS = 4
WAIT, MOST_WAITING = 8, 1200  # frames, for someone who stands in the way


def walk_subtree(blackboard: Blackboard) -> Behaviour:
    """Walks `Round.segment`. The policy chooses each step, and A* takes over if it gives up."""

    def reach_tile(name: str, walker: Literal["policy", "fallback"]) -> SkillNode:
        def goal(board: Blackboard) -> ReachTile:
            assert board.round.segment and board.round.window
            return ReachTile(board.round.segment, board.round.window, walker)

        return SkillNode(blackboard, name, goal)

    walkers = [reach_tile("reach the tile by the policy", "policy")]
    if blackboard.fallback is not None:
        walkers += [reach_tile("reach the tile by A*", "fallback"), wait(blackboard, 1)]
    be_patient = sequence(
        "be patient", Action(blackboard, "count the wait", _count_wait), wait(blackboard, WAIT)
    )
    return sequence(
        "walk",
        Action(blackboard, "look for people in the way", _look_ahead),
        While(
            blackboard, "someone is on the next tile", lambda board: board.round.window is None, be_patient
        ),
        selector("policy, or else A*", *walkers),
    )


def last_step_subtree(blackboard: Blackboard) -> Behaviour:
    """Fails if someone turned the player back, and finds a way round what cannot be seen."""

    def keeps_bumping(board: Blackboard) -> bool:
        return board.round.missed_step is not None and board.attempt.journey.bumps >= MOST_BUMPS

    get_clear = SkillNode(blackboard, "avoid the tile, or step back", _get_clear)
    return sequence(
        "learn from the last step",
        Action(blackboard, "check the last step", _check_last_step),
        While(blackboard, "the player keeps bumping", keeps_bumping, get_clear),
    )


def _look_ahead(blackboard: Blackboard) -> None:
    """Shortens the segment to end before people who block it. There is no window if they block all of it."""
    now, router, segment = blackboard.now, blackboard.router, blackboard.round.segment
    assert segment is not None
    route, area = blackboard.round.route, blackboard.game.atlas.areas[segment.start.area]
    costs = route.cost_to_go.edge_costs if route else router.cost_model.under(router.circumstances(now))
    window, taken = SegmentWindow(router.graph, area, now, segment, costs), set(now.actors.values())
    if not taken.isdisjoint(segment.cells) and (
        segment.waypoint in taken or not cheapest_moves(window.view(now))
    ):
        clear = next(place for place, cell in enumerate(segment.cells) if cell in taken)
        if not clear:
            return
        segment = replace(segment, cells=segment.cells[:clear], exit=None, slides=False)
        window = SegmentWindow(router.graph, area, now, segment, costs)
    blackboard.round.segment, blackboard.round.window = segment, window


def _count_wait(blackboard: Blackboard) -> None:
    journey, segment = blackboard.attempt.journey, blackboard.round.segment
    assert segment is not None
    journey.waited, journey.fruitless = journey.waited + WAIT, 0
    if journey.waited > MOST_WAITING:
        journey.waited = 0
        blackboard.router.obstructions.add(Position(segment.start.area, *segment.cells[0]))


def _is_on_the_map(blackboard: Blackboard, position: Position) -> bool:
    return tile_at(blackboard.game.atlas.areas[position.area], position) != Tile.WALL


def _check_last_step(blackboard: Blackboard) -> None:
    journey, now = blackboard.attempt.journey, blackboard.now
    blackboard.attempt.doubts = 0  # there is a route again
    if (stride := journey.stride) is None or confirm_step(blackboard, stride, now.position):
        return
    journey.stride, blackboard.round.missed_step = None, stride
    ahead = stride.start.ahead(stride.direction)
    if now.position == stride.start:
        journey.bumps += ahead.cell not in now.actors.values()
        barred = (
            ahead if journey.spoken_to and journey.bumps >= 3 and _is_on_the_map(blackboard, ahead) else None
        )
    else:
        cost = route_of(blackboard).cost_to_go.cost
        set_back = cost(now.position) > cost(stride.start)
        barred = stride.start if journey.spoken_to and set_back and not stride.limited else None
        journey.bumps, journey.spoken_to = 0, False
    if barred is not None:
        blackboard.router.learn_refusal(barred, now.facts)
        blackboard.fail(Cause.TURNED_BACK, blackboard.last_words())


def _get_clear(blackboard: Blackboard) -> Skill:
    stride, blackboard.attempt.journey.bumps = blackboard.round.missed_step, 0
    assert stride is not None
    if _is_on_the_map(blackboard, ahead := stride.start.ahead(stride.direction)):
        blackboard.router.obstructions.add(ahead)
        return Wait(1)
    return TakeStep(
        stride.direction.opposite
    )  # a door may only work for someone who has just walked up to it
