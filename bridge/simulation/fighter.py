"""A creature's mutable state in the simulator."""

from dataclasses import replace

from ..creatures import Badges, Creature, Status, Volatile
from .stats import BattleStats, StatsPool


class Fighter:
    """A creature during a simulated battle: its `BattleStats`, HP, PP and hidden counters."""

    __slots__ = (
        "bound", "confusion", "flinched", "hp", "locked", "locked_turns", "max_hp", "pp", "sleep",
        "stats", "stretch", "toxic",
    )  # fmt: skip

    def __init__(self, stats: BattleStats, hp: int, pp: list[int], stretch: int = 0) -> None:
        self.stats, self.hp, self.max_hp, self.pp = stats, hp, stats.creature.max_hp, pp
        self.sleep = self.confusion = self.bound = 0  # turns left
        self.toxic = 0  # turns so far
        self.locked: int | None = None  # the place of a move that goes on by itself
        self.locked_turns = 0
        self.flinched = False
        self.stretch = stretch  # where in the `Luck` its next turn reads

    @classmethod
    def of(cls, creature: Creature, pool: StatsPool) -> "Fighter":
        """A disabled move counts as having no PP."""
        return cls(
            pool.of(creature), creature.hp, [known.pp * (not known.disabled) for known in creature.moves]
        )

    def fresh_copy(self, stretch: int) -> "Fighter":
        """A copy of what a player can see of it."""
        return Fighter(self.stats, self.hp, self.pp.copy(), stretch)

    def withdraw(self, badges: Badges) -> None:
        """Clears what does not outlast a switch."""
        self.stats = self.stats.sent_out(badges)
        self.confusion = self.bound = self.toxic = 0
        self.locked = None

    def heal(self, amount: int) -> None:
        self.hp = min(self.max_hp, self.hp + amount)

    def hurt(self, amount: int) -> None:
        self.hp = max(0, self.hp - amount)

    def cure(self) -> None:
        self.stats, self.toxic = self.stats.with_status(Status.NONE), 0

    def gain(self, volatile: Volatile) -> None:
        self.stats = self.stats.with_volatiles(self.stats.volatiles | {volatile})

    def lose(self, volatile: Volatile) -> None:
        self.stats = self.stats.with_volatiles(self.stats.volatiles - {volatile})

    def as_creature(self) -> Creature:
        shown = self.stats.creature
        moves = tuple([known._replace(pp=pp) for known, pp in zip(shown.moves, self.pp, strict=True)])
        return replace(shown, hp=self.hp, moves=moves, status=shown.status if self.hp else Status.NONE)
