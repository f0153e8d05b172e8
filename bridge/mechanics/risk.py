"""The probability that a creature faints, over all damage rolls, misses and critical hits."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..creatures import Creature, Effect, Rulebook, Status, Volatile, mechanics_of
from ..geography import Area
from .matchups import turns_to_win, usable

# The chance of each amount of damage that is survived. What is missing from 1 is the chance to faint.
DamageDistribution: TypeAlias = NDArray[np.float64]

LONGEST_DUEL = 20  # turns; one that is not won by then counts as lost
NEGLIGIBLE = 1e-5
HELD_TURNS, SLEEPING_TURNS = 3, 3
PARALYSED_SHARE = 0.75  # of its turns, on which it acts
SLOW_ESCAPE = 0.5  # the chance to get away from a faster foe
_TWO_TURNS = (Effect.CHARGE, Effect.RECHARGE)


def _unharmed(hp: int) -> DamageDistribution:
    return np.eye(1, hp)[0]


def _then(first: DamageDistribution, second: DamageDistribution) -> DamageDistribution:
    """The distribution of the sum of two independent amounts of damage."""
    return np.convolve(first, second)[: len(first)]


def _blow(
    attacker: Creature, defender: Creature, move: str, rules: Rulebook, times: int = 1
) -> DamageDistribution:
    low, high, hit_chance, critical_chance, critical_high = rules.damage(attacker, defender, move)
    hit_chance *= PARALYSED_SHARE if attacker.status is Status.PARALYSED else 1.0
    spread = _unharmed(defender.hp) * (1 - hit_chance * bool(high))
    for top, share in ((high, 1 - critical_chance), (critical_high, critical_chance)) if high else ():
        least, most = times * (top * low // high), times * top
        spread[least : most + 1] += hit_chance * share / (most - least + 1)
    return spread


def _wasting(creature: Creature, rules: Rulebook) -> int:
    """The HP that poison, a burn, a seed, a hold or a curse will cost in the next turn."""
    mechanics, volatiles = mechanics_of(rules), creature.volatiles
    shares = [mechanics.ailment_share] * (creature.status in (Status.POISONED, Status.BURNED))
    if volatiles:
        if Volatile.BADLY_POISONED in volatiles:
            shares = [1 / 16] * (creature.counters.toxic + 1)
        costs = {Volatile.SEEDED: mechanics.seed_share, Volatile.BOUND: 1 / 16, Volatile.CURSED: 1 / 4}
        shares += [share for volatile, share in costs.items() if volatile in volatiles]
    return sum(max(1, int(share * creature.max_hp)) for share in shares)


def _rolled(foe: Creature, effect: Effect) -> int:
    """The factor for an escalating move: that of its next hit, or before it has begun that of its second."""
    if effect is not Effect.ESCALATE:
        return 1
    return 1 << max(1, foe.counters.streak if foe.counters.ongoing else 0) + (
        Volatile.CURLED in foe.volatiles
    )


def max_turn_damage(foe: Creature, mine: Creature, rules: Rulebook) -> int:
    """The most HP that one turn can cost, however unlikely."""
    hardest = 0
    for move in foe.moves:
        if (blow := rules.damage(foe, mine, move.name)).hit_chance:
            times = _rolled(foe, rules.moves[move.name].effect)
            hardest = max(hardest, times * blow.high, times * blow.critical_high)
    return hardest + _wasting(mine, rules)


def _foe_turns(
    foe: Creature, mine: Creature, rules: Rulebook
) -> tuple[DamageDistribution, DamageDistribution]:
    """The damage in a whole turn, and in the foe's last. It picks its best move half of the time."""
    outpaced, calm = mine.stats.speed > foe.stats.speed, _unharmed(mine.hp)
    turns = []
    for move in foe.moves:
        effect = rules.moves[move.name].effect
        blow = _blow(
            foe, mine, move.name, rules, HELD_TURNS if effect is Effect.TRAP else _rolled(foe, effect)
        )
        turns.append((blow, calm if outpaced and effect is not Effect.FIRST else blow))
    turns = turns or [(calm, calm)]
    left = np.arange(mine.hp, 0, -1)
    worst = min(turns, key=lambda turn: turn[0] @ left)
    whole, last = (np.mean(turns, axis=0) + worst) / 2
    return _then(whole, np.eye(1, mine.hp, _wasting(mine, rules))[0]), last


def _after_duel(
    harm: DamageDistribution, mine: Creature, foe: Creature, rules: Rulebook, move: str | None, idle: int
) -> DamageDistribution:
    moves = [move] if move else [name for _, name in usable(mine)]
    move = min(moves, key=lambda name: turns_to_win(mine, foe, name, rules), default=None)
    effect = move and rules.moves[move].effect
    if move is None or effect is Effect.SACRIFICE or mine.status is Status.FROZEN:
        return harm * 0
    whole, last = _foe_turns(foe, mine, rules)
    if effect is Effect.FIRST and mine.stats.speed > foe.stats.speed:
        last = _unharmed(mine.hp)
    for _ in range(idle + SLEEPING_TURNS * (mine.status is Status.ASLEEP) + (effect is Effect.CHARGE)):
        harm = _then(harm, whole)
    if effect in _TWO_TURNS:
        whole = _then(whole, whole)
    blow, dealt, won = _blow(mine, foe, move, rules), _unharmed(foe.hp), harm * 0
    for _ in range(LONGEST_DUEL):
        standing, dealt = dealt.sum(), _then(dealt, blow)
        won += (standing - dealt.sum()) * harm
        if dealt.sum() < NEGLIGIBLE:
            break
        harm = _then(harm, whole)
    return _then(won, last)


def faint_probability(
    mine: Creature, foes: Iterable[Creature], rules: Rulebook, move: str | None = None, idle: int = 0
) -> float:
    """The probability of fainting against these foes, one after another, without items.

    The creature uses `move`, or its best, after `idle` turns of not acting.
    """
    if not mine.hp:
        return 1.0
    harm = _unharmed(mine.hp)
    for foe in foes:
        harm, idle = _after_duel(harm, mine, foe, rules, move, idle), 0
    return max(0.0, 1 - float(harm.sum()))


def fleeing_faint_probability(mine: Creature, foe: Creature, rules: Rulebook) -> float:
    """The probability of fainting while trying to run until that works."""
    if mine.stats.speed >= foe.stats.speed:
        return 0.0
    turn, harm, away = _foe_turns(foe, mine, rules)[0], _unharmed(mine.hp), 0.0
    for _ in range(LONGEST_DUEL):
        away += SLOW_ESCAPE * float(harm.sum())
        harm = (1 - SLOW_ESCAPE) * _then(harm, turn)
    return max(0.0, 1 - away)


def wild_faint_probability(mine: Creature, area: Area, rules: Rulebook) -> float:
    """The probability of fainting in one fight with a wild creature of this area."""
    return sum(
        one.chance * faint_probability(mine, [rules.typical(one.species, one.level)], rules)
        for one in area.wild
    )
