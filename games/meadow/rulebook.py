"""Meadow's tables, read from the cartridge, and the engine's formulas."""

from ...bridge.creatures import (
    Creature,
    Damage,
    Effect,
    Item,
    ItemRole,
    KnownMove,
    Mechanics,
    Move,
    Species,
    Stats,
)
from ...bridge.facts import Ability
from .layout import ITEMS, PARTY_SIZE, CreatureRecord, ItemRecord, MoveEffect, Role, Rules

CRITICAL_CHANCE = 1 / 16
LOWEST_ROLL = 13  # in sixteenths
EFFECTS = {MoveEffect.FIRST: Effect.FIRST, MoveEffect.DRAIN: Effect.DRAIN}


def _stats(attack: int, defense: int, speed: int) -> Stats:
    return Stats(attack, defense, speed, attack, defense)


def _grown(base: int, level: int) -> int:
    return base * level // 50 + 5


class MeadowRulebook:
    """The `Rulebook` for Meadow. A place in any of its tables is the engine's number for that entry."""

    party_size = PARTY_SIZE
    bag_size = ITEMS

    def __init__(self, rules: Rules) -> None:
        types = [name.value.decode() for name in rules.type_names]
        self._halves = {
            (attack, defense): halves
            for attack, row in zip(types, rules.chart, strict=True)
            for defense, halves in zip(types, row, strict=True)
        }
        self.moves = {
            (name := move.name.decode()): Move(
                name,
                types[move.type],
                move.power,
                move.accuracy / 100,
                move.pp,
                effect=EFFECTS.get(move.effect, Effect.NONE),
                ability=Ability.CUT if move.effect == MoveEffect.CUT else None,
            )
            for move in rules.moves
        }
        self.move_names = tuple(self.moves)
        self.mechanics = Mechanics(
            foes_spend_pp=True, struggle=self.move_names[0], struggle_recoil=0.0, lowest_roll=LOWEST_ROLL / 16
        )
        self.items = {item.name: item for item in (self._item(raw) for raw in rules.items if raw.name)}
        self.item_names = tuple(self.items)
        teachable = frozenset(item.teaches for item in self.items.values() if item.teaches)
        self.species = {
            (name := kind.name.decode()): Species(
                name,
                (types[kind.type],),
                kind.hp,
                _stats(kind.attack, kind.defense, kind.speed),
                kind.experience,
                teachable,
            )
            for kind in rules.species
        }
        self.species_names = tuple(self.species)
        self._lessons = {
            kind.name.decode(): tuple(zip(kind.learn_levels, kind.learn_moves, strict=True))
            for kind in rules.species
        }

    def _item(self, record: ItemRecord) -> Item:
        teaches = record.role == Role.TEACH
        return Item(
            record.name.decode(),
            ItemRole[Role(record.role).name],
            record.price,
            amount=0 if teaches else record.amount,
            teaches=self.move_names[record.amount] if teaches else None,
            permanent=not record.price,
        )

    def _known(self, move: int, pp: int | None = None) -> KnownMove:
        full = self.moves[self.move_names[move]]
        return KnownMove(full.name, full.pp if pp is None else pp, full.pp)

    def creature(self, record: CreatureRecord) -> Creature:
        species = self.species[self.species_names[record.species]]
        return Creature(
            species.name,
            record.level,
            record.hp,
            record.max_hp,
            _stats(record.attack, record.defense, record.speed),
            species.types,
            tuple(self._known(move, pp) for move, pp in zip(record.moves, record.pp, strict=True) if move),
            experience=record.experience,
        )

    def damage(self, attacker: Creature, defender: Creature, move: str) -> Damage:
        used = self.moves[move]
        force = (attacker.level * 2 // 5 + 2) * used.power // 10
        amount = force * attacker.stats.attack // defender.stats.defense // 5 + 2
        if used.type in attacker.types:
            amount += amount // 2
        amount = amount * self._halves[used.type, defender.types[0]] // 2
        low = max(1, amount * LOWEST_ROLL // 16)
        return Damage(low, amount, used.accuracy, CRITICAL_CHANCE, amount + amount // 2)

    def catch_chance(self, target: Creature, ball: str) -> float:
        whole = 3 * target.max_hp
        return (whole - 2 * target.hp) * 16 // whole * self.items[ball].amount // 16 / 256

    def typical(self, species: str, level: int) -> Creature:
        kind = self.species[species]
        hp = _grown(kind.base_hp, level) + level + 8
        moves = [self._known(move) for at, move in self._lessons[species] if at <= level]
        stats = Stats(*(_grown(base, level) for base in kind.base))
        experience = level * level // 2 * level
        return Creature(species, level, hp, hp, stats, kind.types, tuple(moves[-4:]), experience=experience)
