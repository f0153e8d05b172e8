"""One map as the cartridge lays it out, before anything is given a role."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....bridge.controls import Direction
from ....bridge.geography import Cell, Grid
from ...banks import Image, offset_of
from ...pokemon.maps import MARGIN, blocks_to_cells
from .. import addresses as at
from .places import AREA_IDS, MapNumber

NO_FLAG = 0xFFFF
_ENTRY, _TILESET, _DARK = 9, 15, 4
_SIDES = ((8, Direction.UP), (4, Direction.DOWN), (2, Direction.LEFT), (1, Direction.RIGHT))


class MapKind(IntEnum):
    """What kind of place a map is. The game calls it the environment."""

    TOWN = 1
    ROUTE = 2
    INDOORS = 3
    CAVE = 4
    HALL = 5
    GATE = 6
    DUNGEON = 7


class Callback(IntEnum):
    """Scripts that run as a map loads."""

    BLOCKS = 1
    STONES = 3


class Warp(NamedTuple):
    """A cell that leads to a numbered warp of another map."""

    cell: Cell
    to_warp: int  # from 1
    to_map: MapNumber


class Connection(NamedTuple):
    """A side of a map that continues into another map."""

    direction: Direction
    to_map: MapNumber
    shift: Cell  # along the shared side, added to the position; across it, the new position


class Fixture(NamedTuple):
    """A sign, a switch or a hidden item."""

    cell: Cell
    kind: int
    script: int


class Sprite(NamedTuple):
    """A person or an object, as a map's table lists it."""

    picture: int
    cell: Cell
    movement: int
    times: int  # bits for morning, day and night
    kind: int
    sight: int  # steps, for a trainer
    script: int
    flag: int  # it is away while this is set


@dataclass(frozen=True, eq=False)
class RawMap:
    """A map's blocks and event tables, in the cartridge's own numbers."""

    id: str
    setting: MapKind
    dark: bool
    blocks: Grid
    collisions: Grid  # by block: its four cells, as [y, x]
    callbacks: dict[int, int]
    connections: list[Connection]
    warps: list[Warp]
    scene: int | None  # the address of the number that says which of its scenes is next
    triggers: frozenset[tuple[int, Cell]]  # the steps that start each
    fixtures: list[Fixture]
    sprites: list[Sprite]

    @property
    def outdoors(self) -> bool:
        return self.setting in (MapKind.TOWN, MapKind.ROUTE)

    @cached_property
    def ground(self) -> Grid:
        """The game's collision code for each cell."""
        return blocks_to_cells(self.blocks, self.collisions)

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.ground.shape[1] and 0 <= cell[1] < self.ground.shape[0]


def entry_of(rom: Image, number: MapNumber) -> int:
    return rom.follow(at.MapGroupPointers + 2 * (number[0] - 1)) + _ENTRY * (number[1] - 1)


def header_of(rom: Image, number: MapNumber) -> int:
    entry = entry_of(rom, number)
    return rom.follow(entry + 3, rom.image[entry])


def _lists(rom: Image, offset: int, *formats: str) -> list[list[tuple[int, ...]]]:
    """Lists that follow one another, each after its length."""
    lists = []
    for layout in formats:
        size = rom.image[offset] * struct.calcsize(layout)
        lists.append(list(struct.iter_unpack(layout, rom.read(offset + 1, size))))
        offset += 1 + size
    return lists


def _collisions(rom: Image, tileset: int) -> Grid:
    entry = at.Tilesets + _TILESET * tileset + 6
    table = bytearray(rom.read(rom.follow(entry + 1, rom.image[entry]), 1024).ljust(1024, b"\xff"))
    table[:4] = b"\xff" * 4  # the game takes block zero for a wall
    return np.frombuffer(table, np.uint8).reshape(256, 2, 2)


def read_map(rom: Image, number: MapNumber, scene: int | None = None) -> RawMap:
    """One map. Its id is empty if the atlas leaves it out."""
    entry, header = rom.read(entry_of(rom, number), _ENTRY), header_of(rom, number)
    _, height, width, blocks_bank, blocks, bank, scripts, events, sides = struct.unpack(
        "<4BHB2HB", rom.read(header, 12)
    )
    connections = []
    for place, direction in enumerate(direction for bit, direction in _SIDES if sides & bit):
        group, other, y, x = struct.unpack("<2B6x2b2x", rom.read(header + 12 * (place + 1), 12))
        connections.append(Connection(direction, (group, other), (x, y)))
    _, callbacks = _lists(rom, offset_of(bank, scripts), "4x", "<BH")
    warps, triggers, fixtures, sprites = _lists(
        rom, offset_of(bank, events) + 2, "5B", "3B5x", "<3BH", "<4Bx4B2H"
    )
    return RawMap(
        AREA_IDS.get(number, ""),
        MapKind(entry[2]),
        entry[7] & 15 == _DARK,
        np.frombuffer(rom.read(offset_of(blocks_bank, blocks), height * width), np.uint8).reshape(height, -1),
        _collisions(rom, entry[1]),
        {kind: offset_of(bank, script) for kind, script in callbacks},
        connections,
        [Warp((x, y), to_warp, (group, other)) for y, x, to_warp, group, other in warps],
        scene,
        frozenset((due, (x, y)) for due, y, x in triggers),
        [Fixture((x, y), kind, offset_of(bank, script)) for y, x, kind, script in fixtures],
        [
            Sprite(
                picture,
                (x - MARGIN, y - MARGIN),
                movement,
                times,
                kind & 15,
                sight,
                offset_of(bank, script),
                flag,
            )
            for picture, y, x, movement, _, times, kind, sight, script, flag in sprites
        ],
    )


def read_maps(rom: Image) -> dict[str, RawMap]:
    """Every map of the atlas."""
    scenes = {(row[0], row[1]): int.from_bytes(row[2:], "little") for row in rom.rows(at.MapScenes, 4)}
    return {area: read_map(rom, number, scenes.get(number)) for number, area in AREA_IDS.items()}
