"""The names that players use for things and areas, beside the atlas's own. Each game has an aliases.toml.

Its `things` are keyed by id, by id without its number, or by label alone, which holds in every area. Its
`areas` are keyed by id, or by the start that several ids share. A key that matches nothing is ignored.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ...bridge.geography import Area, Thing, ThingKind

_Table: TypeAlias = Mapping[str, list[str]]

_NUMBER = re.compile(r"-\d+$")
_BUILDINGS = {
    "center": ("Pokemon Center", "Pokecenter", "Pokemon Centre"),
    "mart": ("Poke Mart", "Pokemart", "Pokemon Mart", "shop"),
    "gym": ("Gym",),
}
_SETTLEMENTS = ("city", "town", "island", "plateau")


def with_aliases(areas: Mapping[str, Area], file: Path) -> dict[str, Area]:
    """The areas and their things, with the aliases in the file and those that follow from an area's id."""
    tables = tomllib.loads(file.read_text("utf-8"))
    return {
        key: replace(
            area,
            things=tuple(_named(thing, tables["things"]) for thing in area.things),
            aliases=(*_listed(area, tables["areas"]), *_as_a_building(area, areas)),
        )
        for key, area in areas.items()
    }


def _named(thing: Thing, table: _Table) -> Thing:
    if thing.item:  # its label is what it holds, which a player cannot see
        return thing
    unnumbered = _NUMBER.sub("", thing.id)
    keys = thing.id, unnumbered, unnumbered.partition("/")[2]
    aliases = tuple(dict.fromkeys(name for key in keys for name in table.get(key, ())))
    return replace(thing, aliases=aliases) if aliases else thing


def _listed(area: Area, table: _Table) -> Iterator[str]:
    """A floor keeps its part of the name: with `tower` as "Spire", "Tower 2F" is "Spire 2F"."""
    words = area.id.split("-")
    for shared in range(len(words), 0, -1):
        for name in table.get("-".join(words[:shared]), ()):
            yield " ".join((name, *area.name.split()[shared:]))


def _as_a_building(area: Area, areas: Mapping[str, Area]) -> tuple[str, ...]:
    place, _, kind = area.id.removesuffix("-1f").rpartition("-")
    services = {thing.kind for thing in area.things} & {ThingKind.HEALER, ThingKind.SHOP}
    if kind not in _BUILDINGS or not (services or kind == "gym"):  # a park has a center too
        return ()
    towns = (areas[town].name for end in _SETTLEMENTS if (town := f"{place}-{end}") in areas)
    town = next(towns, area.name.rpartition(" ")[0])
    return *(f"{town} {name}" for name in _BUILDINGS[kind]), _BUILDINGS[kind][0]
