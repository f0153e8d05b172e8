"""Creatures, moves and items, for any game. Each has the name that the cartridge gives it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from .facts import Ability

MOST_MOVES = 4


class Status(StrEnum):
    """A creature's status ailment."""

    NONE = "none"
    ASLEEP = "asleep"
    POISONED = "poisoned"
    BURNED = "burned"
    FROZEN = "frozen"
    PARALYSED = "paralysed"


class Stats(NamedTuple):
    """A creature's stats, other than HP."""

    attack: int
    defense: int
    speed: int
    special_attack: int
    special_defense: int


class Effect(StrEnum):
    """What a move does beside the damage that `Rulebook.damage` reports."""

    NONE = "none"
    FIRST = "first"  # strikes before the foe
    CHARGE = "charge"  # takes two turns
    VANISH = "vanish"  # takes two turns, the first out of reach
    RECHARGE = "recharge"  # loses the next turn unless it knocks out
    TRAP = "trap"  # holds the foe for some turns
    RAMPAGE = "rampage"  # locks the user in for some turns
    RECOIL = "recoil"
    DRAIN = "drain"
    SACRIFICE = "sacrifice"  # the user faints
    SLEEP = "sleep"
    PARALYSE = "paralyse"
    POISON = "poison"
    RESTORE = "restore"
    OTHER = "other"  # nothing that a battler reasons about


@dataclass(frozen=True)
class Move:
    """A move's entry in the game's tables."""

    name: str
    type: str
    power: int  # 0 for a move that does no damage
    accuracy: float
    pp: int
    special: bool = False
    effect: Effect = Effect.NONE
    ability: Ability | None = None  # such a move is never forgotten


@dataclass(frozen=True)
class Species:
    """A species' entry in the game's tables."""

    name: str
    types: tuple[str, ...]
    base_hp: int
    base: Stats
    base_experience: int
    teachable: frozenset[str] = frozenset()  # moves that items can teach it
    evolves_with: frozenset[str] = frozenset()  # items


class ItemRole(StrEnum):
    """What an item is for."""

    HEAL = "heal"  # `amount` HP, and whatever it `cures`
    CURE = "cure"
    REVIVE = "revive"
    RESTORE_PP = "restore pp"
    CAPTURE = "capture"  # a larger `amount` is better
    TEACH = "teach"
    REPEL = "repel"  # for `amount` steps
    BOOST = "boost"  # raises `stat` for one battle
    GROW = "grow"  # improves a creature for good
    EVOLVE = "evolve"
    HOLD = "hold"  # helps the creature that it is given to: with moves of the type that it `favours`, if any
    RIDE = "ride"
    KEY = "key"
    OTHER = "other"


@dataclass(frozen=True)
class Item:
    """An item's entry in the game's tables."""

    name: str
    role: ItemRole
    price: int = 0
    amount: int = 0
    cures: frozenset[Status] = frozenset()
    teaches: str | None = None
    stat: str | None = None  # a field of Stats, or "special" for both of those
    permanent: bool = False  # it cannot be sold or thrown away
    favours: str | None = None
    bulky: bool = True  # it takes one of the bag's places; others have pockets of their own


class KnownMove(NamedTuple):
    """A move that a creature has, with the uses (PP) that are left."""

    name: str
    pp: int
    max_pp: int
    disabled: bool = False


@dataclass(frozen=True)
class Creature:
    """One creature. Party members are told apart by their place, never by name."""

    species: str
    level: int
    hp: int
    max_hp: int
    stats: Stats  # in battle, with boosts and drops applied
    types: tuple[str, ...]
    moves: tuple[KnownMove, ...]
    status: Status = Status.NONE
    experience: int = 0
    unboosted: Stats | None = None  # in battle, where it differs from `stats`
    aim: float = 1.0  # in battle, multiplies the accuracy of its moves
    evasion: float = 1.0  # in battle, divides the accuracy of moves against it
    mark: int = 0  # outside battle, a number that it keeps for life; 0 in a game that has none
    held: str | None = None  # an item
    friendship: int = 0  # on the game's own scale, where moves depend on it


def average_creature(kind: Species, level: int, learns: Iterable[tuple[int, Move]]) -> Creature:
    """A creature with middling genes, no training, and its last learned moves. `learns` is by level."""
    known = dict.fromkeys(move for since, move in learns if since <= level)
    moves = tuple(KnownMove(move.name, move.pp, move.pp) for move in known)[-MOST_MOVES:]
    hp, *stats = ((base + 8) * level // 50 + 5 for base in (kind.base_hp, *kind.base))
    return Creature(kind.name, level, hp + level + 5, hp + level + 5, Stats(*stats), kind.types, moves)


class Damage(NamedTuple):
    """What one use of a move does if it hits."""

    low: int
    high: int
    hit_chance: float
    critical_chance: float = 0.0
    critical_high: int = 0


class Rulebook(Protocol):
    """A game's tables and formulas."""

    @property
    def species(self) -> Mapping[str, Species]: ...
    @property
    def moves(self) -> Mapping[str, Move]: ...
    @property
    def items(self) -> Mapping[str, Item]: ...
    @property
    def party_size(self) -> int: ...
    @property
    def bag_size(self) -> int:
        """How many kinds of bulky item the bag holds."""
        ...

    def damage(self, attacker: Creature, defender: Creature, move: str) -> Damage:
        """What the move would do. For one without damage, `hit_chance` is the chance of its effect."""
        ...

    def catch_chance(self, target: Creature, ball: str) -> float: ...

    def typical(self, species: str, level: int) -> Creature:
        """A healthy creature with average stats and the moves that a wild one would have."""
        ...
