"""An optimistic Monte Carlo estimate of the chance that a party and its medicine beat a whole team.

The simplifications favour the party: switches are free, PP lasts, its status is ignored, medicine is used
with hindsight, and the foe picks its moves at random and uses no items.
"""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..creatures import Creature, Damage, Effect, ItemRole, Rulebook
from .matchups import mean_damage, usable
from .remedies import carried

MIN_WIN_CHANCE = 0.05  # below it, a battle is hopeless
ROLLOUTS = 200
MAX_TURNS = 300  # a rollout that lasts so long counts as won
DAMAGE_BONUS = 1.1  # multiplies the party's damage, for levels gained in the battle and for side effects
STATUS_MOVE_BONUS = 1.25  # multiplies it again, for a member with status moves or a bag with boosts
DISABLED_SHARE = 0.5  # of the foe's turns, lost against a member with one of these effects
_DISABLING = (Effect.SLEEP, Effect.PARALYSE, Effect.TRAP, Effect.VANISH, Effect.RESTORE, Effect.REST)


class _Attack(NamedTuple):
    damage: Damage
    effect: Effect


class _Matchup(NamedTuple):
    """One member of the party against one foe."""

    attacks: list[_Attack]  # the member's, the strongest first
    foe_attacks: list[_Attack]
    bonus: float  # multiplies the member's damage
    faster: bool
    disables: bool
    foe_damage: float  # the mean for a turn
    total_damage: float  # that the member should deal before it faints


def _attack(attacker: Creature, defender: Creature, move: str, rules: Rulebook) -> _Attack:
    return _Attack(rules.damage(attacker, defender, move), rules.moves[move].effect)


def _matchup(mine: Creature, foe: Creature, bag: Mapping[str, int], rules: Rulebook) -> _Matchup:
    moves = [name for _, name in usable(mine)]
    if carried(bag, rules, ItemRole.RESTORE_PP) or not any(rules.moves[name].power for name in moves):
        moves = [move.name for move in mine.moves]  # an attack without PP stands in for Struggle
    boosted = bool(carried(bag, rules, ItemRole.BOOST))
    has_status_move = not all(rules.moves[name].power for name in moves)
    bonus = DAMAGE_BONUS * (STATUS_MOVE_BONUS if boosted or has_status_move else 1.0)
    disables = any(rules.moves[name].effect in _DISABLING for name in moves)
    dealt = {name: mean_damage(mine, foe, name, rules) for name in moves}
    taken = sum(mean_damage(foe, mine, move.name, rules) for move in foe.moves) / max(1, len(foe.moves))
    taken *= 1 - DISABLED_SHARE * disables
    return _Matchup(
        attacks=[_attack(mine, foe, name, rules) for name in sorted(dealt, key=lambda name: -dealt[name])],
        foe_attacks=[_attack(foe, mine, move.name, rules) for move in foe.moves],
        bonus=bonus,
        faster=boosted or mine.stats.speed >= foe.stats.speed,
        disables=disables,
        foe_damage=taken,
        total_damage=bonus * max(dealt.values(), default=0.0) * mine.max_hp / max(taken, 0.1),
    )


def _roll(damage: Damage, rng: random.Random) -> float:
    if not damage.high or rng.random() >= damage.hit_chance:
        return 0.0
    critical = rng.random() < damage.critical_chance
    return rng.uniform(damage.low, damage.high) * (damage.critical_high / damage.high if critical else 1.0)


class _Rollout:
    """One simulated battle. `potions` and `revives` are the HP that each item gives, the largest last."""

    def __init__(
        self, party: Sequence[Creature], potions: list[int], revives: list[int], rng: random.Random
    ) -> None:
        self._party, self._potions, self._revives, self._rng = party, list(potions), list(revives), rng
        self._hp = [float(one.hp) for one in party]
        self._turns = 0

    def beats(self, foe: Creature, matchups: Sequence[_Matchup]) -> bool:
        """Fights the next foe, with the best member first."""
        foe_hp = float(foe.hp)
        ranked = sorted(range(len(matchups)), key=lambda at: -matchups[at].total_damage)
        while foe_hp > 0 and self._turns < MAX_TURNS:
            self._turns += 1
            if self._hp[ranked[0]] <= 0 and self._revives:
                full = self._party[ranked[0]].max_hp
                self._hp[ranked[0]] = min(full, self._revives.pop() or full / 2)
            member = next((at for at in ranked if self._hp[at] > 0), None)
            if member is None:
                return False
            foe_hp = self._turn(member, matchups[member], foe_hp)
        return True

    def _turn(self, member: int, matchup: _Matchup, foe_hp: float) -> float:
        """The foe's HP after one turn."""
        priority = (one.damage.high for one in matchup.attacks if one.effect is Effect.FIRST)
        if max(priority, default=0) * matchup.bonus >= foe_hp:
            return 0.0
        if matchup.faster and (foe_hp := foe_hp - self._deal(member, matchup)) <= 0:
            return foe_hp
        if matchup.foe_attacks and not (matchup.disables and self._rng.random() < DISABLED_SHARE):
            damage, effect = self._rng.choice(matchup.foe_attacks)
            self._take(member, _roll(damage, self._rng) / (2 if effect is Effect.CHARGE else 1), matchup)
            if effect is Effect.SACRIFICE:
                return 0.0
        return foe_hp if matchup.faster or self._hp[member] <= 0 else foe_hp - self._deal(member, matchup)

    def _deal(self, member: int, matchup: _Matchup) -> float:
        """The damage of the member's strongest attack, which also drains if any of its attacks does."""
        if not matchup.attacks:
            return 0.0
        dealt = matchup.bonus * _roll(matchup.attacks[0].damage, self._rng)
        if any(one.effect is Effect.DRAIN for one in matchup.attacks):
            self._hp[member] = min(self._party[member].max_hp, self._hp[member] + dealt / 2)
        return dealt

    def _take(self, member: int, damage: float, matchup: _Matchup) -> None:
        """A hit on the member. Potions come just before a fatal one, and each costs a turn's mean damage."""
        hp, full, potions = self._hp[member], self._party[member].max_hp, self._potions
        while hp <= damage < full and potions:
            healed = min(full, hp + potions[-1]) - matchup.foe_damage
            if healed <= hp:
                break
            hp = healed
            potions.pop()
        self._hp[member] = hp - damage


def win_chance(
    party: Sequence[Creature], bag: Mapping[str, int], foes: Sequence[Creature], rules: Rulebook
) -> float:
    """The share of rollouts that beat all the foes. The seed is fixed, so that runs repeat."""
    if not party:
        return 0.0
    potions, revives = (
        sorted(item.amount for item in carried(bag, rules, role) for _ in range(bag[item.name]))
        for role in (ItemRole.HEAL, ItemRole.REVIVE)
    )
    matchups = [[_matchup(mine, foe, bag, rules) for mine in party] for foe in foes]
    rng = random.Random(0)
    rollouts = (_Rollout(party, potions, revives, rng) for _ in range(ROLLOUTS))
    return sum(all(map(rollout.beats, foes, matchups)) for rollout in rollouts) / ROLLOUTS


def is_hopeless(
    party: Sequence[Creature], bag: Mapping[str, int], foes: Sequence[Creature], rules: Rulebook
) -> bool:
    """Whether the party all but cannot beat these foes, even by the optimistic estimate."""
    return win_chance(party, bag, foes, rules) < MIN_WIN_CHANCE
