"""One creature's move in the simulator. The rulebook gives the damage, and the fields of `Move` the rest."""

from ..creatures import Effect, Move, Status, Volatile
from .fighter import Fighter
from .luck import Luck
from .stats import Attack, StatsPool

STRUGGLE = -1  # in place of a move's place, when none has PP
ESCALATING_TURNS, WEATHER_TURNS, RESTING_TURNS = 5, 5, 2
PARALYSIS_CHANCE = 0.25
WEATHERS = frozenset({Volatile.RAIN, Volatile.SUN, Volatile.SANDSTORM})
SCREENS = frozenset({Volatile.PHYSICAL_SCREEN, Volatile.SPECIAL_SCREEN})
HELPFUL = SCREENS | {Volatile.FOCUSED, Volatile.MISTED}
INFLICTS = {Effect.SLEEP: Status.ASLEEP, Effect.PARALYSE: Status.PARALYSED, Effect.POISON: Status.POISONED}


class MoveResolver:
    """Applies moves to fighters: status checks, accuracy, damage, side effects and what wastes HP."""

    def __init__(self, pool: StatsPool, random: Luck) -> None:
        self._rules, self._mechanics = pool.rules, pool.mechanics
        self._random, self._draw = random, random.random
        # The turns that are left of a screen, by whether it is the player's, and of the weather.
        self.timers: dict[tuple[Volatile, bool | None], int] = {}

    def draw_hidden(self, fighter: Fighter, mine: bool) -> None:
        """Draws the counters that a player cannot see, for conditions that began before the simulation."""
        stats, mechanics, random = fighter.stats, self._mechanics, self._random
        if stats.status is Status.ASLEEP:
            fighter.sleep = random.randint(1, max(1, random.choice(mechanics.sleep_turns)))
        for volatile in sorted(stats.volatiles):
            if volatile is Volatile.CONFUSED:
                fighter.confusion = random.randint(0, random.choice(mechanics.confusion_turns))
            elif volatile is Volatile.BOUND:
                fighter.bound = random.choice(mechanics.trap_turns)
            elif volatile in WEATHERS:
                self.timers[volatile, None] = random.randint(1, WEATHER_TURNS - 1)
            elif volatile in SCREENS and mechanics.screen_turns:
                self.timers[volatile, mine] = random.randint(1, mechanics.screen_turns - 1)

    def take_turn(self, user: Fighter, target: Fighter, place: int, mine: bool) -> None:
        """Plays the user's move at `place`. `mine` says that the user is the player's."""
        stats, draw = user.stats, self._draw
        if (stats.hindered or user.flinched or target.locked is not None) and not self._is_able(user, target):
            user.locked = None
        elif place == STRUGGLE:
            self._struggle(user, target)
        else:
            if user.locked is None and (mine or self._mechanics.foes_spend_pp):
                user.pp[place] -= 1
            stats = user.stats
            attack = (stats.matchups.get(target.stats) or stats.against(target.stats)).attacks[place]
            if not attack.plain or target.locked is not None:
                self._use(user, target, place, attack, mine)
            elif draw() < attack.hit_chance:
                damage = self._roll(attack)
                target.hp = target.hp - damage if damage < target.hp else 0
        if user.stats.wasting and target.hp and user.hp:
            self.waste(user, target)

    def waste(self, user: Fighter, target: Fighter) -> None:
        """Takes the HP that poison, a burn, a seed or a binding move cost after the user's turn."""
        stats, mechanics, full = user.stats, self._mechanics, user.max_hp
        if Volatile.BADLY_POISONED in stats.volatiles:
            user.toxic += 1
            user.hurt(max(1, full // 16) * user.toxic)
        elif stats.status in (Status.POISONED, Status.BURNED):
            user.hurt(max(1, int(full * mechanics.ailment_share)))
        if Volatile.SEEDED in stats.volatiles and user.hp:
            taken = min(user.hp, max(1, int(full * mechanics.seed_share)))
            user.hurt(taken)
            target.heal(taken)
        if Volatile.BOUND in stats.volatiles:
            if user.bound:
                user.bound -= 1
                user.hurt(max(1, full // 16))
            else:
                user.lose(Volatile.BOUND)

    def end_turn(self, mine: Fighter, foe: Fighter) -> None:
        """Counts down screens and weather. A turn needs it only if there are `timers`."""
        for (volatile, side), turns in list(self.timers.items()):
            self.timers[volatile, side] = turns - 1
            if turns <= 1:
                del self.timers[volatile, side]
                for fighter in (mine, foe) if side is None else (mine if side else foe,):
                    fighter.lose(volatile)

    def enter(self, fighter: Fighter, mine: bool) -> None:
        """Gives a fighter that comes in the weather, and its side's screens."""
        for volatile, side in self.timers:
            if side in (None, mine):
                fighter.gain(volatile)

    def _roll(self, attack: Attack) -> int:
        draw = self._draw
        if draw() < attack.critical_chance:
            return attack.critical_low + int(draw() * (attack.critical_high - attack.critical_low + 1))
        return attack.low + int(draw() * (attack.high - attack.low + 1))

    def _is_able(self, user: Fighter, target: Fighter) -> bool:
        """Whether the user gets to move. It also counts down sleep and confusion."""
        status, draw = user.stats.status, self._draw
        if status is Status.ASLEEP:
            user.sleep -= 1
            if user.sleep <= 0:
                user.cure()
            return False
        if status is Status.FROZEN:
            if draw() < self._mechanics.thaw_chance:
                user.cure()
            return False
        if user.flinched or is_doing(target, Effect.TRAP):
            return False
        if Volatile.CONFUSED in user.stats.volatiles:
            user.confusion -= 1
            if user.confusion < 0:
                user.lose(Volatile.CONFUSED)
            elif draw() < 0.5:
                user.hurt(_typeless_damage(user, user))
                return False
        return status is not Status.PARALYSED or draw() >= PARALYSIS_CHANCE

    def _struggle(self, user: Fighter, target: Fighter) -> None:
        if name := self._mechanics.struggle:
            attack = Attack(self._rules, user.stats.creature, target.stats.creature, self._rules.moves[name])
            damage = self._roll(attack) if self._draw() < attack.hit_chance else 0
        else:
            damage = _typeless_damage(user, target)
        damage = min(damage, target.hp)
        target.hurt(damage)
        user.hurt(damage // 2)

    def _use(self, user: Fighter, target: Fighter, place: int, attack: Attack, mine: bool) -> None:
        move, going_on = attack.move, user.locked is not None
        effect = move.effect
        if not self._keep_going(user, place, effect):
            return
        if move.depends_on_hp:
            attack = Attack(self._rules, user.as_creature(), target.as_creature(), move)
        if effect is Effect.SACRIFICE:
            user.hp = 0
        if not move.power and _is_aimed_at_itself(move):
            self._apply_effects(user, target, move, mine)
            return
        holding = going_on and effect is Effect.TRAP
        if not holding and (self._draw() >= attack.hit_chance or is_doing(target, Effect.VANISH)):
            if effect is Effect.ESCALATE:
                user.locked = None
            return
        if attack.high:
            self._strike(user, target, place, attack, going_on)
        if not attack.high or (target.hp and self._draw() < move.chance):
            self._apply_effects(user, target, move, mine)

    def _keep_going(self, user: Fighter, place: int, effect: Effect) -> bool:
        """Starts or counts down a move of several turns. False if this turn of it does nothing."""
        if user.locked is not None:
            user.locked_turns -= 1
            if user.locked_turns <= 0:
                user.locked = None
                if effect is Effect.RAMPAGE:
                    self._confuse(user)
            return effect is not Effect.RECHARGE
        if effect is Effect.CHARGE or effect is Effect.VANISH:
            user.locked, user.locked_turns = place, 1
            return False
        if effect is Effect.RAMPAGE:
            user.locked, user.locked_turns = place, self._random.choice(self._mechanics.rampage_turns)
        elif effect is Effect.ESCALATE:
            user.locked, user.locked_turns = place, ESCALATING_TURNS - 1
        return True

    def _strike(self, user: Fighter, target: Fighter, place: int, attack: Attack, going_on: bool) -> None:
        move, mechanics = attack.move, self._mechanics
        effect, damage = move.effect, self._roll(attack)
        if len(move.hits) > 1 or move.hits[0] > 1:
            damage *= self._random.choice(move.hits)
        if effect is Effect.ESCALATE:
            damage <<= ESCALATING_TURNS - 1 - user.locked_turns
        damage = min(damage, target.hp)
        target.hp -= damage
        if effect is Effect.RECOIL:
            user.hurt(max(1, int(damage * mechanics.recoil_share)))
        elif effect is Effect.DRAIN:
            user.heal(max(1, damage // 2))
        elif effect is Effect.RECHARGE and (target.hp or mechanics.recharges_after_knockout):
            user.locked, user.locked_turns = place, 1
        elif effect is Effect.TRAP and not target.hp:
            user.locked = None
        elif effect is Effect.TRAP and not going_on:
            user.locked, user.locked_turns = place, self._random.choice(mechanics.trap_turns)

    def _apply_effects(self, user: Fighter, target: Fighter, move: Move, mine: bool) -> None:
        if move.effect is Effect.RESTORE:
            user.heal(user.max_hp // 2)
        elif move.effect is Effect.REST and user.hp < user.max_hp:
            user.stats, user.hp, user.sleep = (
                user.stats.with_status(Status.ASLEEP),
                user.max_hp,
                RESTING_TURNS,
            )
        status = INFLICTS.get(move.effect, move.inflicts)
        if status is not Status.NONE:
            # A side effect spares a creature of the move's own type.
            if target.stats.status is not Status.NONE or (
                move.power and move.type in target.stats.creature.types
            ):
                return
            target.stats = target.stats.with_status(status)
            if status is Status.ASLEEP:
                target.sleep = self._random.choice(self._mechanics.sleep_turns)
        for stat, stages, own in move.shifts:
            if own:
                user.stats = user.stats.shifted(stat, stages)
            elif stages > 0 or Volatile.MISTED not in target.stats.volatiles:
                target.stats = target.stats.shifted(stat, stages)
        if move.volatile:
            self._apply_volatile(user, target, move.volatile, mine)

    def _apply_volatile(self, user: Fighter, target: Fighter, volatile: Volatile, mine: bool) -> None:
        if volatile is Volatile.FLINCHED:
            target.flinched = True
        elif volatile is Volatile.CONFUSED:
            self._confuse(target)
        elif volatile in WEATHERS:
            self.timers = {key: turns for key, turns in self.timers.items() if key[1] is not None}
            self.timers[volatile, None] = WEATHER_TURNS
            for fighter in (user, target):
                fighter.stats = fighter.stats.with_volatiles(fighter.stats.volatiles - WEATHERS | {volatile})
        elif volatile not in (fighter := user if volatile in HELPFUL else target).stats.volatiles:
            fighter.gain(volatile)
            if volatile is Volatile.BOUND:
                fighter.bound = self._random.choice(self._mechanics.trap_turns)
            elif volatile in SCREENS and self._mechanics.screen_turns:
                self.timers[volatile, mine] = self._mechanics.screen_turns

    def _confuse(self, fighter: Fighter) -> None:
        if Volatile.CONFUSED not in fighter.stats.volatiles:
            fighter.gain(Volatile.CONFUSED)
            fighter.confusion = self._random.choice(self._mechanics.confusion_turns)


def is_doing(fighter: Fighter, effect: Effect) -> bool:
    """Whether the fighter is in the middle of a move with this effect."""
    return fighter.locked is not None and fighter.stats.moves[fighter.locked].effect is effect


def _is_aimed_at_itself(move: Move) -> bool:
    if move.effect in (Effect.RESTORE, Effect.REST) or move.volatile in HELPFUL | WEATHERS:
        return True
    return bool(move.shifts) and all(shift.own for shift in move.shifts)


def _typeless_damage(user: Fighter, target: Fighter) -> int:
    """A hit of power 40 without a type, as in confusion."""
    mine, theirs = user.stats.creature, target.stats.creature
    return (2 * mine.level // 5 + 2) * 40 * mine.stats.attack // theirs.stats.defense // 50 + 2
