"""A snapshot, a map and the tree as JSON, for a page to draw."""

from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from ..behavior_trees.nodes import SkillNode
from ..bridge.creatures import Creature
from ..bridge.geography import Area, Atlas, Tile
from ..bridge.snapshot import Mode, Snapshot


def describe_scene(snapshot: Snapshot, atlas: Atlas) -> dict[str, Any] | None:
    """The player's area, party and bag, or None before a game has begun."""
    if snapshot.mode is Mode.TITLE:
        return None
    area = atlas.areas[snapshot.position.area]
    return {
        "area": area.id,
        "area_name": area.name,
        "cell": snapshot.position.cell,
        "actors": [[*cell, atlas.things[thing].kind] for thing, cell in snapshot.actors.items()],
        "altered": [[*cell, int(tile)] for cell, tile in snapshot.altered.items()],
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


def describe_tree(node: Behaviour) -> dict[str, Any]:
    """The running path through the tree. Each node on it lists all its children; the others list none."""
    is_active = node.status is Status.RUNNING
    kinds = {Sequence: "sequence", Selector: "selector", SkillNode: "skill"}
    return {
        "name": node.name,
        "kind": kinds.get(type(node), "decorator" if node.children else "leaf"),
        "active": is_active,
        "children": [describe_tree(child) for child in node.children] if is_active else [],
    }
