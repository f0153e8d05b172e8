"""Each move's damage between two creatures, cached so that it is not worked out again at every turn."""

import math
from dataclasses import replace
from typing import NamedTuple

from ...bridge.creatures import Creature, Damage, Effect, Move, Rulebook

HOPELESS = 40.0  # turns
MAX_ENTRIES = 2000
_TURNS_PER_USE = {Effect.CHARGE: 2.0, Effect.VANISH: 1.7, Effect.RECHARGE: 1.7}


class MoveDamage(NamedTuple):
    """One move's damage against one defender."""

    move: Move
    damage: Damage
    mean: float  # for each turn spent on it, misses and critical hits included

    def turns(self, hp: int) -> float:
        """The expected number of turns to take this much HP, at most `HOPELESS`."""
        low, high, hit_chance, *_ = self.damage
        if not self.mean:
            return HOPELESS
        hits = (math.ceil(hp / max(1, low)) + math.ceil(hp / high)) / 2
        by_rolls = hits * _TURNS_PER_USE.get(self.move.effect, 1.0) / hit_chance
        return min(HOPELESS, by_rolls, hp / self.mean + 1)

    def knockout_chance(self, hp: int) -> float:
        low, high, hit_chance, critical_chance, critical_high = self.damage
        plain = min(1.0, max(0.0, (high - hp + 1) / (high - low + 1)))
        return hit_chance * (plain + (1 - plain) * critical_chance * (critical_high >= hp))


class MoveDamages(NamedTuple):
    """All of one creature's moves against one defender, with summaries."""

    per_move: tuple[MoveDamage, ...]
    best: MoveDamage  # of those with PP that do not faint their user; its mean is 0 if there is none
    usual: float  # a turn's expected damage, if it picks at random 85% of the time and else the best
    worst: int  # the most damage that a turn is likely to do
    sleep: float  # the best chance to inflict it
    paralysis: float


_NO_MOVE = MoveDamage(Move("", "", 0, 0.0, 0), Damage(0, 0, 0.0), 0.0)


class DamageCache:
    """A cache of `MoveDamages` by attacker and defender."""

    def __init__(self, rules: Rulebook) -> None:
        self._rules = rules
        self._keys: dict[object, int] = {}
        self._offences: dict[tuple[int, int], MoveDamages] = {}

    def key_of(self, creature: Creature) -> int:
        """A creature's cache key: a small integer, the same for creatures that differ in HP alone."""
        one = creature
        ready = tuple([(move.name, move.pp > 0 and not move.disabled) for move in one.moves])
        key = (
            one.species,
            one.level,
            one.stats,
            one.unboosted,
            one.types,
            one.status,
            one.aim,
            one.evasion,
            one.volatiles,
            one.held,
            one.badges,
            ready,
        )
        return self._keys.setdefault((key, one.max_hp), len(self._keys))

    def trim(self) -> None:
        """Empties the cache if it is too large. Earlier keys are then invalid."""
        if len(self._offences) > MAX_ENTRIES:
            self._keys, self._offences = {}, {}

    def offence(self, attacker: Creature, defender: Creature, keys: tuple[int, int]) -> MoveDamages:
        """The attacker's moves against the defender. `keys` are theirs, from `key_of`."""
        if (found := self._offences.get(keys)) is None:
            found = self._offences[keys] = self._measure(attacker, defender)
        return found

    def _measure(self, attacker: Creature, defender: Creature) -> MoveDamages:
        if defender.hp != defender.max_hp:  # a few moves depend on HP, and a cached result must not
            defender = replace(defender, hp=defender.max_hp)
        per_move, best, worst, total, sleep, paralysis = [], _NO_MOVE, 0, 0.0, 0.0, 0.0
        for known in attacker.moves:
            move = self._rules.moves[known.name]
            low, high, hit, critical, critical_high = damage = self._rules.damage(
                attacker, defender, known.name
            )
            mean = high and hit * (low + high) / 2 * (1 - critical + critical * critical_high / high)
            per_move.append(estimate := MoveDamage(move, damage, mean / _TURNS_PER_USE.get(move.effect, 1.0)))
            if not known.pp or known.disabled:
                continue
            total += estimate.mean
            if hit > 0.35:
                worst = max(worst, critical_high if critical > 0.3 else high)
            if move.effect is Effect.SLEEP:
                sleep = max(sleep, hit)
            elif move.effect is Effect.PARALYSE:
                paralysis = max(paralysis, hit)
            elif estimate.mean > best.mean and move.effect is not Effect.SACRIFICE:
                best = estimate
        usual = 0.85 * total / max(1, len(per_move)) + 0.15 * best.mean
        return MoveDamages(tuple(per_move), best, usual, worst, sleep, paralysis)
