"""A creature's stats in battle, interned, so that damage is worked out once for each pair of them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from ..creatures import (
    NO_COUNTERS,
    NO_STAGES,
    STAGED,
    Badges,
    Creature,
    Effect,
    HeldEffect,
    KnownMove,
    Move,
    RareEffect,
    Rulebook,
    Stats,
    Status,
    Volatile,
    mechanics_of,
)

MAX_STAGE, MAX_STAT = 6, 999
MAX_CACHED = 4000  # BattleStats in one pool
_STAGE_PERCENTS = (25, 28, 33, 40, 50, 66, 100, 150, 200, 250, 300, 350, 400)
WEATHERS = frozenset({Volatile.RAIN, Volatile.SUN, Volatile.SANDSTORM})
SCREENS = frozenset({Volatile.PHYSICAL_SCREEN, Volatile.SPECIAL_SCREEN, Volatile.SAFEGUARD})
GUARDS = frozenset({Volatile.PROTECTED, Volatile.ENDURING})
HELPFUL = SCREENS | GUARDS | {
    Volatile.FOCUSED, Volatile.MISTED, Volatile.SUBSTITUTE, Volatile.CURLED, Volatile.BONDED
}  # fmt: skip
UNAIMED = HELPFUL | WEATHERS | {Volatile.SPIKES, RareEffect.HAZE, RareEffect.PERISH, RareEffect.ESCAPE}
# Each set keeps its rules off the path of common turns. These may stop a creature from moving,
_HINDERING = frozenset(
    {Status.ASLEEP, Status.FROZEN, Status.PARALYSED, Volatile.CONFUSED, Volatile.INFATUATED}
)
# these cost HP after its move,
_WASTING = frozenset({Status.POISONED, Status.BURNED, Volatile.SEEDED, Volatile.CURSED, Volatile.NIGHTMARE})
# these have to see each attack,
_REACTING = GUARDS | {
    *(Volatile.SUBSTITUTE, Volatile.RAGING, Volatile.BONDED, HeldEffect.ENDURE, HeldEffect.FLINCH),
    *(RareEffect.BIDE, RareEffect.COUNTER, RareEffect.MIRROR),
}
# and these act at the end of a turn.
_LINGERING = GUARDS | {Volatile.BOUND, RareEffect.COUNTER, HeldEffect.EATEN, HeldEffect.REGENERATE}
_ONE_TURN_EFFECTS = {Effect.NONE, Effect.FIRST, Effect.OTHER, Effect.SLEEP, Effect.PARALYSE, Effect.POISON}


def needs_no_aim(move: Move) -> bool:
    """Whether a move without damage works wherever its target is."""
    if move.effect in (Effect.RESTORE, Effect.REST) or move.volatile in UNAIMED or move.rare in UNAIMED:
        return True
    return bool(move.shifts) and all(shift.own for shift in move.shifts)


def scaled(damage: int, share: float) -> int:
    """Rounded down as the games do, but never to nothing."""
    return damage and max(1, int(damage * share + 1e-9))


class Attack:
    """What one move does to one defender. Damage is for a single hit of it."""

    __slots__ = (
        "critical_chance",
        "critical_high",
        "critical_low",
        "high",
        "hit_chance",
        "low",
        "move",
        "plain",
        "simple",
    )

    def __init__(
        self, pool: "StatsPool", attacker: Creature, defender: Creature, move: Move, watched: bool = True
    ) -> None:
        """`watched` says that either creature has something that reacts to attacks."""
        low, high, self.hit_chance, self.critical_chance, critical_high, *_ = pool.rules.damage(
            attacker, defender, move.name
        )
        self.move, most = move, max(move.hits)
        if not move.power and needs_no_aim(move):
            self.hit_chance = 1.0
        self.low, self.high, self.critical_high = low // min(move.hits), high // most, critical_high // most
        lowest = pool.mechanics.lowest_roll or self.low / (self.high or 1)
        self.critical_low = scaled(self.critical_high, lowest)
        # Most turns are of these kinds, and take a short path: at most one hit, and a side effect.
        self.simple = (
            move.effect in _ONE_TURN_EFFECTS
            and most == 1
            and not (watched or move.depends_on_hp or move.rare or move.variants)
            and not (move.volatile is Volatile.RAGING or defender.status is Status.FROZEN)
        )
        side_effect = move.volatile or move.shifts or move.inflicts is not Status.NONE
        self.plain = bool(self.simple and high and not side_effect)

    @property
    def mean(self) -> float:
        """The mean damage of one use, misses and critical hits included."""
        plain, critical = self.low + self.high, self.critical_low + self.critical_high
        hit = (plain + self.critical_chance * (critical - plain)) / 2
        return self.hit_chance * hit * sum(self.move.hits) / len(self.move.hits)


class Matchup:
    """One creature's moves against another. Policies keep what they derive from it in the other slots."""

    __slots__ = ("attacks", "foe_policy", "rollout_policy", "rollout_tactics")

    def __init__(self, attacks: tuple[Attack, ...]) -> None:
        self.attacks = attacks
        self.foe_policy: dict[Hashable, Any] = {}
        self.rollout_policy: Any = None
        self.rollout_tactics: object = None  # the foe's, which `rollout_policy` allows for


class BattleStats:
    """All of a creature's state that damage depends on: everything but its HP, PP and hidden counters.

    It never changes: each method returns another from the same pool.
    """

    __slots__ = (
        "_changes", "creature", "held", "hindered", "lingering", "matchups", "moves", "pool", "priorities",
        "quick", "reacting", "speed", "status", "volatiles", "wasting",
    )  # fmt: skip

    def __init__(self, pool: "StatsPool", creature: Creature) -> None:
        self.pool, self.creature = pool, creature
        self.speed, self.status, self.volatiles = creature.stats.speed, creature.status, creature.volatiles
        self.moves = tuple(pool.rules.moves[known.name] for known in creature.moves)
        self.priorities = tuple(move.priority or int(move.effect is Effect.FIRST) for move in self.moves)
        self.held = held = pool.rules.items[creature.held] if creature.held else None
        self.quick = held.chance if held and held.when_held is HeldEffect.QUICK else 0.0
        conditions = {creature.status, *creature.volatiles, held and held.when_held}
        conditions.update([move.rare for move in self.moves])
        self.reacting, self.lingering = bool(conditions & _REACTING), bool(conditions & _LINGERING)
        self.hindered, self.wasting = bool(conditions & _HINDERING), bool(conditions & _WASTING)
        self.matchups: dict[BattleStats, Matchup] = {}
        self._changes: dict[Hashable, BattleStats] = {}

    def against(self, defender: "BattleStats") -> Matchup:
        if (found := self.matchups.get(defender)) is None:
            mine, theirs, watched = self.creature, defender.creature, self.reacting or defender.reacting
            found = Matchup(tuple([Attack(self.pool, mine, theirs, move, watched) for move in self.moves]))
            self.matchups[defender] = found
        return found

    def with_status(self, status: Status) -> "BattleStats":
        return self._changed(_with_status, status)

    def with_volatiles(self, volatiles: frozenset[Volatile]) -> "BattleStats":
        return self._changed(_with_volatiles, volatiles)

    def shifted(self, stat: str, stages: int) -> "BattleStats":
        """With a stage changed. `stat` is as in a `Shift`."""
        return self._changed(_shifted, stat, stages)

    def penalised(self) -> "BattleStats":
        """With what paralysis or a burn takes from a stat taken once more."""
        return self._changed(_penalised)

    def unboosted(self) -> "BattleStats":
        """With the stats of the party's menu, whatever its stages."""
        return self._changed(_unboosted)

    def without_stages(self) -> "BattleStats":
        return self._changed(_without_stages)

    def without_item(self) -> "BattleStats":
        return self._changed(_without_item)

    def sent_out(self, badges: Badges) -> "BattleStats":
        """As it enters the fight: with no stages or volatiles, and with what badges and its status do."""
        return self._changed(_sent_out, badges)

    def _changed(self, change: Callable[..., Creature], *arguments: Hashable) -> "BattleStats":
        if (found := self._changes.get((change, arguments))) is None:
            found = self._changes[change, arguments] = self.pool.of(change(self, *arguments))
        return found


class StatsPool:
    """The `BattleStats` of one rulebook. It is only a cache: no result depends on what it holds."""

    def __init__(self, rules: Rulebook) -> None:
        self.rules, self.mechanics = rules, mechanics_of(rules)
        self._known: dict[Creature, BattleStats] = {}

    def of(self, creature: Creature) -> BattleStats:
        moves = tuple([KnownMove(name, most, most) for name, _, most, _ in creature.moves])
        key = replace(
            creature, hp=creature.max_hp, moves=moves, experience=0, mark=0, turns=0, counters=NO_COUNTERS
        )
        if (found := self._known.get(key)) is None:
            found = self._known[key] = BattleStats(self, key)
        return found

    def __len__(self) -> int:
        return len(self._known)


_pools: dict[int, StatsPool] = {}


def shared_pool(rules: Rulebook) -> StatsPool:
    """The pool of the rulebook that was last asked for. It is begun afresh once it is large."""
    pool = _pools.get(id(rules))
    if pool is None or len(pool) > MAX_CACHED:
        _pools.clear()
        pool = _pools[id(rules)] = StatsPool(rules)
    return pool


def _staged(creature: Creature, place: int) -> int:
    return (creature.unboosted or creature.stats)[place] * _STAGE_PERCENTS[creature.stages[place] + 6] // 100


def _with_badges(creature: Creature, stats: Iterable[int]) -> list[int]:
    boosted = creature.badges.stats
    return [stat + stat // 8 * (name in boosted) for name, stat in zip(Stats._fields, stats, strict=True)]


def _with_penalty(status: Status, stats: Iterable[int]) -> list[int]:
    attack, defense, speed, *special = stats
    burned, paralysed = status is Status.BURNED, status is Status.PARALYSED
    return [attack // 2 if burned else attack, defense, speed // 4 if paralysed else speed, *special]


def _with_stats(creature: Creature, values: Iterable[int]) -> Creature:
    plain = creature.unboosted or creature.stats
    stats = Stats(*[max(1, min(MAX_STAT, value)) for value in values])
    return replace(creature, stats=stats, unboosted=None if stats == plain else plain)


def _recalculated(creature: Creature) -> Creature:
    """With stats worked out afresh: from the stages, then the badges, then the status."""
    staged = [_staged(creature, place) for place in range(len(Stats._fields))]
    return _with_stats(creature, _with_penalty(creature.status, _with_badges(creature, staged)))


def _with_status(before: BattleStats, status: Status) -> Creature:
    volatiles = before.volatiles - {Volatile.BADLY_POISONED, Volatile.NIGHTMARE}
    after = replace(before.creature, status=status, volatiles=volatiles)
    if before.status in (Status.PARALYSED, Status.BURNED) and not before.pool.mechanics.stats_drift:
        return _recalculated(after)
    return _with_stats(after, _with_penalty(status, after.stats))


def _with_volatiles(before: BattleStats, volatiles: frozenset[Volatile]) -> Creature:
    return replace(before.creature, volatiles=volatiles)


def _shifted(before: BattleStats, stat: str, stages: int) -> Creature:
    names, mechanics = (
        ("special_attack", "special_defense") if stat == "special" else (stat,),
        before.pool.mechanics,
    )
    moved = tuple(
        max(-MAX_STAGE, min(MAX_STAGE, stage + stages * (name in names)))
        for name, stage in zip(STAGED, before.creature.stages, strict=True)
    )
    if moved == before.creature.stages:
        return before.creature
    changes = {}
    if stat in ("aim", "evasion"):
        changes[stat] = mechanics.aim_factors[moved[STAGED.index(stat)] + MAX_STAGE]
    after = replace(before.creature, stages=moved, **changes)
    if not mechanics.stats_drift:
        return after if changes else _recalculated(after)
    stats = [_staged(after, at) if STAGED[at] in names else now for at, now in enumerate(after.stats)]
    return _with_stats(after, _with_badges(after, stats))


def _penalised(before: BattleStats) -> Creature:
    return _with_stats(before.creature, _with_penalty(before.status, before.creature.stats))


def _unboosted(before: BattleStats) -> Creature:
    return _with_stats(before.creature, before.creature.unboosted or before.creature.stats)


def _without_stages(before: BattleStats) -> Creature:
    after = replace(before.creature, stages=NO_STAGES, aim=1.0, evasion=1.0)
    drifts = before.pool.mechanics.stats_drift
    return _with_stats(after, after.unboosted or after.stats) if drifts else _recalculated(after)


def _without_item(before: BattleStats) -> Creature:
    return replace(before.creature, held=None)


def _sent_out(before: BattleStats, badges: Badges) -> Creature:
    fresh = {"stages": NO_STAGES, "volatiles": frozenset(), "aim": 1.0, "evasion": 1.0, "badges": badges}
    return _recalculated(replace(before.creature, **fresh))
