"""Estimates of how a fight will go, shared by the battler and by planners."""

import math
from collections.abc import Iterable

from ..creatures import Creature, Effect, Rulebook

HOPELESS = 50.0  # turns
_TURNS_PER_USE = {Effect.CHARGE: 2.0, Effect.VANISH: 1.7, Effect.RECHARGE: 2.0}
# In turns: what it costs to lose HP or to give up the next choices.
_DRAWBACKS = {Effect.RECOIL: 0.3, Effect.RAMPAGE: 0.4, Effect.ESCALATE: 0.4, Effect.TRAP: 0.3}


def mean_damage(attacker: Creature, defender: Creature, move: str, rules: Rulebook) -> float:
    """The mean damage for each turn spent on the move, misses and critical hits included."""
    low, high, hit_chance, critical_chance, critical_high = rules.damage(attacker, defender, move)
    if not high:
        return 0.0
    plain = (low + high) / 2
    blow = plain * (1 - critical_chance + critical_chance * critical_high / high)
    return blow * hit_chance / _TURNS_PER_USE.get(rules.moves[move].effect, 1.0)


def turns_to_win(attacker: Creature, defender: Creature, move: str, rules: Rulebook) -> float:
    """The expected turns to win with this move alone. HOPELESS if it cannot, or knocks out its user."""
    effect = rules.moves[move].effect
    low, high, hit_chance, critical_chance, critical_high = rules.damage(attacker, defender, move)
    if not high or not hit_chance or effect is Effect.SACRIFICE:
        return HOPELESS

    rolls = low, low + (high - low) * 0.33, low + (high - low) * 0.67, high
    needed = _hits_needed(defender.hp, rolls, 1.0)
    if critical_chance:
        needed += critical_chance * (_hits_needed(defender.hp, rolls, critical_high / high) - needed)
    if effect is Effect.ESCALATE:  # each hit is worth all before it and one more
        needed = math.log2(needed + 1)
    turns = needed * _TURNS_PER_USE.get(effect, 1.0) - (effect is Effect.RECHARGE) * 0.8
    return min(HOPELESS - 1, turns / hit_chance + _DRAWBACKS.get(effect, 0.0))


def _hits_needed(hp: int, rolls: tuple[float, ...], scale: float) -> float:
    hits = 0
    for roll in rolls:
        hits += math.ceil(hp / (blow if (blow := roll * scale) > 0.5 else 0.5))
    return hits / len(rolls)


def usable(creature: Creature) -> list[tuple[int, str]]:
    """The place and name of each move that has PP and is not disabled."""
    return [(place, move.name) for place, move in enumerate(creature.moves) if move.pp and not move.disabled]


def fewest_turns(attacker: Creature, defender: Creature, rules: Rulebook) -> float:
    return min(
        (turns_to_win(attacker, defender, move, rules) for _, move in usable(attacker)), default=HOPELESS
    )


def typical_foe_damage(foe: Creature, mine: Creature, rules: Rulebook) -> float:
    """A turn's damage from a foe that picks its best move half the time, and any the rest."""
    blows = [mean_damage(foe, mine, move.name, rules) for move in foe.moves] or [0.0]
    return (max(blows) + sum(blows) / len(blows)) / 2


def worst_foe_damage(foe: Creature, mine: Creature, rules: Rulebook) -> int:
    """The hardest blow to allow for. Critical hits count if they are the rule, or likely and bearable."""
    worst = 0
    for move in foe.moves:
        _, high, hit_chance, critical_chance, critical_high = rules.damage(foe, mine, move.name)
        expected = critical_chance > 0.3 or (critical_chance > 0.12 and critical_high < 0.6 * mine.max_hp)
        if hit_chance > 0.35:
            worst = max(worst, high, critical_high if expected else 0)
    return worst


def expected_damage(mine: Creature, foes: Iterable[Creature], rules: Rulebook) -> float:
    """The HP that it should cost to beat all of these foes."""
    return sum(damage_over(fewest_turns(mine, foe, rules), mine, foe, rules) for foe in foes)


def damage_over(turns: float, mine: Creature, foe: Creature, rules: Rulebook) -> float:
    """The HP that it should cost to beat the foe in this many turns."""
    return (turns - (mine.stats.speed > foe.stats.speed)) * typical_foe_damage(foe, mine, rules)


def experience(foe: Creature, rules: Rulebook) -> float:
    """A number in proportion to the experience that beating the foe gives."""
    return rules.species[foe.species].base_experience * foe.level
