"""The battle observation: a vector of ratios, probabilities and one-hot roles.

It holds no name, type or raw stat, so that one policy plays any game. In order, it has:

    the scene       the goal, the foe, totals of the party and bag, then a copy of the active member's row
    4 move rows     `_move`: its expected damage, chance to knock out, PP and effect
    6 member rows   `_member`: its health and matchup with the foe, then the forecast if it fights next
    11 other rows   for each `OtherAction`: whether it is legal, how many are carried, and two gains

With `effects`, which the policy uses, more features for the scene and for each row follow: see
`effect_features.py`.
"""

from dataclasses import replace
from math import log2, tanh
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...bridge.creatures import NO_BADGES, Creature, Effect, ItemRole, Rulebook, Status
from ...bridge.mechanics.remedies import carried
from ...bridge.simulation.rollout import Goal
from ...bridge.simulation.stats import MAX_CACHED, BattleStats, shared_pool
from ...bridge.snapshot import Battle, Mode, Snapshot, UseItem
from .actions import Choices, OtherAction
from .damage_cache import DamageCache, MoveDamages, ready_moves
from .effect_features import (
    ITEM_EFFECTS,
    MEMBER_EFFECTS,
    MOVE_EFFECTS,
    SCENE_EFFECTS,
    Pairing,
    item_effects,
    member_effects,
    move_effects,
    scene_effects,
)
from .forecast import Trade, forecast
from .scenarios import GOALS, MAX_MEMBERS, MOST_MOVES

# Without and with the effects. Raise them with any change here or in actions.py: stored files carry them.
OBSERVATION_VERSION, EFFECTS_VERSION = 2, 3

_LISTED = list(Effect)[: list(Effect).index(Effect.OTHER) + 1]
_LIKE = {Effect.ESCALATE: Effect.RAMPAGE, Effect.REST: Effect.RESTORE}
_EFFECTS = {effect: [float(_LIKE.get(effect, effect) is other) for other in _LISTED] for effect in Effect}
_STATUSES = {status: [float(status is other) for other in list(Status)[1:]] for status in Status}
_THREATS = (Effect.SLEEP, Effect.PARALYSE, Effect.TRAP, Effect.SACRIFICE)
_NO_ITEM = [0.0] * ITEM_EFFECTS
LIMIT = 2.0

# The widths of the vector's parts.
MOVE, MEMBER, OTHER = 9 + len(_LISTED), 28, 4
SCENE = 38 + MEMBER
ROWS = {"move": (MOST_MOVES, MOVE), "member": (MAX_MEMBERS, MEMBER), "other": (len(OtherAction), OTHER)}
EFFECT_WIDTHS = {"move": MOVE_EFFECTS, "member": MEMBER_EFFECTS, "other": ITEM_EFFECTS}
SIZE = SCENE + sum(count * width for count, width in ROWS.values())
FULL_SIZE = SIZE + SCENE_EFFECTS + sum(ROWS[kind][0] * width for kind, width in EFFECT_WIDTHS.items())

Observation: TypeAlias = NDArray[np.float32]


def observation_space(effects: bool = False) -> spaces.Space[Any]:
    return spaces.Box(-LIMIT, LIMIT, (FULL_SIZE if effects else SIZE,), np.float32)


class _Matchup(NamedTuple):
    """One party member against the active foe."""

    mine: Creature
    stats: BattleStats
    ready: tuple[bool, ...]
    attack: MoveDamages
    defence: MoveDamages
    turns: float  # to win
    reach: float  # how many such foes it should take down
    later: list[float]  # the same at full health, for each foe still to come
    trades: list[Trade]  # with this foe and each of those


class ObservationEncoder:
    """Encodes snapshots of battles under one rulebook as observations."""

    def __init__(self, rules: Rulebook, effects: bool = False) -> None:
        self._shows_effects = effects
        self._rules, self._pool, self._damages = rules, shared_pool(rules), DamageCache()

    def observe(self, snapshot: Snapshot, goal: Goal, choices: Choices) -> Observation:
        battle = snapshot.battle
        assert battle is not None
        if len(self._pool) > MAX_CACHED:
            self._pool = shared_pool(self._rules)
        pool = self._pool
        foes = [pool.of(battle.foe), *(pool.of(one).sent_out(NO_BADGES) for one in battle.reserves)]
        matchups = self._matchups(snapshot, battle, foes)
        active, most_reach = matchups[battle.member], max(matchup.reach for matchup in matchups)
        outlooks = _outlooks(battle, matchups, switching_costs=snapshot.mode is not Mode.REPLACE)
        best = max(outlooks.values(), default=0.0)
        members = [
            [*_member(matchup, battle.foe, matchup is active, most_reach), tanh(outlook), outlook - best]
            if (outlook := outlooks.get(place)) is not None
            else [0.0] * MEMBER
            for place, matchup in enumerate(matchups)
        ]
        values = [
            *self._scene(snapshot, battle, goal, matchups),
            tanh(best),
            best / 3,
            *members[battle.member],
        ]
        for place in range(MOST_MOVES):
            values += _move(active, battle.foe, place) if place in choices else [0.0] * MOVE
        for row in members:
            values += row
        values += [0.0] * MEMBER * (MAX_MEMBERS - len(members))
        for action in OtherAction:
            if (choice := choices.get(action)) is None:
                values += [0.0] * OTHER
            elif isinstance(choice, UseItem):
                values += (1.0, snapshot.bag[choice.item] / 5, *self._gains(action, choice, battle, matchups))
            else:
                values += (1.0, 0.0, log2(battle.mine.stats.speed / battle.foe.stats.speed), 0.0)
        if self._shows_effects:
            values += self._effects(battle, matchups, foes, choices)
        return np.array(values, np.float32).clip(-LIMIT, LIMIT)

    def _effects(
        self, battle: Battle, matchups: list[_Matchup], foes: list[BattleStats], choices: Choices
    ) -> list[float]:
        active, top = matchups[battle.member], max(one.mine.level for one in matchups)
        pairing = Pairing(self._damages, active.stats, active.ready, foes[0], battle.tactics, foes[1:])
        members = [
            member_effects(one.attack.per_move, one.ready, foes[0], (one.mine.level / top) ** 2)
            for one in matchups
        ]
        values = [*scene_effects(pairing), *members[battle.member]]
        for place in range(MOST_MOVES):
            if place in choices:
                values += move_effects(
                    pairing, place, active.attack.per_move[place], active.mine.moves[place].pp
                )
            else:
                values += [0.0] * MOVE_EFFECTS
        for row in members:
            values += row
        values += [0.0] * MEMBER_EFFECTS * (MAX_MEMBERS - len(members))
        for action in OtherAction:
            use = choices.get(action)
            values += (
                item_effects(pairing, self._rules.items[use.item]) if isinstance(use, UseItem) else _NO_ITEM
            )
        return values

    def _matchups(self, snapshot: Snapshot, battle: Battle, foes: list[BattleStats]) -> list[_Matchup]:
        damages, pool, matchups = self._damages, foes[0].pool, []
        for place, mine in enumerate(snapshot.party):
            if place == battle.member:
                mine, stats = battle.mine, pool.of(battle.mine)
            else:
                stats = pool.of(mine).sent_out(snapshot.badges)
            ready = ready_moves(mine)
            sides = [
                (damages.of_member(stats, foe, ready), damages.of_foe(foe, stats, battle.tactics))
                for foe in foes
            ]
            now, *others = (
                Trade(
                    attack.best.turns(one.hp), max(0.5, defence.usual) / mine.max_hp, stats.speed > foe.speed
                )
                for one, foe, (attack, defence) in zip(
                    (battle.foe, *battle.reserves), foes, sides, strict=True
                )
            )
            reach = now.lasts(mine.hp / mine.max_hp) / now.turns
            later = [trade.lasts(1.0) / trade.turns for trade in others]
            matchups.append(_Matchup(mine, stats, ready, *sides[0], now.turns, reach, later, [now, *others]))
        return matchups

    def _scene(self, snapshot: Snapshot, battle: Battle, goal: Goal, matchups: list[_Matchup]) -> list[float]:
        mine, foe, per_move = battle.mine, battle.foe, matchups[battle.member].defence.per_move
        health = [matchup.mine.hp / matchup.mine.max_hp for matchup in matchups]
        potions = carried(snapshot.bag, self._rules, ItemRole.HEAL)
        effects = [estimate.move.effect for estimate in per_move]
        later = [sum(matchup.later) * share for matchup, share in zip(matchups, health, strict=True)]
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
            _squash(sum(matchup.reach for matchup in matchups)),
            _squash(sum(later) / max(1, len(battle.reserves)) ** 2),
            sum(min(item.amount, mine.max_hp) * snapshot.bag[item.name] for item in potions)
            / mine.max_hp
            / 3,
            *_boosts(mine),
            *_boosts(foe),
            log2(mine.aim / foe.evasion),
            log2(foe.aim / mine.evasion),
            *(effect in effects for effect in _THREATS),
            sum(not estimate.mean for estimate in per_move) / max(1, len(per_move)),
            matchups[battle.member].defence.best.move.special,
        ]

    def _gains(
        self, action: OtherAction, use: UseItem, battle: Battle, matchups: list[_Matchup]
    ) -> tuple[float, float]:
        """Two features of what using an item would gain. Their meaning depends on the action."""
        item, matchup = (
            self._rules.items[use.item],
            matchups[battle.member if use.member is None else use.member],
        )
        mine, ours, theirs = matchup.mine, matchup.attack.best.move.special, matchup.defence.best.move.special
        mended = min(item.amount, mine.max_hp - mine.hp)
        match action:
            case OtherAction.HEAL | OtherAction.CURE:
                return mended / mine.max_hp, _squash(mended / max(1.0, matchup.defence.usual))
            case OtherAction.HEAL_RESERVE:
                return mended / mine.max_hp, _squash(matchup.reach + sum(matchup.later))
            case OtherAction.REVIVE:
                return _squash(matchup.trades[0].lasts(1.0) / matchup.turns), _squash(sum(matchup.later))
            case OtherAction.RESTORE_PP:
                place = use.move or 0
                return not mine.moves[place].pp, (
                    matchup.attack.per_move[place].mean - matchup.attack.best.mean
                ) / battle.foe.hp
            case OtherAction.BOOST_SPEED:
                return mine.stats.speed <= battle.foe.stats.speed < 1.5 * mine.stats.speed, 0.0
            case OtherAction.THROW:
                weakened = replace(battle.foe, hp=1)
                return self._rules.catch_chance(battle.foe, item.name), self._rules.catch_chance(
                    weakened, item.name
                )
            case _:
                return ours, theirs


def _squash(amount: float) -> float:
    """Maps [0, inf) to [0, 2), with 1 staying at 1."""
    return 2 * amount / (1 + amount)


def _outlooks(battle: Battle, matchups: list[_Matchup], switching_costs: bool) -> dict[int, float]:
    """For each member that has not fainted, the battle's `forecast` if it fights next."""
    health = [
        matchup.mine.hp / matchup.mine.max_hp * (matchup.mine.status is not Status.FROZEN)
        for matchup in matchups
    ]
    foes = [foe.hp / foe.max_hp for foe in (battle.foe, *battle.reserves)]
    trades, outlooks = list(zip(*(matchup.trades for matchup in matchups), strict=True)), {}
    for place, matchup in enumerate(matchups):
        if matchup.mine.hp:
            arriving = health.copy()
            arriving[place] -= matchup.trades[0].harm * (switching_costs and place != battle.member)
            outlooks[place] = forecast(arriving, foes, trades, place)
    return outlooks


def _boosts(creature: Creature) -> list[float]:
    """The log2 of the factor by which each of four stats has been raised or lowered."""
    if creature.unboosted is None:
        return [0.0] * 4
    return [
        log2(max(1, now) / max(1, plain))
        for now, plain in zip(creature.stats[:4], creature.unboosted, strict=False)
    ]


def _member(matchup: _Matchup, foe: Creature, active: bool, most_reach: float) -> list[float]:
    mine, _, _, attack, defence, turns, reach, later, trades = matchup
    health, faster = mine.hp / mine.max_hp, trades[0].faster
    arriving = mine.hp - defence.usual * (not active)  # a switch gives the foe a free attack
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


def _move(matchup: _Matchup, foe: Creature, place: int) -> list[float]:
    estimate = matchup.attack.per_move[place]
    return [
        1.0,
        estimate.mean / foe.hp,
        estimate.mean / foe.max_hp,
        estimate.mean / matchup.attack.best.mean if matchup.attack.best.mean else 0.0,
        estimate.knockout_chance(foe.hp),
        1 / estimate.turns(foe.hp),
        estimate.hit_chance,
        estimate.high / foe.hp,
        min(10, matchup.mine.moves[place].pp) / 10,
        *_EFFECTS[estimate.move.effect],
    ]
