"""All that is read from the cartridge once, put together."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ....bridge.geography import Area, Atlas, Cell, Tile, WildTable
from ...banks import Image
from ...pokemon.aliases import with_aliases
from .. import addresses as at
from .links import LinkBuilder
from .maps import MapKind, RawMap, read_maps
from .mechanisms import fit_doors, levers, read_variants
from .places import AREA_IDS, KANTO, area_name
from .rulebook import CrystalRulebook
from .terrain import read_fences, read_roles, role_table
from .things import ObjectTable, read_objects
from .wild import NIGHT, read_gifts, read_land, read_water


class Landing(NamedTuple):
    """A town that can be flown to."""

    stop: int  # its place on the map from which a flight is chosen
    bit: int  # among those that say where the player has been
    cell: Cell


@dataclass(frozen=True, eq=False)
class World:
    """The game's static data: the atlas and the rules, and the raw tables that they were made from."""

    rom: Image
    rules: CrystalRulebook
    maps: dict[str, RawMap]
    objects: ObjectTable
    landings: dict[str, Landing]
    atlas: Atlas


def _landings(rom: Image) -> dict[str, Landing]:
    landings = {}
    for stop, (_, bit) in enumerate(rom.rows(at.Flypoints, 2)):
        group, place, x, y = rom.read(at.SpawnPoints + 4 * bit, 4)
        if (area := AREA_IDS.get((group, place))) and area not in KANTO:
            landings[area] = Landing(stop, bit, (x, y))
    return landings


@lru_cache(maxsize=2)
def read_world(image: bytes, time: int = NIGHT) -> World:
    """Parses a cartridge image. Its wild creatures depend on the time of day."""
    rom = Image(image)
    rules, maps, landings, table = CrystalRulebook(rom, time), read_maps(rom), _landings(rom), role_table(rom)
    objects, wild = read_objects(rom, maps, rules), read_land(rom, rules.species_names, time)
    water = read_water(rom, rules, time)
    roles = {area: read_roles(raw, table, area in wild) for area, raw in maps.items()}
    variants = {area: read_variants(rom, raw, objects) for area, raw in maps.items()}
    linker = LinkBuilder(rom, maps, roles, variants)

    def area(raw: RawMap) -> Area:
        land = wild.get(raw.id, WildTable((), 0.0))
        return Area(
            raw.id,
            area_name(raw.id),
            roles[raw.id],
            read_fences(raw),
            links=linker.links(raw),
            things=tuple(objects.things[raw.id]),
            doors=tuple(fit_doors(raw, variants[raw.id], table, objects)),
            wild=land.encounters,
            encounter_rate=land.rate,
            outdoors=raw.outdoors and raw.id not in KANTO,
            landing=landings[raw.id].cell if raw.id in landings else None,
            rideable=raw.outdoors or raw.setting in (MapKind.CAVE, MapKind.GATE),
            dark=raw.dark,
            water=tuple(water[raw.id]) if Tile.WATER in roles[raw.id] else (),
        )

    areas = with_aliases(
        {raw.id: area(raw) for raw in maps.values()}, Path(__file__).with_name("aliases.toml")
    )
    atlas = Atlas(areas, tuple(levers(rom, maps, objects)), read_gifts(rules))
    return World(rom, rules, maps, objects, landings, atlas)
