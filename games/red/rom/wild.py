"""The tables of wild creatures: on land, on water and for each rod. Also who gives rods and creatures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....bridge.geography import Admission, Encounter, Gift, Grid, Tile, WildTable
from ...pokemon.maps import blocks_to_cells
from .image import Rom
from .items import SAFARI_BALL
from .maps import RawMap
from .rulebook import RedRulebook
from .terrain import WATER

OLD_ROD, GOOD_ROD, SUPER_ROD = 0x4C, 0x4D, 0x4E
SAFARI_FEE = 500
_SLOTS = 10
_LOAD_BC = 0x01  # the instruction that holds the old rod's one creature
_ROD_GIVERS = {
    "vermilion-old-rod-house/angler": OLD_ROD,
    "fuchsia-good-rod-house/angler": GOOD_ROD,
    "route-12-super-rod-house/angler": SUPER_ROD,
}
_CREATURE_GIVERS = (
    "mt-moon-center/man",
    "celadon-mansion-roof-house/ball",
    "fighting-dojo/ball-1",
    "fighting-dojo/ball-2",
    "silph-co-7f/office-man-1",
    "cinnabar-lab-fossil-room/scientist-1",
)


def _table(rom: Rom, offset: int, rules: RedRulebook, tile: Tile) -> WildTable:
    """A rate, and after any but zero its slots."""
    if not (rate := rom.image[offset]):
        return WildTable((), 0.0, tile)
    bounds = [-1, *rom.read(rom.at.WildMonEncounterSlotChances, 2 * _SLOTS)[::2]]
    slots = rom.read(offset + 1, 2 * _SLOTS)
    met = tuple(
        Encounter(rules.species_names[slots[2 * n + 1]], slots[2 * n], (bounds[n + 1] - bounds[n]) / 256)
        for n in range(_SLOTS)
    )
    return WildTable(met, rate / 256, tile)


def read_land(rom: Rom, number: int, rules: RedRulebook) -> WildTable:
    """What is met on foot, on the map with this number."""
    return _table(rom, rom.follow(rom.at.WildDataPointers + 2 * number), rules, Tile.GRASS)


def read_water(rom: Rom, raw: RawMap, roles: Grid, rules: RedRulebook) -> tuple[WildTable, ...]:
    """What is met by swimming and with each rod."""
    if Tile.WATER not in roles:
        return ()
    land = rom.follow(rom.at.WildDataPointers + 2 * raw.number)
    afloat = _table(rom, land + 1 + 2 * _SLOTS * bool(rom.image[land]), rules, Tile.WATER)
    # The game tests both of a cell's lower tiles, and along a shore one of them is land.
    open_water = (raw.tiles == WATER) & (blocks_to_cells(raw.blocks, raw.tileset.underfoot) == WATER)
    shores = np.argwhere((roles == Tile.WATER) & ~open_water).tolist()
    tables = [replace(afloat, barren=tuple((x, y) for y, x in shores))]
    for rod, slots, bites in _rods(rom, raw.number):
        if rules.species_names.keys() >= set(slots[1::2]):  # a hack may have laid its tables out anew
            pairs = zip(slots[::2], slots[1::2], strict=True)
            met = tuple(Encounter(rules.species_names[kind], level, 2 / len(slots)) for level, kind in pairs)
            tables.append(WildTable(met, bites, Tile.WATER, rules.item_by_number[rod].name))
    return tuple(table for table in tables if table.encounters)


def _rods(rom: Rom, number: int) -> Iterator[tuple[int, bytes, float]]:
    """Each rod with its levels and species, which are equally likely, and the chance of a bite.

    The better rods draw again until they miss, which is half of the time, or draw a slot in use out of four.
    """
    at = rom.at
    if at.ItemUseOldRod and rom.image[at.ItemUseOldRod + 6] == _LOAD_BC:
        yield OLD_ROD, rom.read(at.ItemUseOldRod + 7, 2)[::-1], 1.0
    if at.GoodRodMons:
        yield GOOD_ROD, rom.read(at.GoodRodMons, 4), 2 / (2 + 4)
    for place, row in enumerate(rom.rows(at.SuperRodData, 3) if at.SuperRodData else ()):
        if row[0] == number:
            count = rom.image[group := rom.follow(at.SuperRodData + 3 * place + 1)]
            yield SUPER_ROD, rom.read(group + 1, 2 * count), count / (count + 4)


def read_gifts(rules: RedRulebook) -> dict[str, Gift]:
    rods = {giver: Gift(rules.item_by_number[rod].name) for giver, rod in _ROD_GIVERS.items()}
    return rods | dict.fromkeys(_CREATURE_GIVERS, Gift())


def safari_terms(rules: RedRulebook) -> Admission:
    """A creature runs with a chance of its speed in 128, and those of the Safari Zone have about 45."""
    return Admission(SAFARI_FEE, 500, rules.item_by_number[SAFARI_BALL].name, 30, flight_chance=0.35)
