"""All that is read from the cartridge once, put together."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ....bridge.geography import Area, Atlas, Position
from ...pokemon.aliases import with_aliases
from ..addresses import Addresses
from ..editions import addresses_of
from .image import Rom
from .links import LinkBuilder
from .maps import RawMap, read_maps
from .mechanisms import fit_doors, levers
from .places import TOWNS, area_name
from .rulebook import RedRulebook
from .terrain import read_fences, read_roles
from .things import ObjectTable, read_objects
from .wild import read_gifts, read_land, read_water, safari_terms

ROADSIDE_CENTERS = 2


@dataclass(frozen=True, eq=False)
class World:
    """The game's static data: the atlas and the rules, and the raw tables that they were made from."""

    rom: Rom
    rules: RedRulebook
    maps: dict[int, RawMap]
    objects: ObjectTable
    atlas: Atlas
    landings: dict[int, Position]  # by map number: where a flight, an escape or a blackout ends


def _landings(rom: Rom, maps: dict[int, RawMap]) -> dict[int, Position]:
    landings = {}
    for place in range(TOWNS + ROADSIDE_CENTERS):
        row = rom.at.FlyWarpDataPtr + 4 * place
        if raw := maps.get(place if place < TOWNS else rom.image[row]):
            y, x = rom.read(rom.follow(row + 2) + 2, 2)
            landings.setdefault(raw.number, Position(raw.id, x, y))
    return landings


@lru_cache(maxsize=2)
def read_world(image: bytes, at: Addresses | None = None) -> World:
    """Parses a cartridge image. Without addresses, it must be one of the editions."""
    rom = Rom(image, at or addresses_of(image))
    rules, maps = RedRulebook(rom), read_maps(rom)
    objects = read_objects(rom, maps, rules)
    doors = fit_doors(maps, objects, rules, rom.at)
    wild = {number: read_land(rom, number, rules) for number in maps}
    roles = {number: read_roles(rom, raw, bool(wild[number].encounters)) for number, raw in maps.items()}
    linker, cycling = LinkBuilder(rom, maps, roles, rules), rom.until(rom.at.BikeRidingTilesets)

    landings = _landings(rom, maps)

    def area(raw: RawMap) -> Area:
        return Area(
            raw.id,
            area_name(raw.id),
            roles[raw.number],
            read_fences(rom, raw, roles[raw.number]),
            links=linker.links(raw),
            things=tuple(objects.things[raw.number]),
            doors=tuple(doors[raw.id]),
            wild=wild[raw.number].encounters,
            encounter_rate=wild[raw.number].rate,
            outdoors=raw.outdoors,
            landing=landings[raw.number].cell if raw.number < TOWNS else None,
            rideable=raw.outdoors or raw.tileset.number in cycling,
            dark=raw.id.startswith("rock-tunnel") and not raw.id.endswith("center"),
            preserve=raw.id.startswith("safari-zone"),
            water=read_water(rom, raw, roles[raw.number], rules),
        )

    areas = with_aliases(
        {raw.id: area(raw) for raw in maps.values()}, Path(__file__).with_name("aliases.toml")
    )
    things = {thing.id for one in areas.values() for thing in one.things}
    gifts = {giver: gift for giver, gift in read_gifts(rules).items() if giver in things}  # a hack has others
    atlas = Atlas(areas, tuple(levers(objects)), gifts, safari_terms(rules))
    return World(rom, rules, maps, objects, atlas, landings)
