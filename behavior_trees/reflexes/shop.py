"""The shop reflex: once a visit, buy or sell what the subgoal in hand names."""

from ...bridge.outcomes import Cause
from ...bridge.snapshot import Mode
from ...bridge.subgoals import Buy, Sell
from ..blackboard import Blackboard
from ..nodes import Action, SkillNode, While, selector, sequence
from ..skills.menus import BuyItem, SellItem
from ..subgoals.termination import giving_up


def shop_branch(blackboard: Blackboard) -> While:
    buy = sequence(
        "buy, and allow another visit",
        SkillNode(blackboard, "buy", _purchase),
        Action(blackboard, "reset the tries", _reset_tries),
    )
    deal = sequence(
        "deal",
        Action(blackboard, "check the price", _begin_deal),
        selector("buy or sell", buy, SkillNode(blackboard, "sell", _sale)),
    )
    return While(blackboard, "there is a deal to make", _has_deal, giving_up(blackboard, deal))


def _has_deal(blackboard: Blackboard) -> bool:
    attempt = blackboard.state.attempt
    if blackboard.now.mode is not Mode.SHOP or attempt is None:
        return False
    return isinstance(attempt.subgoal, Buy | Sell) and not attempt.dealt


def _begin_deal(blackboard: Blackboard) -> None:
    blackboard.attempt.dealt = True
    if (purchase := _purchase(blackboard)) and purchase.count <= 0:
        price, money = blackboard.game.rulebook.items[purchase.item].price, blackboard.now.money
        blackboard.fail(Cause.NO_EFFECT, f"{purchase.item} costs {price}, and {money} is left.")


def _purchase(blackboard: Blackboard) -> BuyItem | None:
    subgoal, now = blackboard.attempt.subgoal, blackboard.now
    if not isinstance(subgoal, Buy):
        return None
    affordable = now.money // max(1, blackboard.game.rulebook.items[subgoal.item].price)
    return BuyItem(subgoal.item, min(subgoal.count - now.bag.get(subgoal.item, 0), affordable))


def _sale(blackboard: Blackboard) -> SellItem | None:
    subgoal, bag = blackboard.attempt.subgoal, blackboard.now.bag
    return (
        SellItem(subgoal.item, bag.get(subgoal.item, 0) - subgoal.keep) if isinstance(subgoal, Sell) else None
    )


def _reset_tries(blackboard: Blackboard) -> None:
    blackboard.attempt.tries = 0
