"""A creature's stats in battle, interned, so that damage is worked out once for each pair of them."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from ..creatures import (
    NO_STAGES,
    STAGED,
    Badges,
    Creature,
    Effect,
    KnownMove,
    Move,
    Rulebook,
    Stats,
    Status,
    Volatile,
    mechanics_of,
)

MAX_STAGE, MAX_STAT = 6, 999
MAX_CACHED = 4000  # BattleStats in one pool
_STAGE_PERCENTS = (25, 28, 33, 40, 50, 66, 100, 150, 200, 250, 300, 350, 400)
_HINDERING = frozenset({Status.ASLEEP, Status.FROZEN, Status.PARALYSED, Volatile.CONFUSED})
_WASTING = frozenset({Status.POISONED, Status.BURNED, Volatile.SEEDED, Volatile.BOUND, Volatile.SANDSTORM})
_PLAIN_EFFECTS = (Effect.NONE, Effect.FIRST)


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
    )

    def __init__(self, rules: Rulebook, attacker: Creature, defender: Creature, move: Move) -> None:
        low, high, self.hit_chance, self.critical_chance, critical_high, *_ = rules.damage(
            attacker, defender, move.name
        )
        self.move, most = move, max(move.hits)
        self.low, self.high, self.critical_high = low // min(move.hits), high // most, critical_high // most
        self.critical_low = high and self.critical_high * self.low // self.high
        # Most turns are of this kind, and take a short path.
        self.plain = bool(
            high
            and move.effect in _PLAIN_EFFECTS
            and most == 1
            and not (move.depends_on_hp or move.volatile or move.shifts)
            and move.inflicts is Status.NONE
        )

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
        "_changes", "creature", "hindered", "matchups", "moves", "pool", "priorities", "speed", "status",
        "volatiles", "wasting",
    )  # fmt: skip

    def __init__(self, pool: "StatsPool", creature: Creature) -> None:
        self.pool, self.creature = pool, creature
        self.speed, self.status, self.volatiles = creature.stats.speed, creature.status, creature.volatiles
        self.moves = tuple(pool.rules.moves[known.name] for known in creature.moves)
        self.priorities = tuple(move.priority or int(move.effect is Effect.FIRST) for move in self.moves)
        conditions = {creature.status, *creature.volatiles}
        self.hindered, self.wasting = bool(conditions & _HINDERING), bool(conditions & _WASTING)
        self.matchups: dict[BattleStats, Matchup] = {}
        self._changes: dict[Hashable, BattleStats] = {}

    def against(self, defender: "BattleStats") -> Matchup:
        if (found := self.matchups.get(defender)) is None:
            rules, mine, theirs = self.pool.rules, self.creature, defender.creature
            found = Matchup(tuple([Attack(rules, mine, theirs, move) for move in self.moves]))
            self.matchups[defender] = found
        return found

    def with_status(self, status: Status) -> "BattleStats":
        return self._changed(_with_status, status)

    def with_volatiles(self, volatiles: frozenset[Volatile]) -> "BattleStats":
        return self._changed(_with_volatiles, volatiles)

    def shifted(self, stat: str, stages: int) -> "BattleStats":
        """With a stage changed. `stat` is as in a `Shift`."""
        return self._changed(_shifted, stat, stages)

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
        key = replace(creature, hp=creature.max_hp, moves=moves, experience=0, mark=0)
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


def _stat(creature: Creature, name: str) -> int:
    """A stat as the games work it out afresh: from its stage, then the badges, then the status."""
    place = STAGED.index(name)
    value = (creature.unboosted or creature.stats)[place] * _STAGE_PERCENTS[creature.stages[place] + 6] // 100
    value += value // 8 * (name in creature.badges.stats)
    if (creature.status, name) == (Status.PARALYSED, "speed"):
        value //= 4
    elif (creature.status, name) == (Status.BURNED, "attack"):
        value //= 2
    return max(1, min(MAX_STAT, value))


def _recalculated(before: Creature, names: tuple[str, ...], **changes: Any) -> Creature:
    after = replace(before, **changes)
    plain, stats = (
        before.unboosted or before.stats,
        before.stats._replace(**{n: _stat(after, n) for n in names}),
    )
    return replace(after, stats=stats, unboosted=None if stats == plain else plain)


def _with_status(before: BattleStats, status: Status) -> Creature:
    either = (before.status, status)
    names = ("speed",) * (Status.PARALYSED in either) + ("attack",) * (Status.BURNED in either)
    volatiles = before.volatiles - {Volatile.BADLY_POISONED}
    return _recalculated(before.creature, names, status=status, volatiles=volatiles)


def _with_volatiles(before: BattleStats, volatiles: frozenset[Volatile]) -> Creature:
    return replace(before.creature, volatiles=volatiles)


def _shifted(before: BattleStats, stat: str, stages: int) -> Creature:
    names = ("special_attack", "special_defense") if stat == "special" else (stat,)
    after = tuple(
        max(-MAX_STAGE, min(MAX_STAGE, stage + stages * (name in names)))
        for name, stage in zip(STAGED, before.creature.stages, strict=True)
    )
    if stat in ("aim", "evasion"):
        factor = before.pool.mechanics.aim_factors[after[STAGED.index(stat)] + MAX_STAGE]
        return replace(before.creature, stages=after, **{stat: factor})
    return _recalculated(before.creature, names, stages=after)


def _sent_out(before: BattleStats, badges: Badges) -> Creature:
    fresh = {"stages": NO_STAGES, "volatiles": frozenset(), "aim": 1.0, "evasion": 1.0, "badges": badges}
    return _recalculated(before.creature, Stats._fields, **fresh)
