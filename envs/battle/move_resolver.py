"""One creature's turn in the simulator. The rulebook gives the damage, and a move's `Effect` the rest."""

import zlib
from random import Random

from ...bridge.creatures import Effect, Move, Rulebook, Status
from .fighter import Fighter
from .scenarios import known_ailments

SIDE_EFFECT_CHANCE = 0.15
_INFLICTS = {Effect.SLEEP: Status.ASLEEP, Effect.PARALYSE: Status.PARALYSED, Effect.POISON: Status.POISONED}
# `Effect.OTHER` does not say what a status move does, so a hash of its name picks one of the usual effects.
_STATUS_MOVES = (
    *((stat, -1) for stat in ("attack", "attack", "defense", "defense", "speed", "aim")),
    *((stat, 1) for stat in ("attack", "defense", "defense", "speed", "special", "evasion")),
    *[("confusion", 0)] * 2,
    *[("", 0)] * 4,
)
_SIDE_EFFECTS = (Status.PARALYSED, Status.PARALYSED, Status.POISONED, Status.BURNED, Status.FROZEN)
_SIDE_EFFECTS += (Status.NONE,) * 15


class MoveResolver:
    """Applies moves to fighters: status checks, accuracy, damage and side effects."""

    def __init__(self, rules: Rulebook, random: Random) -> None:
        self._rules, self._random = rules, random
        self._ailments = known_ailments(rules)

    def effect(self, user: Fighter, place: int | None) -> Effect:
        return Effect.NONE if place is None else self._rules.moves[user.moves[place].name].effect

    def take_turn(self, user: Fighter, target: Fighter, place: int | None, spend: bool) -> None:
        """Plays the user's move at index `place`, or None if it has no PP left. `spend` deducts a PP."""
        if not self._is_able(user, target):
            user.locked = None
        elif place is None:
            self._typeless_hit(user, target)
            user.change_hp(-max(1, user.max_hp // 12))
        else:
            if spend and not user.locked:
                user.change_pp(place, -1)
            self._use(user, target, place)
        if target.hp and user.status in (Status.POISONED, Status.BURNED):
            user.change_hp(-max(1, user.max_hp // 16))

    def _is_doing(self, fighter: Fighter, effect: Effect) -> bool:
        return fighter.locked is not None and self.effect(fighter, fighter.locked[0]) is effect

    def _is_able(self, user: Fighter, target: Fighter) -> bool:
        """Whether the user gets to move. It also counts down sleep and confusion."""
        if user.status is Status.ASLEEP:
            user.sleep -= 1
            user.status = Status.ASLEEP if user.sleep > 0 else Status.NONE
            return False
        if user.status is Status.FROZEN or self._is_doing(target, Effect.TRAP):
            return False
        if user.confusion:
            user.confusion -= 1
            if user.confusion and self._random.random() < 0.5:
                self._typeless_hit(user, user)
                return False
        return user.status is not Status.PARALYSED or self._random.random() >= 0.25

    @staticmethod
    def _typeless_hit(user: Fighter, target: Fighter) -> None:
        """A weak typeless hit, as when out of PP or confused."""
        mine, theirs = user.creature, target.creature
        target.change_hp(-int((0.4 * mine.level + 2) * 0.9 * mine.stats.attack / theirs.stats.defense + 2))

    def _use(self, user: Fighter, target: Fighter, place: int) -> None:
        move, random = self._rules.moves[user.moves[place].name], self._random
        effect, going_on = move.effect, user.locked
        if going_on:
            user.locked = (place, going_on[1] - 1) if going_on[1] > 1 else None
            if effect is Effect.RECHARGE:
                return
            if effect is Effect.RAMPAGE and not user.locked:
                user.confusion = random.randint(2, 5)
        elif effect in (Effect.CHARGE, Effect.VANISH):
            user.locked = place, 1
            return
        elif effect is Effect.RAMPAGE:
            user.locked = place, random.randint(2, 3)
        low, high, hit_chance, critical_chance, critical_high = self._rules.damage(
            user.creature, target.creature, move.name
        )
        if effect is Effect.SACRIFICE:
            user.change_hp(-user.hp)
        holding = going_on and effect is Effect.TRAP
        if not holding and (random.random() >= hit_chance or self._is_doing(target, Effect.VANISH)):
            return
        if not high:
            self._use_status_move(user, target, move)
            return
        damage = random.randint(low, high)
        if random.random() < critical_chance:
            damage = damage * critical_high // high
        damage = min(damage, target.hp)
        target.change_hp(-damage)
        if effect is Effect.RECOIL:
            user.change_hp(-max(1, damage // 4))
        elif effect is Effect.DRAIN:
            user.change_hp(damage // 2)
        elif not target.hp:
            user.locked = user.locked if effect is Effect.RAMPAGE else None
        elif effect is Effect.RECHARGE:
            user.locked = place, 1
        elif effect is Effect.TRAP and not going_on:
            user.locked = place, random.choice((1, 1, 1, 2, 2, 2, 3, 4))
        elif random.random() < SIDE_EFFECT_CHANCE:
            self._inflict(target, _SIDE_EFFECTS[zlib.crc32(move.name.encode()) % len(_SIDE_EFFECTS)])

    def _use_status_move(self, user: Fighter, target: Fighter, move: Move) -> None:
        if move.effect in _INFLICTS:
            self._inflict(target, _INFLICTS[move.effect])
        elif move.effect is Effect.RESTORE:
            user.change_hp(user.max_hp // 2)
        elif not move.power:
            stat, stages = _STATUS_MOVES[zlib.crc32(move.name.encode()) % len(_STATUS_MOVES)]
            if stages:
                (user if stages > 0 else target).shift(stat, stages)
            elif stat and not target.confusion:
                target.confusion = self._random.randint(2, 5)

    def _inflict(self, target: Fighter, status: Status) -> None:
        if target.status is Status.NONE and status in self._ailments:
            target.status, target.sleep = status, self._random.randint(1, 7)
