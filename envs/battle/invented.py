"""Procedurally generated battle systems to train on. No table here comes from a real game."""

from functools import lru_cache
from random import Random

from ...bridge.creatures import (
    Creature,
    Damage,
    Effect,
    Item,
    ItemRole,
    Mechanics,
    Move,
    Rulebook,
    Species,
    Stats,
    Status,
    Volatile,
    average_creature,
)
from ...bridge.opponents import Habit, Opponent, Tactics, Trigger
from .invented_moves import PLAIN, invent_attack, invent_status_move, weighted
from .scenarios import Challenger

WORLDS, TYPES, SPECIES, ATTACKS, STATUS_MOVES = 48, 12, 60, 90, 40
_AILMENTS = frozenset(Status) - {Status.NONE}
_AILING = (Effect.SLEEP, Effect.PARALYSE, Effect.POISON)
_WEATHER_TYPES = ("type 1", "type 2")  # rain helps the first and hinders the second; sun does the reverse
_HABITS = (
    (2, ()),
    (5, (Habit.NO_SECOND_AILMENT,)),
    (2, (Habit.NO_SECOND_AILMENT, Habit.SECOND_TURN_SETUP)),
    (3, (Habit.NO_SECOND_AILMENT, Habit.MOVE_TYPES)),
    (2, (Habit.NOTHING_USELESS, Habit.FIRST_TURN_SETUP, Habit.NOTHING_IMMUNE)),
    (2, (Habit.NOTHING_USELESS, Habit.STRONGEST, Habit.NOTHING_IMMUNE, Habit.KNOCKOUT)),
)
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
        special = {kind: kind != PLAIN and random.random() < 0.55 for kind in types}
        self._critical_boost, self._quick_criticals = random.uniform(1.5, 2), random.random() < 0.7
        self.mechanics = Mechanics(
            ailment_share=random.choice((1 / 16, 1 / 8)),
            seed_share=random.choice((1 / 16, 1 / 8)),
            screen_turns=random.choice((None, 5)),
            thaw_chance=random.choice((0.0, 0.1)),
            moves_on_waking=random.random() < 0.4,
            type_chart={pair: factor for pair, factor in self._chart.items() if factor != 1},
        )
        moves = [invent_attack(random, f"attack {number}", special) for number in range(ATTACKS)]
        self._high_critical = {move.name for move in moves if random.random() < 0.05}  # nearly always
        moves += [invent_status_move(random, f"trick {number}") for number in range(STATUS_MOVES)]
        self.moves, self.items = {move.name: move for move in moves}, {item.name: item for item in _ITEMS}
        self._learnsets: dict[str, list[tuple[int, Move]]] = {}
        self._catch_rates: dict[str, float] = {}
        self.species = {
            name: self._species(random, name) for name in map("species {}".format, range(SPECIES))
        }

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
            return Damage(
                0, 0, 0.0 if rule.effect in _AILING and defender.status is not Status.NONE else chance
            )
        factor = 1.5 if rule.type in attacker.types else 1.0
        for kind in defender.types:
            factor *= self._chart[rule.type, kind]
        if not factor:
            return Damage(0, 0, 0.0)
        if attacker.volatiles or defender.volatiles:
            factor *= _conditions(rule, attacker, defender)
        mine, theirs = attacker.stats, defender.stats
        odds = mine.special_attack / theirs.special_defense if rule.special else mine.attack / theirs.defense
        high = max(1, int(((0.4 * attacker.level + 2) * rule.power * odds / 50 + 2) * factor))
        critical = self.species[attacker.species].base.speed / 512 if self._quick_criticals else 1 / 16
        critical = 0.95 if move in self._high_critical else critical
        low, most = max(1, int(high * 0.85)) * min(rule.hits), max(rule.hits)
        return Damage(low, high * most, chance, critical, int(high * self._critical_boost) * most)

    def catch_chance(self, target: Creature, ball: str) -> float:
        bonus = {Status.NONE: 0.0, Status.ASLEEP: 0.12, Status.FROZEN: 0.12}.get(target.status, 0.06)
        weakness = min(1.0, target.max_hp / 3 / target.hp)
        return min(
            1.0, bonus + self._catch_rates[target.species] * weakness * (0.7 + 0.3 * self.items[ball].amount)
        )


def _conditions(move: Move, attacker: Creature, defender: Creature) -> float:
    """What screens and weather multiply a move's damage by."""
    screen = Volatile.SPECIAL_SCREEN if move.special else Volatile.PHYSICAL_SCREEN
    factor = 0.5 if screen in defender.volatiles else 1.0
    for weather, helped in zip((Volatile.RAIN, Volatile.SUN), _WEATHER_TYPES, strict=True):
        if weather in attacker.volatiles and move.type in _WEATHER_TYPES:
            factor *= 1.5 if move.type == helped else 0.5
    return factor


_world = lru_cache(maxsize=2 * WORLDS)(InventedRulebook)


class InventedOpponents:
    """An `OpponentPool` over generated games. Held-out ones have their own species, moves and type chart."""

    top_level = 70

    def __init__(self, held_out: bool = False) -> None:
        self._first = WORLDS * held_out

    def pick(self, random: Random, wild: bool) -> tuple[Rulebook, Challenger]:
        rules, level = _world(self._first + random.randrange(WORLDS)), random.triangular(4, 62, 24)
        species = list(rules.species)
        if random.random() < 0.6:  # most trainers keep to a type
            favourite = rules.species[random.choice(species)].types[0]
            species = [name for name in species if favourite in rules.species[name].types]
        size = 1 if wild else random.choices(range(1, 7), (3, 6, 6, 3, 2, 1))[0]
        party = tuple(
            rules.typical(random.choice(species), round(level + random.uniform(-1, 2))) for _ in range(size)
        )
        if wild:
            return rules, Challenger(None, Opponent(party, wild=True))
        return rules, Challenger("trainer", Opponent(party, _tactics(random, level)))


def _tactics(random: Random, level: float) -> Tactics:
    """A trainer's habits. One in six also carries a potion that suits its level."""
    habits = weighted(random, _HABITS)
    if random.random() < 5 / 6:
        return Tactics(habits)
    potion = min(_ITEMS[:5], key=lambda item: abs(item.amount - 2.5 * level)).name
    return Tactics(habits, (Trigger(potion, random.choice((0.25, 0.5, 1.0)), 0.2),), (potion,))
