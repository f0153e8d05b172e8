"""Errands: the kinds of subgoal that go somewhere, or stay put, and then use one skill."""

from py_trees.behaviour import Behaviour

from ...bridge.controls import Direction
from ...bridge.creatures import ItemRole
from ...bridge.geography import Position, Thing
from ...bridge.mechanics.remedies import emptiest_attack
from ...bridge.outcomes import Cause
from ...bridge.snapshot import Mode
from ...bridge.subgoals import (
    Buy,
    Catch,
    Deposit,
    Discard,
    Fetch,
    GoTo,
    Heal,
    Lead,
    PickUp,
    Sell,
    Store,
    TalkTo,
    Use,
    Withdraw,
)
from ...executor.pathfinding.interaction_tiles import InteractionTiles, things_for, tiles_beside
from ..blackboard import Blackboard
from ..navigation.routing import Destination
from ..navigation.travel import travel
from ..nodes import Action, SkillNode, While, selector, sequence, wait
from ..skills.base import Skill
from ..skills.field import UseThing
from ..skills.menus import PutInStorage, SwapMembers, TakeFromStorage, TossItem, UseBagItem
from .chores import chores_branch
from .termination import PAUSE


def errand_subtree(blackboard: Blackboard) -> Behaviour:
    return sequence(
        "go there and do it",
        chores_branch(blackboard),
        travel(blackboard, _destination),
        selector(
            "do it",
            SkillNode(blackboard, "use the thing", _use_thing),
            SkillNode(blackboard, "use the item", _use_item),
            SkillNode(blackboard, "offer the item", _offer_item),
            SkillNode(blackboard, "arrange the party or the bag", _arrange),
        ),
    )


def aftermath_branch(blackboard: Blackboard) -> While:
    """A game can hand back control for a moment before an item takes effect. It comes before the test."""

    def is_due(board: Blackboard) -> bool:
        attempt = board.state.attempt
        if attempt is None or attempt.doubts or not isinstance(subgoal := attempt.subgoal, Use):
            return False
        return not subgoal.until and subgoal.thing in attempt.spoke_with and board.now.mode is Mode.FREE

    def count_pause(board: Blackboard) -> None:
        board.attempt.doubts += 1

    pause = sequence(
        "let it work", Action(blackboard, "count the pause", count_pause), wait(blackboard, PAUSE)
    )
    return While(blackboard, "an item was just used on a thing", is_due, pause)


def _things(blackboard: Blackboard) -> list[Thing] | None:
    """Those at any one of which the subgoal is carried out. None if it needs no thing."""
    subgoal = blackboard.attempt.subgoal
    if isinstance(subgoal, Discard) and blackboard.game.rulebook.items[subgoal.item].permanent:
        subgoal = Deposit(member=0)  # what cannot be thrown away is stored
    return things_for(blackboard.game.atlas, subgoal)


def _tiles(blackboard: Blackboard) -> InteractionTiles:
    return tiles_beside(blackboard.game.atlas, _things(blackboard) or (), blackboard.now)


def _destination(blackboard: Blackboard) -> Destination | None:
    subgoal = blackboard.attempt.subgoal
    if isinstance(subgoal, GoTo):
        return Destination(
            subgoal.area, [Position(subgoal.area, *subgoal.cell)] if subgoal.cell else subgoal.area
        )
    if (things := _things(blackboard)) is None:
        return None
    if not (tiles := tiles_beside(blackboard.game.atlas, things, blackboard.now)):
        cause = Cause.NO_EFFECT if blackboard.attempt.tries else Cause.NO_ROUTE
        blackboard.fail(cause, "It is not there.", may_pass=True)
    return Destination(subgoal.kind, tiles)


def _use_thing(blackboard: Blackboard) -> Skill | None:
    subgoal = blackboard.attempt.subgoal
    if not isinstance(subgoal, TalkTo | PickUp | Heal | Buy | Sell | Catch):
        return None
    direction, thing = _tiles(blackboard)[blackboard.now.position]
    return UseThing(thing, direction, subgoal.answers)


def _use_item(blackboard: Blackboard) -> Skill | None:
    subgoal, party = blackboard.attempt.subgoal, blackboard.now.party
    if not isinstance(subgoal, Use):
        return None
    blackboard.state.addressed, items = subgoal.thing, blackboard.game.rulebook.items
    if subgoal.member is None:
        is_for_handing_over = subgoal.thing and items[subgoal.item].role is not ItemRole.KEY
        return None if is_for_handing_over else UseBagItem(subgoal.item)
    known = [move.name for move in party[subgoal.member].moves]
    lasting = {item.teaches for item in items.values() if item.permanent}
    if items[subgoal.item].teaches and subgoal.move in known and subgoal.move in lasting:
        return blackboard.fail(Cause.INVALID, f"{subgoal.move} cannot be forgotten.")  # it would ask for ever
    usual = emptiest_attack(party[subgoal.member], blackboard.game.rulebook)
    return UseBagItem(
        subgoal.item, subgoal.member, known.index(subgoal.move) if subgoal.move in known else usual
    )


def _offer_item(blackboard: Blackboard) -> Skill | None:
    """Most keys and gifts do nothing from the bag. The game takes them when the thing is spoken to."""
    subgoal, now = blackboard.attempt.subgoal, blackboard.now
    if not isinstance(subgoal, Use) or subgoal.member is not None or now.mode is not Mode.FREE:
        return None
    beside = _tiles(blackboard).get(now.position)
    return beside and UseThing(beside[1], beside[0], subgoal.answers)


def _arrange(blackboard: Blackboard) -> Skill | None:
    def facing() -> Direction:
        return _tiles(blackboard)[blackboard.now.position][0]

    def surplus(item: str, keep: int) -> int | None:
        return blackboard.now.bag.get(item, 0) - keep if keep else None

    match blackboard.attempt.subgoal:
        case Lead(member=member):
            return SwapMembers(0, member)
        case Discard(item=item, keep=keep) if _things(blackboard) is None:
            return TossItem(item, surplus(item, keep))
        case Discard(item=item, keep=keep) | Store(item=item, keep=keep):
            return PutInStorage(facing(), item, surplus(item, keep))
        case Deposit(member=member):
            return PutInStorage(facing(), member)
        case Withdraw(index=index):
            return TakeFromStorage(facing(), index)
        case Fetch(item=item, count=count):
            return TakeFromStorage(facing(), item, count - blackboard.now.bag.get(item, 0))
        case _:
            return None
