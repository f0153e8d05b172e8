"""How one creature fares against another. Damage is worked out once for each pair, not at each turn."""

import math
from dataclasses import replace
from typing import NamedTuple

from ...bridge.creatures import Creature, Damage, Effect, Move, Rulebook

HOPELESS = 40.0  # turns
MOST_KEPT = 2000
_TURNS_PER_USE = {Effect.CHARGE: 2.0, Effect.VANISH: 1.7, Effect.RECHARGE: 1.7}


class Blow(NamedTuple):
    move: Move
    damage: Damage
    mean: float  # for each turn spent on it, misses and critical hits included

    def turns(self, hp: int) -> float:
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
    """One creature's moves against another."""

    blows: tuple[Blow, ...]
    best: Blow  # of those with PP that spare their user; its mean is 0 if there is none
    usual: float  # a turn's damage from a creature that picks at random, mostly
    worst: int
    sleep: float  # the best chance to inflict it
    paralysis: float


_NO_BLOW = Blow(Move("", "", 0, 0.0, 0), Damage(0, 0, 0.0), 0.0)


class Pairings:
    def __init__(self, rules: Rulebook) -> None:
        self._rules = rules
        self._numbers: dict[object, int] = {}
        self._offences: dict[tuple[int, int], MoveDamages] = {}

    def number(self, creature: Creature) -> int:
        """The same for creatures that differ in HP alone."""
        one, ready = (
            creature,
            tuple([(move.name, move.pp > 0 and not move.disabled) for move in creature.moves]),
        )
        key = (
            one.species,
            one.level,
            one.stats,
            one.unboosted,
            one.types,
            one.status,
            one.aim,
            one.evasion,
            ready,
        )
        return self._numbers.setdefault((key, one.max_hp), len(self._numbers))

    def tidy(self) -> None:
        """Earlier numbers mean nothing afterwards."""
        if len(self._offences) > MOST_KEPT:
            self._numbers, self._offences = {}, {}

    def offence(self, attacker: Creature, defender: Creature, numbers: tuple[int, int]) -> MoveDamages:
        if (found := self._offences.get(numbers)) is None:
            found = self._offences[numbers] = self._measure(attacker, defender)
        return found

    def _measure(self, attacker: Creature, defender: Creature) -> MoveDamages:
        if defender.hp != defender.max_hp:  # a few moves go by HP, and what is kept must not
            defender = replace(defender, hp=defender.max_hp)
        blows, best, worst, total, sleep, paralysis = [], _NO_BLOW, 0, 0.0, 0.0, 0.0
        for known in attacker.moves:
            move = self._rules.moves[known.name]
            low, high, hit, critical, critical_high = damage = self._rules.damage(
                attacker, defender, known.name
            )
            mean = high and hit * (low + high) / 2 * (1 - critical + critical * critical_high / high)
            blows.append(blow := Blow(move, damage, mean / _TURNS_PER_USE.get(move.effect, 1.0)))
            if not known.pp or known.disabled:
                continue
            total += blow.mean
            if hit > 0.35:
                worst = max(worst, critical_high if critical > 0.3 else high)
            if move.effect is Effect.SLEEP:
                sleep = max(sleep, hit)
            elif move.effect is Effect.PARALYSE:
                paralysis = max(paralysis, hit)
            elif blow.mean > best.mean and move.effect is not Effect.SACRIFICE:
                best = blow
        usual = 0.85 * total / max(1, len(blows)) + 0.15 * best.mean
        return MoveDamages(tuple(blows), best, usual, worst, sleep, paralysis)
