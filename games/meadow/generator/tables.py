"""Types, moves and items, and the species that a seed makes of them."""

from random import Random

from ..layout import ItemRecord, MoveEffect, MoveRecord, Role, SpeciesRecord
from .names import Names

ELEMENTS = ("Plain", "Leaf", "Flame", "Tide", "Stone", "Spark")
BEATS = {
    "Leaf": ("Tide", "Stone"),
    "Flame": ("Leaf",),
    "Tide": ("Flame",),
    "Stone": ("Spark", "Flame"),
    "Spark": ("Tide",),
}
STARTERS = (0, 1, 2)
SPECIES_ELEMENTS = ("Leaf", "Flame", "Tide", "Plain", "Plain", "Stone", *ELEMENTS)
LESSON_LEVELS = (1, 4, 8, 12, 16, 21)

# Name: type, power, accuracy, PP, effect. Each type but the first has a weak move and then a strong one.
MOVES = {
    "Scramble": ("Plain", 30, 100, 1, MoveEffect.NONE),
    "Bump": ("Plain", 40, 100, 35, MoveEffect.NONE),
    "Dart": ("Plain", 40, 100, 25, MoveEffect.FIRST),
    "Wallop": ("Plain", 80, 85, 15, MoveEffect.NONE),
    "Snip": ("Plain", 55, 100, 30, MoveEffect.CUT),
    "Nip Bud": ("Leaf", 40, 100, 25, MoveEffect.NONE),
    "Taproot": ("Leaf", 60, 100, 15, MoveEffect.DRAIN),
    "Singe": ("Flame", 40, 100, 25, MoveEffect.NONE),
    "Bonfire": ("Flame", 70, 95, 15, MoveEffect.NONE),
    "Squirt": ("Tide", 40, 100, 25, MoveEffect.NONE),
    "Breaker": ("Tide", 70, 95, 15, MoveEffect.NONE),
    "Pebble": ("Stone", 40, 100, 25, MoveEffect.NONE),
    "Cairn": ("Stone", 75, 90, 15, MoveEffect.NONE),
    "Tingle": ("Spark", 40, 100, 25, MoveEffect.NONE),
    "Crackle": ("Spark", 70, 95, 15, MoveEffect.NONE),
    "Tumble": ("Plain", 60, 100, 20, MoveEffect.NONE),
}
MOVE_NAMES = list(MOVES)

TONIC, BREW, ROOT = "Tonic", "Hearty Brew", "Wake Root"
NET, SNARE, SCROLL = "Twine Net", "Silk Snare", "Snip Scroll"
# Name: role, amount, price. What has no price cannot be sold or tossed.
GOODS = {
    TONIC: (Role.HEAL, 25, 80),
    BREW: (Role.HEAL, 60, 200),
    ROOT: (Role.REVIVE, 0, 400),
    NET: (Role.CAPTURE, 200, 60),
    SNARE: (Role.CAPTURE, 255, 150),
    SCROLL: (Role.TEACH, MOVE_NAMES.index("Snip"), 0),
}


def halves(attack: str, defense: str) -> int:
    """A move's effect on a type, in halves."""
    if defense in BEATS.get(attack, ()):
        return 4
    return 1 if attack in BEATS.get(defense, ()) else 2


def move_records() -> list[MoveRecord]:
    return [MoveRecord(name.encode(), ELEMENTS.index(kind), *rest) for name, (kind, *rest) in MOVES.items()]


def item_records(items: list[str]) -> list[ItemRecord]:
    return [ItemRecord(name.encode(), *GOODS.get(name, (Role.KEY, 0, 0))) for name in items]


def _attacks(element: str) -> list[str]:
    return [name for name, move in MOVES.items() if move[0] == element]


def invent_species(rng: Random, names: Names) -> list[SpeciesRecord]:
    records = []
    for index, element in enumerate(SPECIES_ELEMENTS):
        spare, _ = _attacks(rng.choice([other for other in ELEMENTS[1:] if other != element]))
        if element == "Plain":
            lessons = "Bump", "Dart", spare, "Tumble", "Wallop", "Cairn"
        else:
            weak, strong = _attacks(element)
            lessons = "Bump", weak, "Dart", spare, strong, "Wallop"
        stats = [rng.randint(58, 72) if index in STARTERS else rng.randint(40, 62) for _ in range(4)]
        name = names.species(element).encode()
        moves = tuple(map(MOVE_NAMES.index, lessons))
        records.append(
            SpeciesRecord(name, ELEMENTS.index(element), *stats, sum(stats) // 3, LESSON_LEVELS, moves)
        )
    return records
