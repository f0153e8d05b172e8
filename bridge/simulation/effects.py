"""What a move does in the simulator beside damage: ailments, stages, volatiles, healing and rare effects."""

from ..creatures import Effect, Move, RareEffect, Status, Volatile
from .field import FOREVER, WEATHER_TURNS, Field, use_held_item
from .fighter import Fighter
from .luck import Luck
from .stats import GUARDS, HELPFUL, SCREENS, UNAIMED, WEATHERS, StatsPool, scaled

RESTING_TURNS, PERISH_TURNS = 2, 4
INFLICTS = {Effect.SLEEP: Status.ASLEEP, Effect.PARALYSE: Status.PARALYSED, Effect.POISON: Status.POISONED}
# Looking up an enum's member is slow, and `apply` runs on many turns.
_NO_STATUS, _SUBSTITUTE, _HEALING = Status.NONE, Volatile.SUBSTITUTE, {Effect.RESTORE, Effect.REST}


class MoveEffects:
    """Applies the effects of a move that has hit. `mine` says that its user is the player's."""

    def __init__(self, pool: StatsPool, random: Luck, field: Field) -> None:
        self._mechanics, self._field = pool.mechanics, field
        self._random, self._draw = random, random.random

    def apply(self, user: Fighter, target: Fighter, move: Move, mine: bool) -> None:
        if move.rare and not self._apply_rare(user, target, move, mine):
            return
        if move.effect in _HEALING:
            _heal(user, move)
        theirs = target.stats
        exposed = _SUBSTITUTE not in theirs.volatiles and move.spares.isdisjoint(theirs.creature.types)
        status = INFLICTS.get(move.effect, move.inflicts)
        if status is not _NO_STATUS and not (exposed and self._inflict(target, status, move, mine)):
            return
        for stat, stages, own in move.shifts:
            if own:
                self.shift(user, target, stat, stages, True)
            elif exposed and (stages > 0 or self._can_lower(target, mine)):
                self.shift(user, target, stat, stages, False)
        if move.volatile and (exposed or move.volatile in UNAIMED):
            self._apply_volatile(user, target, move.volatile, mine)

    def shift(self, user: Fighter, target: Fighter, stat: str, stages: int, own: bool) -> None:
        fighter = user if own else target
        before, fighter.stats = fighter.stats, fighter.stats.shifted(stat, stages)
        if (
            self._mechanics.stats_drift
            and fighter.stats is not before
            and target.stats.status is not _NO_STATUS
        ):
            target.stats = target.stats.penalised()

    def confuse(self, fighter: Fighter) -> None:
        if fighter.stats.volatiles.isdisjoint((Volatile.CONFUSED, Volatile.SAFEGUARD)):
            fighter.gain(Volatile.CONFUSED)
            fighter.confusion = self._random.choice(self._mechanics.confusion_turns)

    def _can_lower(self, target: Fighter, mine: bool) -> bool:
        if target.stats.volatiles and Volatile.MISTED in target.stats.volatiles:
            return False
        return mine or self._draw() >= self._mechanics.foe_drops_fail

    def _inflict(self, target: Fighter, status: Status, move: Move, mine: bool) -> bool:
        if target.stats.status is not Status.NONE or Volatile.SAFEGUARD in target.stats.volatiles:
            return False
        if not (mine or move.power) and self._draw() < self._mechanics.foe_ailments_fail:
            return False
        target.stats = target.stats.with_status(status)
        if status is Status.ASLEEP:
            target.sleep = self._random.choice(self._mechanics.sleep_turns)
        use_held_item(target, cure_only=True)
        return target.stats.status is status

    def _apply_volatile(self, user: Fighter, target: Fighter, volatile: Volatile, mine: bool) -> None:
        fighter, mechanics = user if volatile in HELPFUL else target, self._mechanics
        if volatile is Volatile.FLINCHED:
            target.flinched = True
        elif volatile is Volatile.CONFUSED:
            self.confuse(target)
        elif volatile in WEATHERS:
            self._field.start(volatile, None, WEATHER_TURNS)
            for one in (user, target):
                one.stats = one.stats.with_volatiles(one.stats.volatiles - WEATHERS | {volatile})
        elif volatile is not Volatile.RAGING and volatile not in fighter.stats.volatiles:
            if not self._is_paid_for(fighter, volatile):
                return
            fighter.gain(volatile)
            if volatile is Volatile.BOUND:
                fighter.bound = self._random.choice(mechanics.trap_turns)
            elif volatile is Volatile.SPIKES:
                self._field.start(volatile, not mine, FOREVER)
            elif volatile in SCREENS and mechanics.screen_turns:
                self._field.start(volatile, mine, mechanics.screen_turns)

    def _is_paid_for(self, fighter: Fighter, volatile: Volatile) -> bool:
        """Whether the fighter meets what the volatile asks of it, which may cost HP."""
        if volatile is Volatile.SUBSTITUTE:
            if fighter.hp <= (cost := fighter.max_hp // 4):
                return False
            fighter.hp, fighter.decoy = fighter.hp - cost, cost
        elif volatile in GUARDS:
            streak = fighter.streak if fighter.streak_turn == fighter.turns - 1 else 0
            if self._draw() * 2**streak >= 1:
                return False
            fighter.streak, fighter.streak_turn = streak + 1, fighter.turns
        return volatile is not Volatile.NIGHTMARE or fighter.stats.status is Status.ASLEEP

    def _apply_rare(self, user: Fighter, target: Fighter, move: Move, mine: bool) -> bool:
        """False if the move's other effects do not follow."""
        match move.rare:
            case RareEffect.GIFT:
                target.heal(target.max_hp // 4)
            case RareEffect.HAZE:
                user.stats, target.stats = user.stats.without_stages(), target.stats.without_stages()
            case RareEffect.HALF_HP:
                if user.hp <= user.max_hp // 2:
                    return False
                user.hp -= user.max_hp // 2
            case RareEffect.CURSE if not move.spares.isdisjoint(user.stats.creature.types):
                if Volatile.CURSED not in target.stats.volatiles:
                    target.gain(Volatile.CURSED)
                    user.hurt(user.max_hp // 2)
                return False
            case RareEffect.SHARE_HP:
                mean = (user.hp + target.hp) // 2
                user.hp, target.hp = min(user.max_hp, mean), min(target.max_hp, mean)
            case RareEffect.PERISH:
                user.perish, target.perish = user.perish or PERISH_TURNS, target.perish or PERISH_TURNS
                self._field.active = True
            case RareEffect.ESCAPE | RareEffect.DRAG:
                self._field.leaving, self._field.active = (move.rare, mine), True
                target.flinched = self._field.wild
            case _:
                pass
        return True


def _heal(user: Fighter, move: Move) -> None:
    if move.effect is Effect.RESTORE:
        weather = move.rare is RareEffect.SUNLIT and user.stats.volatiles & WEATHERS
        user.heal(
            scaled(user.max_hp, move.heals * (1 if not weather else 2 if Volatile.SUN in weather else 0.5))
        )
    elif user.hp < user.max_hp:
        user.stats, user.hp, user.sleep = user.stats.with_status(Status.ASLEEP), user.max_hp, RESTING_TURNS
