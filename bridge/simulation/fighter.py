"""A creature's mutable state in the simulator."""

from dataclasses import replace

from ..creatures import NO_COUNTERS, Badges, Counters, Creature, Effect, Move, Status, Volatile
from .stats import BattleStats, StatsPool


class Fighter:
    """A creature during a simulated battle: its `BattleStats`, HP, PP and hidden counters."""

    # Few fighters ever have these, so they are class attributes, which cost a copy nothing.
    seen: Counters = NO_COUNTERS  # when the simulation began
    sleep = confusion = bound = locked_turns = perish = 0  # turns left
    toxic = 0  # turns so far
    ongoing: Move | None = None  # the move that it is locked into
    last_move: Move | None = None  # kept only where a creature reacts to it
    streak = streak_turn = 0  # successes in a row, and its `turns` at the last
    stored = 0  # the damage that a bide has taken, or that a trap repeats
    decoy = 0  # a substitute's HP
    taken = 0  # from an attack in this turn

    def __init__(self, stats: BattleStats, hp: int, pp: list[int], turns: int = 0, stretch: int = 0) -> None:
        self.stats, self.hp, self.max_hp, self.pp = stats, hp, stats.creature.max_hp, pp
        self.turns = turns  # on which it has moved since it came out
        self.locked: int | None = None  # the place of a move that goes on by itself
        self.flinched = False
        self.stretch = stretch  # where in the `Luck` its next turn reads

    @classmethod
    def of(cls, creature: Creature, pool: StatsPool) -> "Fighter":
        """A disabled move counts as having no PP."""
        pp = [known.pp * (not known.disabled) for known in creature.moves]
        fighter = cls(pool.of(creature), creature.hp, pp, creature.turns)
        if creature.counters != NO_COUNTERS:
            fighter.seen = creature.counters
        return fighter

    def fresh_copy(self, stretch: int) -> "Fighter":
        """A copy of what a player can see of it."""
        copy = Fighter(self.stats, self.hp, self.pp.copy(), self.turns, stretch)
        if self.seen is not NO_COUNTERS:
            copy.seen = self.seen
        return copy

    def withdraw(self, badges: Badges) -> None:
        """Clears what does not outlast a switch."""
        self.stats, self.seen = self.stats.sent_out(badges), NO_COUNTERS
        self.confusion = self.bound = self.toxic = self.perish = self.streak = self.turns = 0
        self.locked = self.last_move = None

    def lock(self, place: int, move: Move, turns: int) -> None:
        self.locked, self.ongoing, self.locked_turns = place, move, turns

    def is_doing(self, effect: Effect) -> bool:
        """Whether it is in the middle of a move with this effect."""
        return self.locked is not None and self.ongoing is not None and self.ongoing.effect is effect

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
        ongoing = self.ongoing.name if self.ongoing and self.locked is not None else None
        streak = self.streak if self.streak_turn == self.turns else 0
        last = self.last_move and self.last_move.name
        counters = Counters(ongoing, last, streak, self.stored if ongoing else 0, self.toxic, self.perish)
        status = shown.status if self.hp else Status.NONE
        return replace(shown, hp=self.hp, moves=moves, status=status, turns=self.turns, counters=counters)
