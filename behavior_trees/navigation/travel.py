"""The travel subtree. The destination stays the same through whatever must be opened, cut or pushed first."""

from collections.abc import Callable

from py_trees.behaviour import Behaviour

from ...bridge.facts import Ability
from ...bridge.geography import Tile
from ...bridge.outcomes import Cause
from ...executor.pathfinding.graph import Edge, EdgeKind
from ...executor.pathfinding.segments import current_tile, cut_segment
from ..blackboard import Blackboard
from ..nodes import Action, SkillNode, While, selector, sequence, wait
from ..skills.base import Skill
from ..skills.field import PushBoulder, UseThing
from ..skills.menus import UseAbility
from .escaping import escape_branch
from .routing import Destination, plan_route, route_of
from .supplies import supplies_branch
from .walking import last_step_subtree, walk_subtree

MOST_FRUITLESS = 40  # rounds that bring the goal no nearer
MOST_PRESSES = 4  # on one lock or switch


def travel(blackboard: Blackboard, find: Callable[[Blackboard], Destination | None]) -> Behaviour:
    """Succeeds once the player is at the destination that `find` gives, or at once if it gives None.

    It is RUNNING on the way, and fails with a cause. It needs a subgoal in hand.
    """

    def find_destination(board: Blackboard) -> None:
        board.round.destination = find(board)

    on_the_way = sequence(
        "follow the route",
        Action(blackboard, "plan the route", plan_route),
        Action(blackboard, "check for headway", _check_headway),
        _detour_branch(blackboard),
        last_step_subtree(blackboard),
        escape_branch(blackboard),
        supplies_branch(blackboard),
        While(blackboard, "the route can be walked", _cut_segment, walk_subtree(blackboard)),
        selector(
            "use a field move",
            SkillNode(blackboard, "fly, swim, cut or climb", _field_move),
            Action(blackboard, "avoid a tile that keeps refusing", _avoid_refusing_tile),
        ),
    )
    return sequence(
        "travel",
        Action(blackboard, "find the destination", find_destination),
        While(blackboard, "the player is not there", _is_away, on_the_way),
    )


def _is_away(blackboard: Blackboard) -> bool:
    if (destination := blackboard.round.destination) is None:
        return False
    if destination.includes(blackboard.now.position):
        blackboard.attempt.journey.stride = None
        return False
    return True


def _check_headway(blackboard: Blackboard) -> None:
    journey, route, here = blackboard.attempt.journey, route_of(blackboard), blackboard.now.position
    if journey.heading != route.target.name or journey.nearest is None or route.cost < journey.nearest:
        journey.heading, journey.nearest, journey.fruitless = route.target.name, route.cost, 0
    journey.fruitless += 1
    if journey.fruitless > MOST_FRUITLESS:
        blackboard.fail(Cause.STALLED, f"No headway from {here.cell} in {here.area}.")


def _detour_branch(blackboard: Blackboard) -> While:
    """What to do on reaching the lock, switch or boulder that the route needs first."""

    def has_arrived(board: Blackboard) -> bool:
        route = route_of(board)
        return not route.nodes and route.target is not board.round.destination

    def does_not_yield(board: Blackboard) -> bool:
        is_thing = route_of(board).target.name in board.game.atlas.things
        return is_thing and board.attempt.journey.fruitless > MOST_PRESSES

    rule_out = sequence("rule it out", Action(blackboard, "avoid it", _avoid_thing), wait(blackboard, 1))
    operate = sequence(
        "operate it",
        While(blackboard, "it does not give way", does_not_yield, rule_out),
        Action(blackboard, "check that it can move", _check_boulder),
        SkillNode(blackboard, "press or push it", _operate),
    )
    return While(blackboard, "the player is at a lock, switch or boulder", has_arrived, operate)


def _avoid_thing(blackboard: Blackboard) -> None:
    """A full bag, say, leaves an item where it lies."""
    blackboard.attempt.journey.solved_for = None
    thing = blackboard.game.atlas.things[route_of(blackboard).target.name]
    if thing.solid:
        blackboard.router.obstructions.add(thing.position)
    else:
        blackboard.fail(Cause.BLOCKED, f"The {thing.name} does not work. {blackboard.last_words()}".strip())


def _check_boulder(blackboard: Blackboard) -> None:
    blackboard.attempt.journey.stride = None
    target = route_of(blackboard).target
    if target.press is None and target.push is None:
        blackboard.fail(Cause.BLOCKED, "A boulder is stuck.")


def _operate(blackboard: Blackboard) -> Skill:
    target, now = route_of(blackboard).target, blackboard.now
    if target.press is not None:
        return UseThing(target.name, target.press[now.position][0], target.answers)
    assert target.push is not None
    return PushBoulder(target.push) if now.pushing else UseAbility(Ability.PUSH)


def _cut_segment(blackboard: Blackboard) -> bool:
    now, costs = blackboard.now, route_of(blackboard).cost_to_go
    area, edges = blackboard.game.atlas.areas[now.position.area], costs.edges(now.position)
    blackboard.round.segment = cut_segment(blackboard.router.graph, area, now, edges, costs.edge_costs)
    return blackboard.round.segment is not None


def _field_move(blackboard: Blackboard) -> UseAbility:
    now, route = blackboard.now, route_of(blackboard)
    edge: Edge = next(route.cost_to_go.edges(now.position))
    if edge.kind is EdgeKind.TAKE_OFF:
        return UseAbility(Ability.FLY, area=blackboard.router.graph.position(route.nodes[1]).area)
    if edge.link and edge.link.ability:
        return UseAbility(edge.link.ability, edge.direction)
    ahead = current_tile(
        blackboard.game.atlas.areas[now.position.area], now, now.position.ahead(edge.direction)
    )
    return UseAbility(Ability.SWIM if ahead == Tile.WATER else Ability.CUT, edge.direction)


def _avoid_refusing_tile(blackboard: Blackboard) -> None:
    run = blackboard.round.runs[-1]
    assert isinstance(run.skill, UseAbility)
    if run.skill.direction is not None and blackboard.attempt.journey.fruitless > MOST_PRESSES:
        blackboard.router.obstructions.add(run.before.position.ahead(run.skill.direction))
