"""Where the player must stand to do something, and which way to face."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from ...bridge.controls import Direction
from ...bridge.facts import gone
from ...bridge.geography import Area, Atlas, Position, Thing, ThingKind, Tile
from ...bridge.snapshot import Limits, Snapshot
from ...bridge.subgoals import (
    Buy,
    Catch,
    CustomSubgoal,
    Deposit,
    Fetch,
    Heal,
    PickUp,
    Sell,
    Store,
    Subgoal,
    TalkTo,
    Use,
    Withdraw,
)
from .graph import STANDABLE

# For each tile to stand on: the direction to face, and the id of the thing that is faced.
InteractionTiles: TypeAlias = dict[Position, tuple[Direction, str]]


def tile_at(area: Area, position: Position) -> int:
    """The tile at a position. Outside the area it is a wall."""
    height, width = area.tiles.shape
    inside = 0 <= position.x < width and 0 <= position.y < height
    return area.tiles.item(position.y, position.x) if inside else Tile.WALL


def whereabouts(thing: Thing, snapshot: Snapshot) -> Position:
    """Where a thing is now: as the snapshot shows it, or else where the atlas puts it."""
    cell = snapshot.actors.get(thing.id) if thing.position.area == snapshot.position.area else None
    return thing.position if cell is None else Position(thing.position.area, *cell)


def tiles_beside(atlas: Atlas, things: Iterable[Thing], snapshot: Snapshot) -> InteractionTiles:
    """The tiles from which any of these things can be interacted with, also across a counter."""
    tiles: InteractionTiles = {}
    for thing in things:
        if gone(thing.id) in snapshot.facts:
            continue
        place, area = whereabouts(thing, snapshot), atlas.areas[thing.position.area]
        # A door is not opened from its own other half.
        own = [cell for door in area.doors if place.cell in door.cells for cell in door.cells]
        for direction in Direction if thing.faced is None else (thing.faced,):
            stand = place.ahead(direction, -1)
            if thing.solid and tile_at(area, stand) == Tile.COUNTER:
                stand = stand.ahead(direction, -1)
            if STANDABLE[tile_at(area, stand)] and stand.cell not in own:
                tiles[stand] = direction, thing.id
    return tiles


def encounter_tiles(area: Area) -> list[Position]:
    """The tiles on which to look for wild creatures: grass with more grass beside it, to pace between."""
    grass = np.pad(area.tiles == Tile.GRASS, 1)
    for link in area.links:
        grass[link.cell[1] + 1, link.cell[0] + 1] = False
    roomy = grass[1:-1, 1:-1] & (grass[:-2, 1:-1] | grass[2:, 1:-1] | grass[1:-1, :-2] | grass[1:-1, 2:])
    return [Position(area.id, x, y) for y, x in np.argwhere(roomy).tolist()] if area.wild else []


def habitats(atlas: Atlas, subgoal: Catch, limits: Limits | None = None) -> list[Area]:
    """The areas in which a wanted species lives, less those whose encounter the rules count as spent."""
    areas = atlas.areas.values() if subgoal.area is None else filter(None, [atlas.areas.get(subgoal.area)])
    unspent = (area for area in areas if limits is None or area.id not in limits.spent)
    return [area for area in unspent if any(one.species in subgoal.species for one in area.wild)]


def things_for(atlas: Atlas, subgoal: Subgoal) -> list[Thing] | None:
    """The things at any one of which a subgoal can be carried out. None if it needs no thing."""
    things = atlas.things
    match subgoal:
        case TalkTo(thing=name) | PickUp(thing=name) | Use(thing=str(name)) | Heal(thing=str(name)):
            return [things[name]] if name in things else []
        case CustomSubgoal() if name := getattr(subgoal, "thing", None):
            return [things[name]] if name in things else []
        case Buy(item=item, thing=name):
            return [thing for thing in things.values() if item in thing.stock and name in (None, thing.id)]
        case Sell(thing=str(name)):
            return [things[name]] if name in things else []
        case Heal():
            kind = ThingKind.HEALER
        case Sell():
            kind = ThingKind.SHOP
        case Deposit() | Withdraw() | Store() | Fetch():
            kind = ThingKind.STORAGE
        case _:
            return None
    return [thing for thing in things.values() if thing.kind is kind]
