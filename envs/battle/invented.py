"""Procedurally generated battle systems to train on. No table here comes from a real game."""

from functools import lru_cache
from random import Random

from ...bridge.creatures import (
    Creature,
    Damage,
    Effect,
    Item,
    ItemRole,
    Move,
    Rulebook,
    Species,
    Stats,
    Status,
    average_creature,
)
from ...bridge.geography import Specimen
from .scenarios import Opponent

WORLDS, TYPES, SPECIES, ATTACKS, STATUS_MOVES = 48, 12, 60, 90, 40
PLAIN = "type 0"  # the commonest, and strong against nothing
_AILMENTS = frozenset(Status) - {Status.NONE}
_ATTACK_EFFECTS = {
    Effect.NONE: 70,
    Effect.FIRST: 4,
    Effect.CHARGE: 4,
    Effect.VANISH: 3,
    Effect.RECHARGE: 2,
    Effect.TRAP: 4,
    Effect.RAMPAGE: 4,
    Effect.RECOIL: 4,
    Effect.DRAIN: 3,
    Effect.SACRIFICE: 2,
}
_STATUS_EFFECTS = {
    Effect.OTHER: 72,
    Effect.SLEEP: 10,
    Effect.PARALYSE: 6,
    Effect.POISON: 6,
    Effect.RESTORE: 5,
}
_POWERS = {
    Effect.FIRST: (30, 50),
    Effect.CHARGE: (80, 140),
    Effect.RECHARGE: (120, 160),
    Effect.TRAP: (15, 35),
    Effect.RECOIL: (70, 120),
    Effect.DRAIN: (20, 60),
    Effect.SACRIFICE: (250, 340),
}
_ITEMS = (
    *(Item(f"potion {hp}", ItemRole.HEAL, 10 * hp, hp) for hp in (20, 40, 60, 100, 200)),
    Item("panacea", ItemRole.HEAL, 3000, 999, _AILMENTS),
    Item("cure", ItemRole.CURE, 500, cures=_AILMENTS),
    *(
        Item(f"cure for {status}", ItemRole.CURE, 200, cures=frozenset({status}))
        for status in sorted(_AILMENTS)
    ),
    Item("reviver", ItemRole.REVIVE, 1500),
    Item("full reviver", ItemRole.REVIVE, 4000, 999),
    Item("tonic", ItemRole.RESTORE_PP, 1000, 10),
    *(
        Item(f"{stat} boost", ItemRole.BOOST, 400, stat=stat)
        for stat in ("attack", "defense", "speed", "special")
    ),
    *(Item(f"ball {grade}", ItemRole.CAPTURE, 200 * grade, grade) for grade in (1, 2, 3)),
)


class InventedRulebook:
    """A generated `Rulebook`. The seed picks the type chart, moves, species and critical-hit rules."""

    party_size = 6
    bag_size = 20

    def __init__(self, seed: int) -> None:
        random = Random(f"invented/{seed}")
        self._types = types = [f"type {number}" for number in range(TYPES)]
        self._chart = {
            (attack, defence): random.choices((0, 0.5, 1, 2), (3, 16, 65, 18 * (attack != PLAIN)))[0]
            for attack in types
            for defence in types
        }
        self._special = {kind for kind in types[1:] if random.random() < 0.55}
        self._critical_boost, self._quick_criticals = random.uniform(1.5, 2), random.random() < 0.7
        self._spread: dict[str, float] = {}  # the lowest roll, over the highest
        self._high_critical: set[str] = set()  # moves that are nearly always critical
        moves = [self._attack(random, f"attack {number}") for number in range(ATTACKS)]
        moves += [self._status_move(random, f"trick {number}") for number in range(STATUS_MOVES)]
        self.moves, self.items = {move.name: move for move in moves}, {item.name: item for item in _ITEMS}
        self._learnsets: dict[str, list[tuple[int, Move]]] = {}
        self._catch_rates: dict[str, float] = {}
        self.species = {
            name: self._species(random, name) for name in map("species {}".format, range(SPECIES))
        }

    def _attack(self, random: Random, name: str) -> Move:
        effect = random.choices(list(_ATTACK_EFFECTS), list(_ATTACK_EFFECTS.values()))[0]
        kind = PLAIN if random.random() < 0.35 else random.choice(self._types)
        power = random.randint(*_POWERS.get(effect, (20, 120)))
        self._spread[name] = 0.35 if random.random() < 0.1 else 0.85
        if random.random() < 0.05:
            self._high_critical.add(name)
        accuracy = random.choices((0.996, 0.95, 0.85, 0.7), (6, 2, 2, 1))[0]
        return Move(name, kind, power, accuracy, max(5, 40 - power // 3), kind in self._special, effect)

    def _status_move(self, random: Random, name: str) -> Move:
        effect = random.choices(list(_STATUS_EFFECTS), list(_STATUS_EFFECTS.values()))[0]
        accuracy = random.choice((0.55, 0.6, 0.75, 0.75, 0.996) if effect is Effect.SLEEP else (0.75, 0.996))
        return Move(name, PLAIN, 0, accuracy, random.choice((15, 20, 30)), effect=effect)

    def _species(self, random: Random, name: str) -> Species:
        types = tuple(random.sample(self._types, random.choice((1, 1, 2))))
        grade = random.uniform(42, 98)
        hp, attack, defense, speed, special = (int(grade * random.uniform(0.55, 1.45)) for _ in range(5))
        attacks = [move for move in self.moves.values() if move.power]
        status_moves = [move for move in self.moves.values() if not move.power]
        natural, learnset = [move for move in attacks if move.type in (PLAIN, *types)], []
        own = [move for move in natural if move.type in types]
        for level in (1, 1, *sorted(random.sample(range(1, 55), random.randint(2, 7)))):
            if learnset and random.random() < 0.45:
                learnset.append((level, random.choice(status_moves)))
            else:
                choices = random.choices((own or natural, natural, attacks), (4, 4, 1))[0]
                offered = random.sample(choices, min(3, len(choices)))
                learnset.append((level, min(offered, key=lambda move: abs(move.power - 35 - 1.5 * level))))
        self._learnsets[name], self._catch_rates[name] = learnset, random.choice((0.18, 0.3, 0.5, 0.75, 1.0))
        teachable = frozenset(move.name for move in random.sample(attacks, 15))
        return Species(
            name, types, hp, Stats(attack, defense, speed, special, special), int(grade), teachable
        )

    def typical(self, species: str, level: int) -> Creature:
        return average_creature(self.species[species], level, self._learnsets[species])

    def damage(self, attacker: Creature, defender: Creature, move: str) -> Damage:
        rule = self.moves[move]
        chance = min(1.0, rule.accuracy * attacker.aim / defender.evasion)
        if not rule.power:
            harmless = rule.effect in (Effect.OTHER, Effect.RESTORE)
            return Damage(0, 0, chance if harmless or defender.status is Status.NONE else 0.0)
        factor = 1.5 if rule.type in attacker.types else 1.0
        for kind in defender.types:
            factor *= self._chart[rule.type, kind]
        if not factor:
            return Damage(0, 0, 0.0)
        mine, theirs = attacker.stats, defender.stats
        odds = mine.special_attack / theirs.special_defense if rule.special else mine.attack / theirs.defense
        high = max(1, int(((0.4 * attacker.level + 2) * rule.power * odds / 50 + 2) * factor))
        critical = self.species[attacker.species].base.speed / 512 if self._quick_criticals else 1 / 16
        critical = 0.95 if move in self._high_critical else critical
        low = max(1, int(high * self._spread[move]))
        return Damage(low, high, chance, critical, int(high * self._critical_boost))

    def catch_chance(self, target: Creature, ball: str) -> float:
        bonus = {Status.NONE: 0.0, Status.ASLEEP: 0.12, Status.FROZEN: 0.12}.get(target.status, 0.06)
        weakness = min(1.0, target.max_hp / 3 / target.hp)
        return min(
            1.0, bonus + self._catch_rates[target.species] * weakness * (0.7 + 0.3 * self.items[ball].amount)
        )


_world = lru_cache(maxsize=2 * WORLDS)(InventedRulebook)


class InventedOpponents:
    """An `OpponentPool` over generated games. Held-out ones have their own species, moves and type chart."""

    top_level = 70

    def __init__(self, held_out: bool = False) -> None:
        self._first = WORLDS * held_out

    def pick(self, random: Random, wild: bool) -> tuple[Rulebook, Opponent]:
        rules, level = _world(self._first + random.randrange(WORLDS)), random.triangular(4, 62, 24)
        species = list(rules.species)
        if random.random() < 0.6:  # most trainers keep to a type
            favourite = rules.species[random.choice(species)].types[0]
            species = [name for name in species if favourite in rules.species[name].types]
        size = 1 if wild else random.choices(range(1, 7), (3, 6, 6, 3, 2, 1))[0]
        party = tuple(
            Specimen(random.choice(species), round(level + random.uniform(-1, 2))) for _ in range(size)
        )
        return rules, Opponent(None if wild else "trainer", party)
