"""What each kind of subgoal does, once the player is in the right place."""

from ..bridge.controls import Routine
from ..bridge.geography import Position, Thing
from ..bridge.mechanics.remedies import emptiest_attack
from ..bridge.outcomes import Cause
from ..bridge.snapshot import Mode
from ..bridge.subgoals import Buy, Deposit, Discard, GoTo, Lead, Sell, TalkTo, Use, Withdraw
from ..executor.pathfinding.interaction_tiles import InteractionTiles, beside, serving
from .blackboard import Blackboard
from .travel import travel

MOST_TRIES = 3


def _servers(context: Blackboard) -> list[Thing] | None:
    subgoal = context.attempt.subgoal
    if isinstance(subgoal, Discard) and context.game.rulebook.items[subgoal.item].permanent:
        subgoal = Deposit(member=0)
    return serving(context.game.atlas, subgoal)


def _stands(context: Blackboard) -> InteractionTiles:
    return beside(context.game.atlas, _servers(context) or (), context.now)


def go_there(context: Blackboard) -> Routine[object] | None:
    subgoal = context.attempt.subgoal
    if isinstance(subgoal, GoTo):
        return travel(
            context, subgoal.area, [Position(subgoal.area, *subgoal.cell)] if subgoal.cell else subgoal.area
        )
    if _servers(context) is None:
        return None
    if not (stands := _stands(context)):
        return context.doubt(Cause.NO_EFFECT if context.attempt.tries else Cause.NO_ROUTE, "It is not there.")
    return travel(context, subgoal.kind, stands)


def see_no_effect(context: Blackboard) -> Routine[None] | None:
    """The action took place, or was tried often enough, and the game does not show the result."""
    attempt = context.attempt
    subgoal, carried_out = attempt.subgoal, attempt.subgoal.carried_out(context.evidence)
    if carried_out and attempt.unvouched and not isinstance(subgoal, GoTo | TalkTo):
        # Nobody refused, so there are no last words to give; and more of the same would not help.
        return context.doubt(Cause.NO_EFFECT, f"The game does not show {' and '.join(subgoal.until)}.")
    done = carried_out and (attempt.tries or isinstance(subgoal, GoTo))
    if done or attempt.tries >= MOST_TRIES:
        return context.doubt(Cause.NO_EFFECT, context.last_words())
    return None


def _try(context: Blackboard) -> None:
    context.attempt.tries += 1
    context.attempt.doubts, context.attempt.dealt = 0, False


def talk(context: Blackboard) -> Routine[None]:
    _try(context)
    direction, thing = _stands(context)[context.now.position]
    return context.address(thing, direction, context.attempt.subgoal.answers)


def use(context: Blackboard) -> Routine[bool]:
    subgoal, game = context.attempt.subgoal, context.game
    assert isinstance(subgoal, Use)
    _try(context)
    context.memory.addressed = subgoal.thing
    move = (
        None if subgoal.member is None else emptiest_attack(context.now.party[subgoal.member], game.rulebook)
    )
    return game.use_item(subgoal.item, subgoal.member, move)


def arrange(context: Blackboard) -> Routine[bool]:
    """The party's order, and what is carried or stored."""
    subgoal, game = context.attempt.subgoal, context.game
    _try(context)
    if isinstance(subgoal, Lead):
        return game.swap(0, subgoal.member)
    if isinstance(subgoal, Discard) and _servers(context) is None:
        return game.discard(subgoal.item)
    direction, _ = _stands(context)[context.now.position]
    if isinstance(subgoal, Withdraw):
        return game.withdraw(direction, subgoal.index)
    assert isinstance(subgoal, Discard | Deposit)
    return game.deposit(direction, subgoal.item if isinstance(subgoal, Discard) else subgoal.member)


def _buy(context: Blackboard, subgoal: Buy) -> Routine[None]:
    now, price = context.now, context.game.rulebook.items[subgoal.item].price
    count = min(subgoal.count - now.bag.get(subgoal.item, 0), now.money // max(1, price))
    if count <= 0:
        yield from context.fail(Cause.NO_EFFECT, f"{subgoal.item} costs {price}, and {now.money} is left.")
    elif (yield from context.game.buy(subgoal.item, count)):
        context.attempt.tries = 0


def deal(context: Blackboard) -> Routine[object] | None:
    attempt = context.memory.attempt
    if context.now.mode is not Mode.SHOP or attempt is None or attempt.dealt:
        return None
    attempt.dealt = True
    if isinstance(attempt.subgoal, Buy):
        return _buy(context, attempt.subgoal)
    if isinstance(attempt.subgoal, Sell):
        return context.game.sell(attempt.subgoal.item, context.now.bag.get(attempt.subgoal.item, 0))
    return None
