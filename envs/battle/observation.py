"""A battle as a network takes it: shares, chances and roles. It holds no name, type or raw number."""

from dataclasses import replace
from math import log2, tanh
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...bridge.creatures import Creature, Effect, ItemRole, Rulebook, Status
from ...bridge.mechanics.remedies import carried
from ...bridge.snapshot import Battle, Mode, Snapshot, UseItem
from .actions import Choices, Other
from .forecast import Trade, forecast
from .pairings import MoveDamages, Pairings
from .scenarios import GOALS, MOST_MEMBERS, MOST_MOVES, Goal

OBSERVATION_VERSION = 2  # raise it with any change here or in actions.py: policy files carry it

_EFFECTS = {effect: [float(effect is other) for other in Effect] for effect in Effect}
_STATUSES = {status: [float(status is other) for other in list(Status)[1:]] for status in Status}
_THREATS = (Effect.SLEEP, Effect.PARALYSE, Effect.TRAP, Effect.SACRIFICE)
LIMIT = 2.0

# The vector is the scene, and then a row for each action in order.
MOVE, MEMBER, OTHER = 9 + len(Effect), 28, 4
SCENE = 38 + MEMBER
ROWS = {"move": (MOST_MOVES, MOVE), "member": (MOST_MEMBERS, MEMBER), "other": (len(Other), OTHER)}
SIZE = SCENE + sum(count * width for count, width in ROWS.values())

Observation: TypeAlias = NDArray[np.float32]


def observation_space() -> spaces.Space[Any]:
    return spaces.Box(-LIMIT, LIMIT, (SIZE,), np.float32)


class _Duel(NamedTuple):
    """A member against the foe that is out."""

    mine: Creature
    attack: MoveDamages
    defence: MoveDamages
    turns: float  # to win
    reach: float  # how many such foes it should take down
    later: list[float]  # the same at full health, for each foe still to come
    trades: list[Trade]  # with this foe and each of those


class Observer:
    def __init__(self, rules: Rulebook) -> None:
        self._rules, self._pairings = rules, Pairings(rules)

    def observe(self, snapshot: Snapshot, goal: Goal, choices: Choices) -> Observation:
        battle = snapshot.battle
        assert battle is not None
        duels = self._duels(snapshot, battle)
        active, most_reach = duels[battle.member], max(duel.reach for duel in duels)
        outlooks = _outlooks(battle, duels, switching_costs=snapshot.mode is not Mode.REPLACE)
        best = max(outlooks.values(), default=0.0)
        members = [
            [*_member(duel, battle.foe, duel is active, most_reach), tanh(outlook), outlook - best]
            if (outlook := outlooks.get(place)) is not None
            else [0.0] * MEMBER
            for place, duel in enumerate(duels)
        ]
        values = [*self._scene(snapshot, battle, goal, duels), tanh(best), best / 3, *members[battle.member]]
        for place in range(MOST_MOVES):
            values += _move(active, battle.foe, place) if place in choices else [0.0] * MOVE
        for row in members:
            values += row
        values += [0.0] * MEMBER * (MOST_MEMBERS - len(members))
        for action in Other:
            if (choice := choices.get(action)) is None:
                values += [0.0] * OTHER
            elif isinstance(choice, UseItem):
                values += (1.0, snapshot.bag[choice.item] / 5, *self._gains(action, choice, battle, duels))
            else:
                values += (1.0, 0.0, log2(battle.mine.stats.speed / battle.foe.stats.speed), 0.0)
        return np.array(values, np.float32).clip(-LIMIT, LIMIT)

    def _duels(self, snapshot: Snapshot, battle: Battle) -> list[_Duel]:
        pairings, foe, duels = self._pairings, battle.foe, []
        pairings.tidy()
        offence, theirs = pairings.offence, pairings.number(foe)
        reserves = [(other, pairings.number(other)) for other in battle.reserves]
        for place, mine in enumerate(snapshot.party):
            mine = battle.mine if place == battle.member else mine
            ours = pairings.number(mine)
            attack, defence = offence(mine, foe, (ours, theirs)), offence(foe, mine, (theirs, ours))
            now = _trade(mine, foe, attack, defence)
            others = [
                _trade(
                    mine, other, offence(mine, other, (ours, number)), offence(other, mine, (number, ours))
                )
                for other, number in reserves
            ]
            reach = now.lasts(mine.hp / mine.max_hp) / now.turns
            later = [trade.lasts(1.0) / trade.turns for trade in others]
            duels.append(_Duel(mine, attack, defence, now.turns, reach, later, [now, *others]))
        return duels

    def _scene(self, snapshot: Snapshot, battle: Battle, goal: Goal, duels: list[_Duel]) -> list[float]:
        mine, foe, blows = battle.mine, battle.foe, duels[battle.member].defence.blows
        health = [duel.mine.hp / duel.mine.max_hp for duel in duels]
        potions = carried(snapshot.bag, self._rules, ItemRole.HEAL)
        effects = [blow.move.effect for blow in blows]
        later = [sum(duel.later) * share for duel, share in zip(duels, health, strict=True)]
        return [
            *(goal == other for other in GOALS),
            battle.wild,
            snapshot.mode is Mode.REPLACE,
            battle.can_fight,
            foe.hp / foe.max_hp,
            *_STATUSES[foe.status],
            len(battle.reserves) / 4,
            sum(map(bool, health)) / 4,
            sum(health) / 4,
            all(health),
            _squash(sum(duel.reach for duel in duels)),
            _squash(sum(later) / max(1, len(battle.reserves)) ** 2),
            sum(min(item.amount, mine.max_hp) * snapshot.bag[item.name] for item in potions)
            / mine.max_hp
            / 3,
            *_boosts(mine),
            *_boosts(foe),
            log2(mine.aim / foe.evasion),
            log2(foe.aim / mine.evasion),
            *(effect in effects for effect in _THREATS),
            sum(not blow.mean for blow in blows) / max(1, len(blows)),
            duels[battle.member].defence.best.move.special,
        ]

    def _gains(self, action: Other, use: UseItem, battle: Battle, duels: list[_Duel]) -> tuple[float, float]:
        """Two measures of what the item would be good for."""
        item, duel = self._rules.items[use.item], duels[battle.member if use.member is None else use.member]
        mine, ours, theirs = duel.mine, duel.attack.best.move.special, duel.defence.best.move.special
        mended = min(item.amount, mine.max_hp - mine.hp)
        match action:
            case Other.HEAL | Other.CURE:
                return mended / mine.max_hp, _squash(mended / max(1.0, duel.defence.usual))
            case Other.HEAL_RESERVE:
                return mended / mine.max_hp, _squash(duel.reach + sum(duel.later))
            case Other.REVIVE:
                return _squash(duel.trades[0].lasts(1.0) / duel.turns), _squash(sum(duel.later))
            case Other.RESTORE_PP:
                place = use.move or 0
                return not mine.moves[place].pp, (
                    duel.attack.blows[place].mean - duel.attack.best.mean
                ) / battle.foe.hp
            case Other.BOOST_SPEED:
                return mine.stats.speed <= battle.foe.stats.speed < 1.5 * mine.stats.speed, 0.0
            case Other.THROW:
                weakened = replace(battle.foe, hp=1)
                return self._rules.catch_chance(battle.foe, item.name), self._rules.catch_chance(
                    weakened, item.name
                )
            case _:
                return ours, theirs


def _squash(amount: float) -> float:
    """From 0 to 2, with 1 left where it is."""
    return 2 * amount / (1 + amount)


def _trade(mine: Creature, foe: Creature, attack: MoveDamages, defence: MoveDamages) -> Trade:
    harm = max(0.5, defence.usual) / mine.max_hp
    return Trade(attack.best.turns(foe.hp), harm, mine.stats.speed > foe.stats.speed)


def _outlooks(battle: Battle, duels: list[_Duel], switching_costs: bool) -> dict[int, float]:
    """For each member that stands, how the battle should end if it fights next."""
    health = [duel.mine.hp / duel.mine.max_hp * (duel.mine.status is not Status.FROZEN) for duel in duels]
    foes = [foe.hp / foe.max_hp for foe in (battle.foe, *battle.reserves)]
    trades, outlooks = list(zip(*(duel.trades for duel in duels), strict=True)), {}
    for place, duel in enumerate(duels):
        if duel.mine.hp:
            arriving = health.copy()
            arriving[place] -= duel.trades[0].harm * (switching_costs and place != battle.member)
            outlooks[place] = forecast(arriving, foes, trades, place)
    return outlooks


def _boosts(creature: Creature) -> list[float]:
    if creature.unboosted is None:
        return [0.0] * 4
    return [
        log2(max(1, now) / max(1, plain))
        for now, plain in zip(creature.stats[:4], creature.unboosted, strict=False)
    ]


def _member(duel: _Duel, foe: Creature, active: bool, most_reach: float) -> list[float]:
    mine, attack, defence, turns, reach, later, trades = duel
    health, faster = mine.hp / mine.max_hp, mine.stats.speed > foe.stats.speed
    arriving = mine.hp - defence.usual * (not active)  # a switch costs a blow
    return [
        1.0,
        active,
        health,
        *_STATUSES[mine.status],
        log2(mine.level / foe.level),
        faster,
        attack.best.mean / foe.max_hp,
        1 / turns,
        attack.best.knockout_chance(foe.hp),
        defence.usual / mine.hp,
        defence.usual / mine.max_hp,
        defence.worst / mine.hp,
        defence.worst >= mine.hp,
        _squash(reach),
        _squash(trades[0].lasts(arriving / mine.max_hp) / turns),
        reach >= most_reach,
        (turns - faster) * defence.usual / mine.max_hp,
        _squash(health * sum(later) / max(1, len(later))),
        _squash(health * max(later, default=0.0)),
        _squash(health * later[0]) if later else 0.0,
        attack.sleep,
        attack.paralysis,
    ]


def _move(duel: _Duel, foe: Creature, place: int) -> list[float]:
    blow = duel.attack.blows[place]
    return [
        1.0,
        blow.mean / foe.hp,
        blow.mean / foe.max_hp,
        blow.mean / duel.attack.best.mean if duel.attack.best.mean else 0.0,
        blow.knockout_chance(foe.hp),
        1 / blow.turns(foe.hp),
        blow.damage.hit_chance,
        blow.damage.high / foe.hp,
        min(10, duel.mine.moves[place].pp) / 10,
        *_EFFECTS[blow.move.effect],
    ]
