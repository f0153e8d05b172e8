"""One member's moves against one foe, ranked for the rollout policy. It is worked out once for each pair."""

from typing import NamedTuple

from ..creatures import STAGED, Effect, Shift, Status, Volatile
from ..opponents import Tactics
from .foe import move_chances
from .stats import MAX_STAGE, Attack, BattleStats

# How much of its mean damage a move is worth for each turn that it takes.
_WORTH = {
    Effect.CHARGE: 0.5,
    Effect.VANISH: 0.7,
    Effect.RECHARGE: 0.55,
    Effect.RECOIL: 0.85,
    Effect.RAMPAGE: 0.9,
    Effect.DRAIN: 1.2,
    Effect.TRAP: 2.5,
    Effect.ESCALATE: 2.2,
    Effect.SACRIFICE: 0.0,
}
_WORTH_IF_FASTER = _WORTH | {Effect.TRAP: 4.0}  # the foe may never get to move
_FINISHING = (Effect.NONE, Effect.FIRST, Effect.DRAIN, Effect.RECHARGE, Effect.TRAP)


class MoveRanking(NamedTuple):
    """What the rollout policy needs to know of one member against one foe."""

    ranked: tuple[tuple[int, float], ...]  # each move's place and its worth in damage, the best first
    finishers: tuple[tuple[int, int, bool], ...]  # place, least damage, whether it strikes before the foe
    # Moves without damage: place, the turns of attacking from which it pays, whether it outlasts this foe.
    setups: tuple[tuple[int, float, bool], ...]
    sacrifice: tuple[int, float] | None  # the place and mean damage of a move that makes its user faint
    worst: int  # the foe's hardest likely hit
    usual: float  # and its mean damage in a turn
    faster: bool


def ranking(mine: BattleStats, foe: BattleStats, tactics: Tactics) -> MoveRanking:
    matchup = mine.matchups.get(foe) or mine.against(foe)
    if matchup.rollout_tactics != tactics.habits:
        matchup.rollout_policy, matchup.rollout_tactics = _rank(mine, foe, tactics), tactics.habits
    return matchup.rollout_policy


def _rank(mine: BattleStats, foe: BattleStats, tactics: Tactics) -> MoveRanking:
    attacks, faster = list(enumerate(mine.against(foe).attacks)), mine.speed > foe.speed
    threats = list(zip(foe.against(mine).attacks, move_chances(tactics, foe, mine), strict=True))
    usual = sum([one.mean * share for one, share in threats])
    special = sum([one.mean * share for one, share in threats if one.move.special]) / (usual or 1)
    hits = [
        (one.critical_high if one.critical_chance > 0.3 else one.high) * one.move.hits[0]
        for one, share in threats
        if share and one.hit_chance > 0.35
    ]
    worths = _WORTH_IF_FASTER if faster else _WORTH
    ranked = [(place, one.mean * worths.get(one.move.effect, 1.0)) for place, one in attacks]
    ranked.sort(key=lambda entry: -entry[1])
    sure = [
        (place, one, faster or mine.priorities[place] > 0)
        for place, one in attacks
        if one.low and one.hit_chance > 0.8 and one.move.effect in _FINISHING and not one.move.depends_on_hp
    ]
    sure.sort(key=lambda entry: (not entry[2], -round(entry[1].hit_chance, 1), -entry[1].move.pp))
    setups = [
        (place, turns, bool(one.move.shifts) and one.move.shifts[0].own)
        for place, one in attacks
        if not one.move.power and one.hit_chance and not one.move.rare
        if (turns := _payback(one, mine, foe, ranked[0], special))
    ]
    blasts = [(place, one.mean) for place, one in attacks if one.move.effect is Effect.SACRIFICE]
    return MoveRanking(
        tuple(ranked),
        tuple([(place, one.low * min(one.move.hits), first) for place, one, first in sure]),
        tuple(sorted(setups, key=lambda entry: entry[1])),
        blasts[0] if blasts else None,
        max(hits, default=0),
        usual,
        faster,
    )


def _payback(
    attack: Attack, mine: BattleStats, foe: BattleStats, best: tuple[int, float], special: float
) -> float:
    """The turns of attacking from which a move without damage saves more than its own. 0 if it never does.

    `best` is the place and worth of the best attack, and `special` the share of the foe's damage that is.
    """
    move, chance = attack.move, attack.hit_chance
    if move.effect is Effect.SLEEP:
        return 0.7 * (1 + 1 / chance)
    if move.volatile in foe.volatiles:
        return 0.0
    wasting = foe.creature.max_hp / 16 / (best[1] + 0.1)
    if move.effect is Effect.PARALYSE:
        saving = 0.25 if mine.speed > foe.speed else 0.45
    elif move.effect is Effect.POISON:
        saving = wasting / (1 + wasting)
    elif move.volatile is Volatile.SEEDED:
        saving = 2 * wasting / (1 + 2 * wasting)
    elif foe.status is Status.ASLEEP and not move.shifts:
        return 0.0
    elif move.volatile is Volatile.CONFUSED:
        saving = 0.5
    else:
        saving = (
            _shift_saving(move.shifts[0], mine, foe, mine.moves[best[0]].special, special)
            if move.shifts
            else 0.0
        )
    return saving and 1 + 1 / (chance * saving)


def _shift_saving(
    shift: Shift, mine: BattleStats, foe: BattleStats, mine_special: bool, special: float
) -> float:
    """The share of the fight's damage to the member that a change of stage saves."""
    stat, stages, own = shift
    if own:
        shares = {
            "attack": not mine_special,
            "special_attack": mine_special,
            "defense": 1 - special,
            "evasion": 1,
        }
    else:
        shares = {
            "attack": 1 - special,
            "defense": not mine_special,
            "special_defense": mine_special,
            "aim": 1,
        }
    if stat == "special":
        stat = "special_attack" if own else "special_defense"
    stage = (mine if own else foe).creature.stages[STAGED.index(stat)] * (1 if own else -1)
    steps = abs(stages) * (stage < MAX_STAGE)
    return shares.get(stat, 0) * steps / (2 + max(0, stage) + steps)
