"""The game's collision codes by role."""

import numpy as np

from ....bridge.controls import Direction
from ....bridge.geography import Grid, Tile, ledge
from ...banks import Image
from .. import addresses as at
from .maps import MapKind, RawMap

UP, DOWN, LEFT, RIGHT = Direction

ICE, WHIRLPOOLS, FALLS, COMPUTER = (0x23, 0x2B), (0x24, 0x2C), (0x33, 0x3B), 0x93
CURRENTS = range(0x30, 0x40)
MATS = {0x70: DOWN, 0x78: UP, 0x76: LEFT, 0x7E: RIGHT}  # they warp whoever walks on that way
DOORWAYS = (0x71, 0x79, 0x7A, 0x7B)  # whoever arrives on one takes a step down
WARPS = frozenset((0x60, 0x68, *range(0x70, 0x80)))
_GRASS, _TREES, _COUNTERS = (0x08, 0x14, 0x18, *range(0x48, 0x4D)), (0x12, 0x1A), (0x90, 0x98)
_LEDGES, _SIDE_WALLS = 0xA0, (0xB0, 0xC0)
# By the low bits of a ledge or a side wall.
_SIDES = ((RIGHT,), (LEFT,), (UP,), (DOWN,), (DOWN, RIGHT), (DOWN, LEFT), (UP, RIGHT), (UP, LEFT))
_FURNITURE = {"home-2f": ((0, 4), (0, 5))}  # the bed, which the game draws in as a decoration


def role_table(rom: Image) -> Grid:
    """The `Tile` for each collision code."""
    kinds = np.frombuffer(rom.read(at.CollisionPermissionTable, 256), np.uint8) & 15
    table = np.select([kinds == 0, kinds == 1], [Tile.FLOOR, Tile.WATER], Tile.WALL).astype(np.uint8)
    for codes, role in (
        (_GRASS, Tile.GRASS),
        (_TREES, Tile.OBSTACLE),
        (_COUNTERS, Tile.COUNTER),
        (ICE, Tile.ICE),
        (CURRENTS, Tile.WALL),
    ):
        table[list(codes)] = role
    return table


def read_roles(raw: RawMap, table: Grid, has_wild: bool) -> Grid:
    """The `Tile` of each cell of a map."""
    roles = table[raw.ground]
    for x, y in _FURNITURE.get(raw.id, ()):
        roles[y, x] = Tile.WALL
    if not has_wild:
        roles[roles == Tile.GRASS] = Tile.FLOOR
    elif raw.setting in (MapKind.CAVE, MapKind.DUNGEON):
        roles[roles == Tile.FLOOR] = Tile.GRASS
    # The game marks the ground that a hop starts from. What is hopped over is a wall.
    for y, x in np.argwhere(raw.ground & 0xF0 == _LEDGES).tolist():
        for direction in _SIDES[raw.ground[y, x] & 7]:
            over = x + direction.offset[0], y + direction.offset[1]
            if raw.contains(over) and roles[over[::-1]] == Tile.WALL:
                roles[over[::-1]] = ledge(direction)
    return roles


def read_fences(raw: RawMap) -> Grid:
    """For each cell, a bit for each direction in which it cannot be left, because of a side wall."""
    fences = np.zeros_like(raw.ground)
    for y, x in np.argwhere(np.isin(raw.ground & 0xF0, _SIDE_WALLS)).tolist():
        for direction in _SIDES[raw.ground[y, x] & 7]:
            fences[y, x] |= 1 << int(direction)
            if raw.contains(beyond := (x + direction.offset[0], y + direction.offset[1])):
                fences[beyond[::-1]] |= 1 << int(direction.opposite)
    return fences
