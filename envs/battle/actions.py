"""The battle action space: four moves, six switches, then items and fleeing.

An item's action names its role (heal, cure, throw), so the same number means the same in every game.
"""

from dataclasses import replace
from enum import IntEnum
from typing import TypeAlias

from ...bridge.creatures import MOST_MOVES, Creature, Item, ItemRole, Rulebook, Status
from ...bridge.mechanics.matchups import usable
from ...bridge.mechanics.remedies import carried, cure_for, emptiest_attack, potion_for
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import BattleAction, Fight, Flee, Mode, Snapshot, Switch, UseItem
from .scenarios import MAX_MEMBERS

FIRST_SWITCH, FIRST_OTHER = MOST_MOVES, MOST_MOVES + MAX_MEMBERS
HOPELESS_THROW = 0.1  # a chance to catch
MAX_BOOST = 3.5  # times a stat; a game refuses to go much higher


class OtherAction(IntEnum):
    """The numbers of the actions that are neither moves nor switches."""

    HEAL = FIRST_OTHER
    HEAL_RESERVE = FIRST_OTHER + 1
    CURE = FIRST_OTHER + 2
    REVIVE = FIRST_OTHER + 3
    RESTORE_PP = FIRST_OTHER + 4
    BOOST_ATTACK = FIRST_OTHER + 5
    BOOST_DEFENSE = FIRST_OTHER + 6
    BOOST_SPEED = FIRST_OTHER + 7
    BOOST_SPECIAL = FIRST_OTHER + 8
    THROW = FIRST_OTHER + 9
    FLEE = FIRST_OTHER + 10


ACTIONS = FIRST_OTHER + len(OtherAction)
BOOSTED = {
    OtherAction.BOOST_ATTACK: "attack",
    OtherAction.BOOST_DEFENSE: "defense",
    OtherAction.BOOST_SPEED: "speed",
    OtherAction.BOOST_SPECIAL: "special_attack",
}

Choices: TypeAlias = dict[int, BattleAction]


def choices(snapshot: Snapshot, goal: Goal, rules: Rulebook) -> Choices:
    """The legal actions now, by number. Those left out are masked: the game would refuse or waste them."""
    battle = snapshot.battle
    assert battle is not None
    found: Choices = {}
    if (battle.can_fight and battle.can_switch) or snapshot.mode is Mode.REPLACE:
        for place, member in enumerate(snapshot.party):
            if member.hp and place != battle.member:
                found[FIRST_SWITCH + place] = Switch(place)
    if snapshot.mode is Mode.REPLACE:
        return found
    if battle.can_fight:
        found |= {place: Fight(place) for place, _ in usable(battle.mine)} or {0: Fight(0)}
        if snapshot.bag:
            found |= _medicines(snapshot, rules)
    if goal == "catch" and battle.catchable and (balls := carried(snapshot.bag, rules, ItemRole.CAPTURE)):
        found[OtherAction.THROW] = UseItem(ball_for(battle.foe, balls, rules))
    if battle.wild and battle.can_flee:
        found[OtherAction.FLEE] = Flee()
    return found


def ball_for(foe: Creature, balls: list[Item], rules: Rulebook) -> str:
    """The likeliest ball. One that cannot fail is kept for a foe that the others would hardly catch."""
    weakened = replace(foe, hp=max(1, min(foe.hp, foe.max_hp // 3)))
    chances = {ball.name: rules.catch_chance(weakened, ball.name) for ball in balls}
    ordinary = [ball.name for ball in balls if ball.price and chances[ball.name] > HOPELESS_THROW]
    return max(ordinary or chances, key=lambda ball: rules.catch_chance(foe, ball))


def _medicines(snapshot: Snapshot, rules: Rulebook) -> Choices:
    battle, bag, party = snapshot.battle, snapshot.bag, snapshot.party
    assert battle is not None
    mine, found = battle.mine, Choices()
    if potion := potion_for(mine, bag, rules):
        found[OtherAction.HEAL] = UseItem(potion.name, battle.member)
    if mine.status is not Status.NONE and (cure := cure_for(mine, bag, rules)):
        found[OtherAction.CURE] = UseItem(cure.name, battle.member)
    reserves = sorted(set(range(len(party))) - {battle.member}, key=lambda at: (-sum(party[at].stats), at))
    hurt = next((place for place in reserves if 0 < party[place].hp < 0.6 * party[place].max_hp), None)
    if hurt is not None and (potion := potion_for(party[hurt], bag, rules)):
        found[OtherAction.HEAL_RESERVE] = UseItem(potion.name, hurt)
    fallen = next((place for place in reserves if not party[place].hp), None)
    for item in carried(bag, rules, ItemRole.REVIVE, ItemRole.RESTORE_PP, ItemRole.BOOST):
        if item.role is ItemRole.REVIVE and fallen is not None:
            found[OtherAction.REVIVE] = UseItem(item.name, fallen)
        elif item.role is ItemRole.RESTORE_PP and (move := emptiest_attack(mine, rules)) is not None:
            found[OtherAction.RESTORE_PP] = UseItem(item.name, battle.member, move)
        elif item.stat:
            for action, stat in BOOSTED.items():
                room = getattr(mine.stats, stat) < MAX_BOOST * getattr(mine.unboosted or mine.stats, stat)
                if room and stat.startswith(item.stat):
                    found[action] = UseItem(item.name)
    return found
