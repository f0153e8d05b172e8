"""Summaries of one creature's moves against another, cached so that they are not redone at every turn."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from ...bridge.creatures import Creature, Effect, Move
from ...bridge.opponents import Tactics
from ...bridge.simulation.foe import move_chances
from ...bridge.simulation.stats import Attack, BattleStats

HOPELESS = 40.0  # turns
MAX_ENTRIES = 2000
_TURNS_PER_USE = {Effect.CHARGE: 2.0, Effect.VANISH: 1.7, Effect.RECHARGE: 1.7}


class MoveDamage(NamedTuple):
    """One move's damage against one defender, with all of its hits."""

    move: Move
    low: int = 0
    high: int = 0
    critical_high: int = 0
    hit_chance: float = 0.0
    critical_chance: float = 0.0
    mean: float = 0.0  # for each turn spent on it, misses and critical hits included

    @classmethod
    def of(cls, attack: Attack) -> "MoveDamage":
        move, most = attack.move, max(attack.move.hits)
        amounts = attack.low * min(move.hits), attack.high * most, attack.critical_high * most
        mean = attack.mean / _TURNS_PER_USE.get(move.effect, 1.0)
        return cls(move, *amounts, attack.hit_chance, attack.critical_chance, mean)

    def turns(self, hp: int) -> float:
        """The expected number of turns to take this much HP, at most `HOPELESS`."""
        if not self.mean:
            return HOPELESS
        hits = (math.ceil(hp / max(1, self.low)) + math.ceil(hp / max(1, self.high))) / 2
        by_rolls = hits * _TURNS_PER_USE.get(self.move.effect, 1.0) / self.hit_chance
        return min(HOPELESS, by_rolls, hp / self.mean + 1)

    def knockout_chance(self, hp: int) -> float:
        plain = min(1.0, max(0.0, (self.high - hp + 1) / (self.high - self.low + 1)))
        return self.hit_chance * (plain + (1 - plain) * self.critical_chance * (self.critical_high >= hp))


class MoveDamages(NamedTuple):
    """All of one creature's moves against one defender, with summaries."""

    per_move: tuple[MoveDamage, ...]
    best: MoveDamage  # of those with PP that do not faint their user; its mean is 0 if there is none
    usual: float  # a turn's expected damage, as the foe picks its moves
    worst: int  # the most damage that a turn is likely to do
    sleep: float  # the best chance to inflict it
    paralysis: float


_NO_MOVE = MoveDamage(Move("", "", 0, 0.0, 0))


class DamageCache:
    """A cache of `MoveDamages` by attacker and defender."""

    def __init__(self) -> None:
        self._known: dict[Hashable, MoveDamages] = {}

    def of_member(self, mine: BattleStats, foe: BattleStats, ready: tuple[bool, ...]) -> MoveDamages:
        """`ready` is from `ready_moves`."""
        if (found := self._known.get(key := (mine, foe, ready))) is None:
            found = self._keep(key, _summary(mine.against(foe).attacks, ready))
        return found

    def of_foe(self, foe: BattleStats, mine: BattleStats, tactics: Tactics) -> MoveDamages:
        if (found := self._known.get(key := (foe, mine, None, tactics.habits))) is None:
            found = self._keep(key, _summary(foe.against(mine).attacks, move_chances(tactics, foe, mine)))
        return found

    def _keep(self, key: Hashable, damages: MoveDamages) -> MoveDamages:
        if len(self._known) >= MAX_ENTRIES:
            self._known.clear()
        self._known[key] = damages
        return damages


def ready_moves(creature: Creature) -> tuple[bool, ...]:
    return tuple([known.pp > 0 and not known.disabled for known in creature.moves])


def _summary(attacks: tuple[Attack, ...], chances: tuple[float, ...]) -> MoveDamages:
    per_move = tuple(map(MoveDamage.of, attacks))
    best, worst, usual, sleep, paralysis = _NO_MOVE, 0, 0.0, 0.0, 0.0
    for one, chance in zip(per_move, chances, strict=True):
        if not chance:
            continue
        usual += chance * one.mean
        if one.hit_chance > 0.35:
            worst = max(worst, one.critical_high if one.critical_chance > 0.3 else one.high)
        if one.move.effect is Effect.SLEEP:
            sleep = max(sleep, one.hit_chance)
        elif one.move.effect is Effect.PARALYSE:
            paralysis = max(paralysis, one.hit_chance)
        elif one.mean > best.mean and one.move.effect is not Effect.SACRIFICE:
            best = one
    return MoveDamages(per_move, best, usual, worst, sleep, paralysis)
