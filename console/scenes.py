"""A snapshot, a map and the tree as JSON, for a page to draw."""

from collections.abc import Iterator
from typing import Any

from ..behavior_trees.trace import LETTERS, NOT_TICKED
from ..bridge.creatures import Creature
from ..bridge.geography import Area, Atlas, Position, Tile
from ..bridge.snapshot import Mode, Snapshot

_STATUSES = {letter: status.name.lower() for status, letter in LETTERS.items()} | {NOT_TICKED: "not ticked"}


def describe_scene(snapshot: Snapshot, place: Position | None, atlas: Atlas) -> dict[str, Any] | None:
    """The player's area, party and bag, or None before a game has begun.

    `place` is where the screen shows the player. The snapshot's may be from before a scene or a doorway.
    """
    if snapshot.mode is Mode.TITLE:
        return None
    area = place and atlas.areas[place.area]
    is_same = area is not None and area.id == snapshot.position.area
    return {
        "area": area and area.id,
        "area_name": area and area.name,
        "cell": place and place.cell,
        "actors": [[*cell, atlas.things[thing].kind] for thing, cell in snapshot.actors.items() if is_same],
        "altered": [[*cell, int(tile)] for cell, tile in snapshot.altered.items() if is_same],
        "last_area": snapshot.position.area,
        "party": [_creature(member) for member in snapshot.party],
        "stored": len(snapshot.stored),
        "stored_creatures": [{"species": one.species, "level": one.level} for one in snapshot.stored],
        "stored_items": dict(snapshot.stored_items),
        "bag": dict(snapshot.bag),
        "money": snapshot.money,
    }


def _creature(creature: Creature) -> dict[str, Any]:
    return {
        "species": creature.species,
        "level": creature.level,
        "hp": creature.hp,
        "max_hp": creature.max_hp,
        "status": creature.status,
        "moves": [[move.name, move.pp, move.max_pp] for move in creature.moves],
    }


def describe_area(area: Area) -> dict[str, Any]:
    """An area's tiles and exits, which never change."""
    return {
        "roles": [tile.name.lower() for tile in Tile],
        "tiles": area.tiles.tolist(),
        "exits": sorted({link.cell for link in area.links}),
    }


def describe_tree(shape: list[Any], letters: str) -> dict[str, Any]:
    """The nodes of `tree_shape` with their `tree_statuses`. One that was not ticked lists no children."""

    def node(shape: list[Any], letters: Iterator[str]) -> dict[str, Any]:
        (name, kind, children), letter = shape, next(letters, NOT_TICKED)
        below = [] if letter == NOT_TICKED else [node(child, letters) for child in children]
        return {"name": name, "kind": kind, "status": _STATUSES.get(letter, letter), "children": below}

    return node(shape, iter(letters))
