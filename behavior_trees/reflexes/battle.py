"""The battle reflex: the battler chooses an action, and a skill enters it."""

from dataclasses import replace

from ...bridge.creatures import ItemRole, Rulebook
from ...bridge.events import TurnChosen
from ...bridge.mechanics.remedies import carried
from ...bridge.orders import Orders
from ...bridge.snapshot import Aim, BattleAction, Fight, Flee, Snapshot, Switch, UseItem, action_in_words
from ...bridge.subgoals import Catch, TalkTo, Train, Use
from ...executor.battle.battlers import battlers_reason
from ..blackboard import Blackboard
from ..nodes import Action, SkillNode, While, selector, sequence, wait
from ..skills.battle import TakeTurn

MOST_LOGGED = 200  # actions of one battle
THINKING = 4  # frames between looks for a model's tactic


def battle_branch(blackboard: Blackboard) -> While:
    def leaf(name: str, kind: type[BattleAction]) -> SkillNode:
        def goal(board: Blackboard) -> TakeTurn | None:
            action = board.round.battle_action
            return TakeTurn(action) if isinstance(action, kind) else None

        return SkillNode(blackboard, name, goal)

    actions = leaf("attack", Fight), leaf("switch", Switch), leaf("use an item", UseItem), leaf("flee", Flee)
    turn = sequence(
        "take a turn",
        Action(blackboard, "ask the battler", _choose_action),
        While(
            blackboard,
            "a model is choosing the attack",
            lambda board: board.round.battle_action is None,
            wait(blackboard, THINKING),
        ),
        Action(blackboard, "note the turn", _note_turn),
        selector("enter the action", *actions),
    )
    return While(blackboard, "the battle menu is open", lambda board: board.now.battle, turn)


def _aim(blackboard: Blackboard) -> Aim:
    """What the subgoal in hand and the orders want of a wild battle."""
    aim, now = _subgoals_aim(blackboard), blackboard.now
    if not (ordered := blackboard.state.orders.catch):
        return aim
    owned = {one.species for one in (*now.party, *now.stored)}
    return aim._replace(catch=(*aim.catch, *(species for species in ordered if species not in owned)))


def _subgoals_aim(blackboard: Blackboard) -> Aim:
    attempt = blackboard.state.attempt
    stopped = blackboard.state.orders.fight_wild or bool(attempt and attempt.journey.spoken_to)
    match attempt and attempt.subgoal:
        case Catch(species=species):
            return Aim(catch=species, fight=blackboard.state.orders.fight_wild)
        case Train():
            return Aim(fight=True, skip_slow_fights=True)
        case TalkTo() | Use():
            # A creature that was sought out, or that bars the way, only yields to a fight.
            return Aim(fight=blackboard.state.addressed is not None or stopped)
        case _:
            return Aim(fight=stopped)


def _as_ordered(now: Snapshot, orders: Orders, aim: Aim, rulebook: Rulebook) -> Snapshot:
    """The snapshot without what the orders withhold, so that they bind any battler."""
    if now.battle is None or (orders.spend is None and not orders.keep and orders.switch):
        return now
    # Whoever asks for a catch asks for the throws.
    nets = carried(now.bag, rulebook, ItemRole.CAPTURE) if now.battle.foe.species in aim.catch else ()
    asked_for = {net.name for net in nets} - set(orders.keep)
    bag = {item: count for item, count in now.bag.items() if orders.may_spend(item) or item in asked_for}
    return replace(
        now, bag=bag, battle=replace(now.battle, can_switch=now.battle.can_switch and orders.switch)
    )


def _choose_action(blackboard: Blackboard) -> None:
    now = blackboard.now
    assert now.battle is not None
    aim, orders = _aim(blackboard), blackboard.state.orders
    action = blackboard.battler.choose(_as_ordered(now, orders, aim, blackboard.game.rulebook), aim)
    reason = battlers_reason(blackboard.battler)
    if blackboard.tactics and isinstance(action, Fight) and not now.battle.wild:
        action = blackboard.tactics.attack(now.battle, action, blackboard.machine.frame)
        reason = blackboard.tactics.reason or reason
    blackboard.round.battle_action = action
    if action is not None:
        mine, foe = (
            f"{one.species} {one.level}, HP {one.hp}/{one.max_hp}"
            for one in (now.battle.mine, now.battle.foe)
        )
        blackboard.record(TurnChosen(mine=mine, foe=foe, action=action_in_words(action, now), reason=reason))


def _note_turn(blackboard: Blackboard) -> None:
    now, action = blackboard.now, blackboard.round.battle_action
    battle, attempt = blackboard.state.bout, blackboard.state.attempt
    assert now.battle is not None and action is not None
    if battle is not None:
        foe = f"{now.battle.foe.species} {now.battle.foe.level}"
        if battle.foes[-1:] != [foe]:
            battle.foes.append(foe)
        battle.wild, battle.foe_level, battle.fleeing = (
            now.battle.wild,
            now.battle.foe.level,
            action == Flee(),
        )
        words = action_in_words(action, now)
        if len(battle.actions) < MOST_LOGGED:
            battle.actions.append(words)
        battle.log.begin_turn(now, words, _healing(blackboard, action, now.battle.member))
    if attempt and attempt.ground == now.position.area and not now.battle.can_fight:
        attempt.shunned.append(now.position.area)
        attempt.ground = None


def _healing(blackboard: Blackboard, action: BattleAction, fighter: int) -> int:
    if not isinstance(action, UseItem) or action.member != fighter:
        return 0
    item = blackboard.game.rulebook.items[action.item]
    return item.amount if item.role is ItemRole.HEAL else 0
