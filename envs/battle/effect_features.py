"""The observation's features for what moves and items do beside damage."""

from math import log2
from typing import NamedTuple

from ...bridge.creatures import Effect, Item, Shift, Status, Volatile
from ...bridge.opponents import Tactics
from ...bridge.simulation.effects import INFLICTS
from ...bridge.simulation.stats import SCREENS, BattleStats
from .damage_cache import DamageCache, MoveDamage

MOVE_EFFECTS, MEMBER_EFFECTS, ITEM_EFFECTS = 18, 9, 4  # the widths of the rows
SCENE_EFFECTS = 11 + MEMBER_EFFECTS
_SHOWN = (Volatile.CONFUSED, Volatile.SEEDED, Volatile.BADLY_POISONED, Volatile.BOUND)
_AILMENTS = ((Status.ASLEEP, Status.FROZEN), (Status.PARALYSED,), (Status.POISONED,), (Status.BURNED,))
_PRICE_SCALE = 3000


class Pairing(NamedTuple):
    """The active member against the active foe."""

    damages: DamageCache
    mine: BattleStats
    ready: tuple[bool, ...]
    foe: BattleStats
    tactics: Tactics
    reserves: list[BattleStats]  # the foe's

    def changes(self, mine: BattleStats, foe: BattleStats) -> tuple[float, float, float]:
        """If the two became these: log2 of the factors on damage taken and dealt, and the gain in order."""
        if mine is self.mine and foe is self.foe:
            return 0.0, 0.0, 0.0
        (harm, dealt), (new_harm, new_dealt) = self._exchange(self.mine, self.foe), self._exchange(mine, foe)
        order = (mine.speed > foe.speed) - (self.mine.speed > self.foe.speed)
        order += sum(self.mine.speed <= one.speed < mine.speed for one in self.reserves) / 2
        return 2 * log2(new_harm / harm), 2 * log2(new_dealt / dealt), order

    def _exchange(self, mine: BattleStats, foe: BattleStats) -> tuple[float, float]:
        harm = self.damages.of_foe(foe, mine, self.tactics).usual
        return harm + 0.5, self.damages.of_member(mine, foe, self.ready).best.mean + 0.5


def scene_effects(pairing: Pairing) -> list[float]:
    values: list[float] = []
    for volatiles in (pairing.mine.volatiles, pairing.foe.volatiles):
        values += (*(one in volatiles for one in _SHOWN), not SCREENS.isdisjoint(volatiles))
    return [*values, len(pairing.tactics.items) / 2]


def member_effects(
    moves: tuple[MoveDamage, ...], ready: tuple[bool, ...], foe: BattleStats, worth: float
) -> list[float]:
    """The member's worth to the party, then its best chance to do each of eight things to this foe."""
    best = [0.0] * (MEMBER_EFFECTS - 1)
    for one, usable in zip(moves, ready, strict=True):
        move = one.move
        if not usable or move.effect is Effect.NONE:
            continue
        drops = [shift.stat for shift in move.shifts if not shift.own]
        fresh = move.volatile not in foe.volatiles
        does = (
            move.effect is Effect.TRAP,
            move.effect is Effect.SACRIFICE and min(1.0, one.high / foe.creature.max_hp),
            move.effect is Effect.POISON or (move.volatile is Volatile.SEEDED and fresh),
            move.volatile is Volatile.CONFUSED and fresh,
            "aim" in drops,
            "attack" in drops,
            "defense" in drops,
            len(drops) < len(move.shifts),
        )
        best = [max(was, one.hit_chance * now) for was, now in zip(best, does, strict=True)]
    return [worth, *best]


def move_effects(pairing: Pairing, place: int, estimate: MoveDamage, pp: int) -> list[float]:
    """The chance of each condition, what the move would change, and what its PP is worth."""
    move, mine, foe = estimate.move, pairing.mine, pairing.foe
    chance = estimate.hit_chance * (move.chance if move.power else 1.0)
    status = INFLICTS.get(move.effect, move.inflicts) if foe.status is Status.NONE else Status.NONE
    volatile = None if move.volatile in foe.volatiles else move.volatile
    if chance > 0.5:  # a rare side effect is not worth working out
        mine, foe = _shifted(mine, foe, move.shifts)
        if status is Status.PARALYSED:
            foe = foe.with_status(status)
        if move.volatile in SCREENS and move.volatile is not None:
            mine = mine.with_volatiles(mine.volatiles | {move.volatile})
    return [
        pairing.mine.priorities[place],
        *(chance * (status in group) for group in _AILMENTS),
        *(chance * (volatile is one) for one in _SHOWN),
        chance * (volatile is Volatile.FLINCHED and pairing.mine.speed > pairing.foe.speed),
        move.effect is Effect.ESCALATE,
        move.effect is Effect.REST,
        mine is not pairing.mine,
        *pairing.changes(mine, foe),
        4 / (move.pp + pp),
        estimate.low / pairing.foe.creature.max_hp,
    ]


def item_effects(pairing: Pairing, item: Item) -> list[float]:
    """The item's price, and what it would change if the active member took it."""
    mine = pairing.mine
    if item.stat:
        mine = mine.shifted(item.stat, 1)
    elif mine.status in item.cures:
        mine = mine.with_status(Status.NONE)
    return [item.price / _PRICE_SCALE, *pairing.changes(mine, pairing.foe)]


def _shifted(
    mine: BattleStats, foe: BattleStats, shifts: tuple[Shift, ...]
) -> tuple[BattleStats, BattleStats]:
    for stat, stages, own in shifts:
        mine, foe = (mine.shifted(stat, stages), foe) if own else (mine, foe.shifted(stat, stages))
    return mine, foe
