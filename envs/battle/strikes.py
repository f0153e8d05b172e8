"""One creature's turn in the simulator. Damage is the rulebook's; the rest goes by a move's role."""

import zlib
from random import Random

from ...bridge.creatures import Effect, Move, Rulebook, Status
from .fighter import Fighter
from .scenarios import known_ailments

SIDE_EFFECT_CHANCE = 0.15
_INFLICTS = {Effect.SLEEP: Status.ASLEEP, Effect.PARALYSE: Status.PARALYSED, Effect.POISON: Status.POISONED}
# A role does not say what these moves do, so each is given one of the usual things, by its name.
_TRICKS = (
    *((stat, -1) for stat in ("attack", "attack", "defense", "defense", "speed", "aim")),
    *((stat, 1) for stat in ("attack", "defense", "defense", "speed", "special", "evasion")),
    *[("confusion", 0)] * 2,
    *[("", 0)] * 4,
)
_SIDE_EFFECTS = (Status.PARALYSED, Status.PARALYSED, Status.POISONED, Status.BURNED, Status.FROZEN)
_SIDE_EFFECTS += (Status.NONE,) * 15


class Strikes:
    def __init__(self, rules: Rulebook, luck: Random) -> None:
        self._rules, self._luck = rules, luck
        self._ailments = known_ailments(rules)

    def effect(self, user: Fighter, place: int | None) -> Effect:
        return Effect.NONE if place is None else self._rules.moves[user.moves[place].name].effect

    def take_turn(self, user: Fighter, target: Fighter, place: int | None, spend: bool) -> None:
        """With the move in that place; None for a creature that has no PP left."""
        if not self._is_able(user, target):
            user.locked = None
        elif place is None:
            self._flail(user, target)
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
        if user.status is Status.ASLEEP:
            user.sleep -= 1
            user.status = Status.ASLEEP if user.sleep > 0 else Status.NONE
            return False
        if user.status is Status.FROZEN or self._is_doing(target, Effect.TRAP):
            return False
        if user.confusion:
            user.confusion -= 1
            if user.confusion and self._luck.random() < 0.5:
                self._flail(user, user)
                return False
        return user.status is not Status.PARALYSED or self._luck.random() >= 0.25

    @staticmethod
    def _flail(user: Fighter, target: Fighter) -> None:
        mine, theirs = user.creature, target.creature
        target.change_hp(-int((0.4 * mine.level + 2) * 0.9 * mine.stats.attack / theirs.stats.defense + 2))

    def _use(self, user: Fighter, target: Fighter, place: int) -> None:
        move, luck = self._rules.moves[user.moves[place].name], self._luck
        effect, going_on = move.effect, user.locked
        if going_on:
            user.locked = (place, going_on[1] - 1) if going_on[1] > 1 else None
            if effect is Effect.RECHARGE:
                return
            if effect is Effect.RAMPAGE and not user.locked:
                user.confusion = luck.randint(2, 5)
        elif effect in (Effect.CHARGE, Effect.VANISH):
            user.locked = place, 1
            return
        elif effect is Effect.RAMPAGE:
            user.locked = place, luck.randint(2, 3)
        low, high, hit_chance, critical_chance, critical_high = self._rules.damage(
            user.creature, target.creature, move.name
        )
        if effect is Effect.SACRIFICE:
            user.change_hp(-user.hp)
        holding = going_on and effect is Effect.TRAP
        if not holding and (luck.random() >= hit_chance or self._is_doing(target, Effect.VANISH)):
            return
        if not high:
            self._play_trick(user, target, move)
            return
        blow = luck.randint(low, high)
        if luck.random() < critical_chance:
            blow = blow * critical_high // high
        blow = min(blow, target.hp)
        target.change_hp(-blow)
        if effect is Effect.RECOIL:
            user.change_hp(-max(1, blow // 4))
        elif effect is Effect.DRAIN:
            user.change_hp(blow // 2)
        elif not target.hp:
            user.locked = user.locked if effect is Effect.RAMPAGE else None
        elif effect is Effect.RECHARGE:
            user.locked = place, 1
        elif effect is Effect.TRAP and not going_on:
            user.locked = place, luck.choice((1, 1, 1, 2, 2, 2, 3, 4))
        elif luck.random() < SIDE_EFFECT_CHANCE:
            self._inflict(target, _SIDE_EFFECTS[zlib.crc32(move.name.encode()) % len(_SIDE_EFFECTS)])

    def _play_trick(self, user: Fighter, target: Fighter, move: Move) -> None:
        if move.effect in _INFLICTS:
            self._inflict(target, _INFLICTS[move.effect])
        elif move.effect is Effect.RESTORE:
            user.change_hp(user.max_hp // 2)
        elif not move.power:
            stat, stages = _TRICKS[zlib.crc32(move.name.encode()) % len(_TRICKS)]
            if stages:
                (user if stages > 0 else target).shift(stat, stages)
            elif stat and not target.confusion:
                target.confusion = self._luck.randint(2, 5)

    def _inflict(self, target: Fighter, status: Status) -> None:
        if target.status is Status.NONE and status in self._ailments:
            target.status, target.sleep = status, self._luck.randint(1, 7)
