"""Where the player must stand to do something, and which way to face."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...bridge.facts import gone
from ...bridge.geography import Area, Atlas, Position, Thing, ThingKind, Tile, WildTable
from ...bridge.snapshot import Snapshot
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
        area, place = atlas.areas[thing.position.area], whereabouts(thing, snapshot)
        for stand, direction in _sides(area, place, thing.faced, thing.solid):
            tiles[stand] = direction, thing.id
    return tiles


@lru_cache(maxsize=4096)
def _sides(
    area: Area, place: Position, faced: Direction | None, solid: bool
) -> list[tuple[Position, Direction]]:
    # A door is not opened from its own other half.
    own = [cell for door in area.doors if place.cell in door.cells for cell in door.cells]
    sides = []
    for direction in Direction if faced is None else (faced,):
        stand = place.ahead(direction, -1)
        if solid and tile_at(area, stand) == Tile.COUNTER:
            stand = stand.ahead(direction, -1)
        if STANDABLE[tile_at(area, stand)] and stand.cell not in own:
            sides.append((stand, direction))
    return sides


@lru_cache(maxsize=1024)
def wild_mask(area: Area, table: WildTable) -> NDArray[np.bool_]:
    """Where to look for a table's creatures: on their tiles, with room to pace, or with a rod beside them."""
    free = np.ones(area.tiles.shape, bool)
    for x, y in (*(link.cell for link in area.links), *table.barren):
        free[y, x] = False
    ground = np.pad((area.tiles == table.tile) & free, 1)
    beside = ground[:-2, 1:-1] | ground[2:, 1:-1] | ground[1:-1, :-2] | ground[1:-1, 2:]
    return beside & free & np.isin(area.tiles, (Tile.FLOOR, Tile.GRASS) if table.rod else table.tile)


def encounter_tiles(area: Area, table: WildTable | None = None) -> list[Position]:
    """The tiles on which to look for a table's creatures. By default, for those on land."""
    if table is None and not area.wild:
        return []
    return [
        Position(area.id, x, y) for y, x in np.argwhere(wild_mask(area, table or area.tables[0])).tolist()
    ]


def things_for(atlas: Atlas, subgoal: Subgoal) -> list[Thing] | None:
    """The things at any one of which a subgoal can be carried out. None if it needs no thing."""
    things = atlas.things
    match subgoal:
        case TalkTo(thing=name) | PickUp(thing=name) | Use(thing=str(name)) | Heal(thing=str(name)):
            return [things[name]] if name in things else []
        case CustomSubgoal() if name := getattr(subgoal, "thing", None):
            return [things[name]] if name in things else []
        case Buy(item=item, thing=name):
            return [thing for thing in _sellers(atlas, item) if name in (None, thing.id)]
        case Sell(thing=str(name)) | Catch(thing=str(name)):
            return [things[name]] if name in things else []
        case Heal():
            kind = ThingKind.HEALER
        case Sell():
            kind = ThingKind.SHOP
        case Deposit() | Withdraw() | Store() | Fetch():
            kind = ThingKind.STORAGE
        case _:
            return None
    return list(_of_kind(atlas, kind))


@lru_cache(maxsize=256)
def _sellers(atlas: Atlas, item: str) -> tuple[Thing, ...]:
    return tuple(thing for thing in atlas.things.values() if item in thing.stock)


@lru_cache(maxsize=8)
def _of_kind(atlas: Atlas, kind: ThingKind) -> tuple[Thing, ...]:
    return tuple(thing for thing in atlas.things.values() if thing.kind is kind)
