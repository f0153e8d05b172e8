"""The tables of wild creatures: on land, on water and for each rod. Also who gives rods and creatures."""

from collections import defaultdict
from collections.abc import Iterator

from ....bridge.geography import Encounter, Gift, Tile, WildTable
from ...banks import Image
from .. import addresses as at
from .maps import entry_of
from .places import AREA_IDS
from .rulebook import CrystalRulebook

MORNING, DAY, NIGHT = range(3)  # as the tables are ordered
RODS = (0x3A, 0x3B, 0x3D)
_SLOTS, _WATER_SLOTS, _TIMES = 7, 3, 3
_FISH_GROUP, _GROUP_SIZE = 8, 7  # its place in a map's entry, and the length of its own
_ASLEEP = "ruins-hall"  # nothing is met there until a picture puzzle has been solved
_ROD_GIVERS = {"route-32-center/fisher": RODS[0], "olivine-anglers-house/fisher": RODS[1]}
_CREATURE_GIVERS = (
    "violet-center/scientist",
    "bills-home/bill",
    "mt-mortar-b1f/kiyo",
    "dragon-shrine/elder-1",
)


def _encounters(
    rom: Image, species: list[str], slots: bytes, chances: int, count: int
) -> tuple[Encounter, ...]:
    steps = [0, *rom.read(chances, 2 * count)[::2]]
    return tuple(
        Encounter(species[slots[2 * n + 1]], slots[2 * n], (steps[n + 1] - steps[n]) / 100)
        for n in range(count)
    )


def read_land(rom: Image, species: list[str], time: int) -> dict[str, WildTable]:
    """By area: what is met on foot at this time of day."""
    wild = {}
    for table in (at.JohtoGrassWildMons, at.KantoGrassWildMons):
        for row in rom.rows(table, 2 + _TIMES + 2 * _SLOTS * _TIMES):
            if (area := AREA_IDS.get((row[0], row[1]))) and area != _ASLEEP:
                slots = row[2 + _TIMES + 2 * _SLOTS * time :]
                met = _encounters(rom, species, slots, at.GrassMonProbTable, _SLOTS)
                wild[area] = WildTable(met, row[2 + time] / 256)
    return wild


def read_water(rom: Image, rules: CrystalRulebook, time: int) -> dict[str, list[WildTable]]:
    """By area: what is met by swimming, and with each rod at this time of day. Swarms are left out."""
    wild, species = defaultdict[str, list[WildTable]](list), rules.species_names
    for table in (at.JohtoWaterWildMons, at.KantoWaterWildMons):
        for row in rom.rows(table, 3 + 2 * _WATER_SLOTS):
            if area := AREA_IDS.get((row[0], row[1])):
                met = _encounters(rom, species, row[3:], at.WaterMonProbTable, _WATER_SLOTS)
                wild[area].append(WildTable(met, row[2] / 256, Tile.WATER))
    for number, area in AREA_IDS.items():
        group = rom.image[entry_of(rom, number) + _FISH_GROUP]
        entry = at.FishGroups + _GROUP_SIZE * (group - 1)
        for place, rod in enumerate(RODS if group else ()):
            met = tuple(_bites(rom, species, rom.follow(entry + 1 + 2 * place), time))
            wild[area].append(WildTable(met, rom.image[entry] / 256, Tile.WATER, rules.item_names[rod]))
    return wild


def _bites(rom: Image, species: list[str], offset: int, time: int) -> Iterator[Encounter]:
    """Each row has the highest draw that picks it. One with no species points to a pair: day and night."""
    below = -1
    while below < 0xFF:
        highest, kind, level = rom.read(offset, 3)
        if not kind:
            kind, level = rom.read(at.TimeFishGroups + 4 * level + 2 * (time == NIGHT), 2)
        yield Encounter(species[kind], level, (highest - below) / 256)
        below, offset = highest, offset + 3


def read_gifts(rules: CrystalRulebook) -> dict[str, Gift]:
    rods = {giver: Gift(rules.item_names[rod]) for giver, rod in _ROD_GIVERS.items()}
    return rods | dict.fromkeys(_CREATURE_GIVERS, Gift(needs_place=True))
