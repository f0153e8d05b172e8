"""A map's tiles by role."""

import numpy as np

from ....bridge.controls import Direction
from ....bridge.geography import Grid, Tile, ledge
from ...pokemon.maps import FACINGS, blocks_to_cells
from .image import Rom
from .maps import RawMap, TilesetId
from .places import FIRST_INTERIOR

WATER, _SHORES = 0x14, (0x32, 0x48)
_CYCLISTS_ONLY = ("route-16", "route-17", "route-18")  # nobody may get off to swim
_TREES: dict[int, int] = {TilesetId.OVERWORLD: 0x3D, TilesetId.GYM: 0x50}


def _ledges(rom: Rom, raw: RawMap) -> list[tuple[Direction, int, int]]:
    """Each way to hop: its direction, the tile to stand on and the ledge's tile."""
    if raw.tileset.number != TilesetId.OVERWORLD:
        return []
    return [(FACINGS[facing], standing, tile) for facing, standing, tile, _ in rom.rows(rom.at.LedgeTiles, 4)]


def read_roles(rom: Rom, raw: RawMap, has_wild: bool) -> Grid:
    """The `Tile` of each cell of a map."""
    look = raw.tileset
    roles = np.full(256, Tile.WALL, np.uint8)
    roles[list(look.counters)] = Tile.COUNTER
    if look.number in rom.until(rom.at.WaterTilesets) and raw.id not in _CYCLISTS_ONLY:
        # The game would also let the player swim onto statues that share the shores' numbers.
        roles[[WATER, *(_SHORES if look.number in (TilesetId.OVERWORLD, TilesetId.FOREST) else ())]] = (
            Tile.WATER
        )
    is_cave = has_wild and raw.number >= FIRST_INTERIOR and look.number != TilesetId.FOREST
    roles[list(look.passable)] = Tile.GRASS if is_cave else Tile.FLOOR
    for direction, _, tile in _ledges(rom, raw):
        roles[tile] = ledge(direction)
    if look.number in _TREES:
        roles[_TREES[look.number]] = Tile.OBSTACLE
    grid = roles[raw.tiles]
    if has_wild:
        grid[(grid == Tile.FLOOR) & (blocks_to_cells(raw.blocks, look.underfoot) == look.grass)] = Tile.GRASS
    return grid


def read_fences(rom: Rom, raw: RawMap, roles: Grid) -> Grid:
    """For each cell, a bit for each direction in which it cannot be left.

    These are steps between two heights, and hops from the wrong ground.
    """
    barred = np.zeros((2, 256, 256), bool)
    for afloat, table in enumerate((rom.at.TilePairCollisionsLand, rom.at.TilePairCollisionsWater)):
        for tileset, first, second in rom.rows(table, 3):
            if tileset == raw.tileset.number:
                barred[afloat, first, second] = barred[afloat, second, first] = True
    fences = np.zeros_like(roles)
    height, width = roles.shape
    padded_tiles, padded_roles = np.pad(raw.tiles, 1, mode="edge"), np.pad(roles, 1)
    for direction in Direction:
        dx, dy = direction.offset
        window = np.s_[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]
        tiles_ahead, roles_ahead = padded_tiles[window], padded_roles[window]
        wet = (roles == Tile.WATER) | (roles_ahead == Tile.WATER)
        blocked = barred[wet.astype(int), raw.tiles, tiles_ahead]
        no_hop = roles_ahead == ledge(direction)
        for way, standing, tile in _ledges(rom, raw):
            if way == direction:
                no_hop &= (raw.tiles != standing) | (tiles_ahead != tile)
        fences[blocked | no_hop] |= 1 << int(direction)
    return fences
