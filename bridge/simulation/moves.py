"""One creature's move in the simulator. The rulebook gives the damage, and the fields of `Move` the rest."""

from ..creatures import Effect, HeldEffect, Move, RareEffect, Status, Volatile
from .effects import MoveEffects
from .field import BIDE_TURNS, ESCALATING_TURNS, FOREVER, Field
from .fighter import Fighter
from .luck import Luck
from .stats import Attack, StatsPool, needs_no_aim, scaled

STRUGGLE = -1  # in place of a move's place, when none has PP
PARALYSIS_CHANCE = 0.25
DELAYED_TURNS = 3  # this one included
_ASLEEP_MOVES = (RareEffect.SNORE, RareEffect.SLEEP_TALK)


class MoveResolver:
    """Applies moves to fighters: status checks, moves of several turns, accuracy and damage."""

    def __init__(self, pool: StatsPool, random: Luck, field: Field) -> None:
        self._pool, self._mechanics, self._field = pool, pool.mechanics, field
        self._random, self._draw = random, random.random
        self.effects = MoveEffects(pool, random, field)

    def take_turn(self, user: Fighter, target: Fighter, place: int, mine: bool) -> None:
        """Plays the user's move at `place`. `mine` says that the user is the player's."""
        stats, draw = user.stats, self._draw
        if (stats.hindered or user.flinched or target.locked is not None) and not self._is_able(
            user, target, place
        ):
            if user.locked is not None:
                target.flinched = target.flinched or user.is_doing(Effect.TRAP)
                user.locked = user.locked if Volatile.RAGING in stats.volatiles else None
        elif place == STRUGGLE:
            user.turns += 1
            self._struggle(user, target)
        else:
            user.turns += 1
            if user.locked is None and (mine or self._mechanics.foes_spend_pp):
                user.pp[place] -= 1
            stats = user.stats
            attack = (stats.matchups.get(target.stats) or stats.against(target.stats)).attacks[place]
            if not attack.simple or target.locked is not None or user.locked is not None:
                self._use(user, target, place, attack, mine)
            elif draw() < attack.hit_chance:
                if attack.high:
                    damage = self._roll(attack)
                    target.hp = target.hp - damage if damage < target.hp else 0
                if not attack.plain and target.hp and draw() < attack.move.chance:
                    self.effects.apply(user, target, attack.move, mine)
        if user.stats.wasting and target.hp and user.hp:
            self._field.waste(user, target)

    def pursue(self, foe: Fighter, leaving: Fighter, place: int) -> None:
        """The foe's RareEffect.PURSUIT, on a creature that is being withdrawn."""
        attack = foe.stats.against(leaving.stats).attacks[place]
        if self._is_able(foe, leaving, place):
            foe.turns += 1
            if self._draw() < attack.hit_chance:
                leaving.hurt(2 * self._roll(attack))

    def _roll(self, attack: Attack) -> int:
        draw = self._draw
        if draw() < attack.critical_chance:
            return attack.critical_low + int(draw() * (attack.critical_high - attack.critical_low + 1))
        return attack.low + int(draw() * (attack.high - attack.low + 1))

    def _roll_multiplied(self, attack: Attack, times: int) -> int:
        """The games multiply the damage before they roll it."""
        high = times * (attack.critical_high if self._draw() < attack.critical_chance else attack.high)
        return self._random.randint(
            scaled(high, self._mechanics.lowest_roll or attack.low / attack.high), high
        )

    def _is_able(self, user: Fighter, target: Fighter, place: int) -> bool:
        """Whether the user gets to move. It also counts down sleep and confusion."""
        status, draw, mechanics = user.stats.status, self._draw, self._mechanics
        if status is Status.ASLEEP:
            user.sleep -= 1
            if user.sleep < (not mechanics.moves_on_waking):
                user.cure()
                if not mechanics.moves_on_waking:
                    return False
            elif place == STRUGGLE or user.stats.moves[place].rare not in _ASLEEP_MOVES:
                return False
        elif status is Status.FROZEN:
            if draw() < mechanics.thaw_chance:
                user.cure()
            return False
        if user.flinched or target.is_doing(Effect.TRAP):
            return False
        if user.is_doing(Effect.RECHARGE):
            return True
        if Volatile.CONFUSED in user.stats.volatiles:
            user.confusion -= 1
            if user.confusion < 0:
                user.lose(Volatile.CONFUSED)
            elif draw() < 0.5:
                user.hurt(_typeless_damage(user, user))
                return False
        if Volatile.INFATUATED in user.stats.volatiles and draw() < 0.5:
            return False
        return status is not Status.PARALYSED or draw() >= PARALYSIS_CHANCE

    def _attack(self, user: Fighter, target: Fighter, move: Move) -> Attack:
        """For a move that the cached table does not cover."""
        if move.depends_on_hp:
            return Attack(self._pool, user.as_creature(), target.as_creature(), move)
        return Attack(self._pool, user.stats.creature, target.stats.creature, move)

    def _struggle(self, user: Fighter, target: Fighter) -> None:
        if name := self._mechanics.struggle:
            attack = self._attack(user, target, self._pool.rules.moves[name])
            damage = self._roll(attack) if self._draw() < attack.hit_chance else 0
        else:
            damage = _typeless_damage(user, target)
        damage = self._deal(user, target, damage)
        if recoil := self._mechanics.struggle_recoil:
            user.hurt(scaled(damage, recoil))

    def _use(self, user: Fighter, target: Fighter, place: int, attack: Attack, mine: bool) -> None:
        move, going_on = attack.move, user.locked is not None
        if going_on or move.rare or move.variants or move.depends_on_hp:
            if (actual := user.ongoing if going_on else self._stand_in(user, target, move)) is None:
                return
            if actual is not move or move.depends_on_hp:
                move, attack = actual, self._attack(user, target, actual)
        effect, user.last_move = move.effect, move
        if user.stats.reacting:
            self._change_stance(user, move)
        if not self._keep_going(user, target, place, attack, mine):
            return
        if effect is Effect.SACRIFICE:
            user.hp = 0
        if not move.power and needs_no_aim(move):
            self.effects.apply(user, target, move, mine)
        elif going_on and effect is Effect.TRAP:
            self._deal(user, target, user.stored or self._roll(attack))
            target.flinched = True  # it is held to the end of the last turn too
        elif not (factor := _exposure(target, move)) or self._draw() >= attack.hit_chance:
            if effect is Effect.ESCALATE:
                user.locked = None
            elif move.rare is RareEffect.CRASH and attack.high:
                user.hurt(scaled(self._roll(attack), self._mechanics.crash_share))
        elif attack.high:
            self._strike(user, target, place, attack, factor)
            if target.hp and self._draw() < move.chance:
                self.effects.apply(user, target, move, mine)
        elif move.rare is RareEffect.COUNTER:
            last = target.last_move
            if last and last.special == move.special and last.type not in move.spares:
                self._deal(user, target, 2 * user.taken)
        else:
            self.effects.apply(user, target, move, mine)

    def _stand_in(self, user: Fighter, target: Fighter, move: Move) -> Move | None:
        """The move that is really used when this one is chosen. None if it fails."""
        if move.variants:
            return self._random.choice(move.variants)
        if move.rare is RareEffect.MIRROR:
            return target.last_move
        if move.rare is RareEffect.SLEEP_TALK:
            others = [one for one in user.stats.moves if one is not move]
            return self._random.choice(others) if others and user.stats.status is Status.ASLEEP else None
        return move

    def _change_stance(self, user: Fighter, move: Move) -> None:
        """Ends what lasts only until the user's next move, or its next other one."""
        if Volatile.BONDED in user.stats.volatiles:
            user.lose(Volatile.BONDED)
        if Volatile.RAGING in user.stats.volatiles and move.volatile is not Volatile.RAGING:
            user.lose(Volatile.RAGING)

    def _keep_going(self, user: Fighter, target: Fighter, place: int, attack: Attack, mine: bool) -> bool:
        """Starts or counts down a move of several turns. False if this turn of it needs nothing more."""
        move, effect, rare = attack.move, attack.move.effect, attack.move.rare
        if user.locked is not None:
            user.locked_turns -= 1
            if user.locked_turns <= 0:
                user.locked = None
                if effect is Effect.RAMPAGE:
                    self.effects.confuse(user)
                elif rare is RareEffect.BIDE and _exposure(target, move) and self._draw() < attack.hit_chance:
                    self._deal(user, target, 2 * user.stored)
            return effect is not Effect.RECHARGE and rare is not RareEffect.BIDE
        if rare is RareEffect.DELAYED:
            self._field.delay(mine, DELAYED_TURNS, attack.high)
            return False
        if rare is RareEffect.BIDE:
            user.stored = 0
            user.lock(place, move, self._random.choice(BIDE_TURNS))
            return False
        if effect is Effect.CHARGE or effect is Effect.VANISH:
            if rare is RareEffect.SUNLIT and Volatile.SUN in user.stats.volatiles:
                return True
            user.lock(place, move, 1)
            return False
        if effect is Effect.RAMPAGE and move.volatile is not Volatile.RAGING:
            user.lock(place, move, self._random.choice(self._mechanics.rampage_turns))
        elif effect is Effect.ESCALATE:
            user.streak = 0
            user.lock(place, move, ESCALATING_TURNS - 1)
        return True

    def _strike(self, user: Fighter, target: Fighter, place: int, attack: Attack, factor: int) -> None:
        move, mechanics = attack.move, self._mechanics
        effect, times = move.effect, self._multiplier(user, place, move)
        rolled = factor * (self._roll(attack) if times == 1 else self._roll_multiplied(attack, times))
        damage = self._deal(user, target, rolled)
        if move.hits != (1,):
            for _ in range(1, self._random.choice(move.hits)):
                self._deal(user, target, self._roll(attack) if mechanics.rolls_each_hit else rolled)
        if move.inflicts is Status.BURNED and target.stats.status is Status.FROZEN:
            target.cure()
        if effect is Effect.RECOIL:
            user.hurt(scaled(damage, mechanics.recoil_share))
        elif effect is Effect.DRAIN and user.hp:
            user.heal(scaled(damage, 1 / 2))
        elif effect is Effect.RECHARGE and (target.hp or mechanics.recharges_after_knockout):
            user.lock(place, move, 1)
        elif effect is Effect.TRAP and target.hp:
            user.stored = rolled
            user.lock(place, move, self._random.choice(mechanics.trap_turns))

    def _multiplier(self, user: Fighter, place: int, move: Move) -> int:
        """What the hits before this one multiply its damage by. It also counts this one."""
        if move.volatile is Volatile.RAGING:
            if Volatile.RAGING not in user.stats.volatiles:
                user.streak = 0
                user.gain(Volatile.RAGING)
                if self._mechanics.endless_rage:
                    user.lock(place, move, FOREVER)
            user.streak_turn = user.turns
            return 1 + user.streak
        if move.effect is not Effect.ESCALATE and move.rare is not RareEffect.GROWING:
            return 1
        streak = user.streak if user.streak_turn == user.turns - 1 else 0
        user.streak, user.streak_turn = streak + 1, user.turns
        curled = move.effect is Effect.ESCALATE and Volatile.CURLED in user.stats.volatiles
        return 1 << min(streak, ESCALATING_TURNS - 1) + curled

    def _deal(self, user: Fighter, target: Fighter, damage: int) -> int:
        """One hit, and what reacts to it. Returns the damage that it did."""
        if not (user.stats.reacting or target.stats.reacting):
            damage = min(damage, target.hp)
            target.hp -= damage
            return damage
        volatiles = target.stats.volatiles
        if Volatile.SUBSTITUTE in volatiles:
            target.decoy -= damage
            if target.decoy <= 0:
                target.lose(Volatile.SUBSTITUTE)
            return damage
        endures = Volatile.ENDURING in volatiles or self._item_acts(target, HeldEffect.ENDURE)
        target.taken = damage = max(0, min(damage, target.hp - endures))
        target.hp -= damage
        if target.locked is not None and target.ongoing and target.ongoing.rare is RareEffect.BIDE:
            target.stored += damage
        if Volatile.RAGING in volatiles and self._mechanics.endless_rage:
            self.effects.shift(target, user, "attack", 1, own=True)
        elif Volatile.RAGING in volatiles:
            target.streak += 1
        if Volatile.BONDED in volatiles and not target.hp:
            user.hp = 0
        target.flinched = target.flinched or self._item_acts(user, HeldEffect.FLINCH)
        return damage

    def _item_acts(self, holder: Fighter, effect: HeldEffect) -> bool:
        item = holder.stats.held
        return item is not None and item.when_held is effect and self._draw() < item.chance


def _exposure(target: Fighter, move: Move) -> int:
    """The factor for the move's damage where the target is now. 0 if it is out of reach."""
    if target.ongoing and target.is_doing(Effect.VANISH):
        return dict(move.reaches).get(target.ongoing.name, 0)
    return int(Volatile.PROTECTED not in target.stats.volatiles)


def _typeless_damage(user: Fighter, target: Fighter) -> int:
    """A hit of power 40 without a type, as in confusion."""
    mine, theirs = user.stats.creature, target.stats.creature
    attack, defense = (
        mine.stats.attack,
        theirs.stats.defense << (Volatile.PHYSICAL_SCREEN in theirs.volatiles),
    )
    if max(attack, defense) > 255:
        attack, defense = max(1, attack // 4), max(1, defense // 4)
    return (2 * mine.level // 5 + 2) * 40 * attack // defense // 50 + 2
