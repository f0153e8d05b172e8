"""What happens between moves in the simulator: lost HP, screens, weather, held items and countdowns."""

from ..creatures import Effect, HeldEffect, RareEffect, Status, Volatile
from .fighter import Fighter
from .luck import Luck
from .stats import GUARDS, SCREENS, WEATHERS, StatsPool, scaled

ESCALATING_TURNS, WEATHER_TURNS, BIDE_TURNS = 5, 5, (2, 3)
FOREVER = 1000  # turns


class Field:
    """The state of a battle that belongs to neither creature. A side is True for the player's."""

    def __init__(self, pool: StatsPool, random: Luck, wild: bool) -> None:
        self.wild = wild
        self._moves, self._mechanics, self._random = pool.rules.moves, pool.mechanics, random
        self.active = False  # whether `end_turn` has anything of its own to do
        self.leaving: tuple[RareEffect, bool] | None = None  # a move that sends a creature away, and its side
        self._timers: dict[tuple[Volatile, bool | None], int] = {}  # turns left; the weather has no side
        self._delayed: dict[bool, tuple[int, int]] = {}  # by the attacker's side: turns left, and damage

    def resume(self, fighter: Fighter, mine: bool) -> None:
        """Takes up what began before the simulation. Counters that a player cannot see are drawn."""
        stats, mechanics, random, seen = fighter.stats, self._mechanics, self._random, fighter.seen
        if stats.status is Status.ASLEEP:
            fighter.sleep = random.randint(
                not mechanics.moves_on_waking, random.choice(mechanics.sleep_turns)
            )
        for volatile in sorted(stats.volatiles):
            if volatile is Volatile.CONFUSED:
                fighter.confusion = random.randint(0, random.choice(mechanics.confusion_turns))
            elif volatile is Volatile.BOUND:
                fighter.bound = random.randint(0, random.choice(mechanics.trap_turns))
            elif volatile is Volatile.SUBSTITUTE:
                fighter.decoy = random.randint(1, max(1, fighter.max_hp // 4))
            elif volatile is Volatile.SPIKES:
                self.start(volatile, mine, FOREVER)
            elif volatile in WEATHERS:
                self.start(volatile, None, random.randint(1, WEATHER_TURNS - 1))
            elif volatile in SCREENS and mechanics.screen_turns:
                self.start(volatile, mine, random.randint(1, mechanics.screen_turns))
        fighter.toxic, fighter.perish, fighter.stored = seen.toxic, seen.perish, seen.stored
        fighter.streak, fighter.streak_turn = seen.streak, fighter.turns
        fighter.last_move = self._moves.get(seen.last_move or "")
        self.active = self.active or bool(seen.perish)
        if seen.delayed[0]:
            self.delay(mine, *seen.delayed)
        if seen.ongoing:
            self._resume_move(fighter, seen.ongoing)

    def _resume_move(self, fighter: Fighter, name: str) -> None:
        move, mechanics, moves = self._moves[name], self._mechanics, fighter.stats.moves
        lengths = {Effect.TRAP: mechanics.trap_turns, Effect.RAMPAGE: mechanics.rampage_turns}
        if move.volatile is Volatile.RAGING:
            turns = FOREVER
        elif move.effect is Effect.ESCALATE:
            turns = ESCALATING_TURNS - fighter.streak
        else:
            drawn = BIDE_TURNS if move.rare is RareEffect.BIDE else lengths.get(move.effect, (1,))
            turns = self._random.randint(1, self._random.choice(drawn))
        fighter.lock(moves.index(move) if move in moves else 0, move, turns)

    def start(self, volatile: Volatile, side: bool | None, turns: int) -> None:
        """Starts the countdown of a screen, of spikes or of the weather, which replaces any other."""
        if side is None:
            self._timers = {key: left for key, left in self._timers.items() if key[1] is not None}
        self._timers[volatile, side], self.active = turns, True

    def delay(self, side: bool, turns: int, damage: int) -> None:
        self._delayed.setdefault(side, (turns, damage))
        self.active = True

    def enter(self, fighter: Fighter, other: Fighter, mine: bool) -> None:
        """A creature comes in: it takes on its side's conditions, and the last one's holds end."""
        if other.stats.volatiles:
            other.lose(Volatile.BOUND)
            other.lose(Volatile.INFATUATED)
        if other.locked is not None and other.is_doing(Effect.TRAP):
            other.locked = None
        for volatile, side in self._timers:
            if side in (None, mine):
                fighter.gain(volatile)
                if volatile is Volatile.SPIKES:
                    self._scrape(fighter, volatile)

    def waste(self, user: Fighter, target: Fighter) -> None:
        """Takes the HP that poison, a burn, a seed or a curse cost after the user's move."""
        stats, mechanics, full = user.stats, self._mechanics, user.max_hp
        if Volatile.BADLY_POISONED in stats.volatiles:
            user.toxic += 1
            user.hurt(scaled(full, 1 / 16) * user.toxic)
        elif stats.status is Status.POISONED or stats.status is Status.BURNED:
            user.hurt(scaled(full, mechanics.ailment_share))
        if not stats.volatiles:
            return
        if Volatile.SEEDED in stats.volatiles and user.hp:
            taken = min(user.hp, scaled(full, mechanics.seed_share))
            user.hurt(taken)
            target.heal(taken)
        for volatile in (Volatile.NIGHTMARE, Volatile.CURSED):
            if volatile in stats.volatiles:
                user.hurt(scaled(full, 1 / 4))

    def end_turn(self, mine: Fighter, foe: Fighter) -> None:
        """A turn needs this only if the field is `active` or a creature's stats are `lingering`."""
        if self.active:
            self._count_down(mine, foe)
        for fighter in (mine, foe):
            fighter.taken = 0
            if Volatile.BOUND in fighter.stats.volatiles:
                fighter.bound -= 1
                if fighter.bound < 0:
                    fighter.lose(Volatile.BOUND)
                else:
                    fighter.hurt(scaled(fighter.max_hp, 1 / 16))
            if guards := GUARDS & fighter.stats.volatiles:
                fighter.stats = fighter.stats.with_volatiles(fighter.stats.volatiles - guards)
        if mine.hp and foe.hp:
            use_held_item(mine)
            use_held_item(foe)

    def _count_down(self, mine: Fighter, foe: Fighter) -> None:
        for side, (turns, damage) in list(self._delayed.items()):
            self._delayed[side] = turns - 1, damage
            if turns <= 1:
                del self._delayed[side]
                least = scaled(damage, self._mechanics.lowest_roll or 1.0)
                (foe if side else mine).hurt(self._random.randint(least, damage))
        for (volatile, side), turns in list(self._timers.items()):
            self._timers[volatile, side] = turns - 1
            for fighter in (mine, foe) if side is None else (mine if side else foe,):
                if turns <= 1:
                    self._timers.pop((volatile, side), None)
                    fighter.lose(volatile)
                elif volatile is Volatile.SANDSTORM:
                    self._scrape(fighter, volatile)
        for fighter in (mine, foe):
            if fighter.perish:
                fighter.perish -= 1
                fighter.hp *= bool(fighter.perish)
        self.active = bool(self._timers or self._delayed or mine.perish or foe.perish)

    def _scrape(self, fighter: Fighter, cause: Volatile) -> None:
        if self._mechanics.unharmed.get(cause, frozenset()).isdisjoint(fighter.stats.creature.types):
            fighter.hurt(scaled(fighter.max_hp, 1 / 8))


def use_held_item(fighter: Fighter, cure_only: bool = False) -> None:
    """Lets a held item restore HP or cure, if it is due to."""
    if (item := fighter.stats.held) is None:
        return
    if item.when_held is HeldEffect.REGENERATE and not cure_only:
        fighter.heal(scaled(fighter.max_hp, 1 / 16))
    elif item.when_held is HeldEffect.EATEN and fighter.stats.status in item.cures:
        fighter.cure()
        fighter.stats = fighter.stats.without_item()
    elif (
        item.when_held is HeldEffect.EATEN
        and item.amount
        and not cure_only
        and 2 * fighter.hp < fighter.max_hp
    ):
        fighter.heal(item.amount)
        fighter.stats = fighter.stats.without_item()
