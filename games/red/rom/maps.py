"""One map as the cartridge lays it out, before anything is given a role."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....bridge.controls import Direction
from ....bridge.geography import Cell, Grid
from ...banks import BANK, offset_of
from ...pokemon.maps import MARGIN, blocks_to_cells
from .image import Rom
from .places import AREA_IDS


class TilesetId(IntEnum):
    """The tilesets that the game's code treats specially."""

    OVERWORLD = 0
    FOREST = 3
    GYM = 7
    SHIP = 13
    PORT = 14
    CEMETERY = 15
    INTERIOR = 16
    CAVERN = 17
    FACILITY = 22
    PLATEAU = 23


class Warp(NamedTuple):
    """A cell that leads to a numbered warp of another map."""

    cell: Cell
    to_warp: int
    to_map: int


class Connection(NamedTuple):
    """A side of a map that continues into another map."""

    direction: Direction
    to_map: int
    shift: Cell  # along the shared side, added to the position; across it, the new position


class Sign(NamedTuple):
    """A cell that shows a numbered text."""

    cell: Cell
    text: int


class Sprite(NamedTuple):
    """A person or an object, as a map's table lists it."""

    picture: int
    cell: Cell
    wanders: bool
    facing: int
    text: int
    item: int = 0
    opponent: tuple[int, int] | None = None  # a trainer's class and party, or a creature's species and level


@dataclass(frozen=True, eq=False)
class Tileset:
    """The blocks that a map is drawn with, and which of their tiles can be walked on."""

    number: int
    blocks: Grid  # [block, y, x]: for each step of a block, the tile that the game tests
    underfoot: Grid  # likewise, the one that decides whether wild creatures attack
    passable: bytes
    counters: bytes
    grass: int


@dataclass(eq=False)
class RawMap:
    """A map's blocks and event tables, in the cartridge's own numbers."""

    number: int
    tileset: Tileset
    blocks: Grid
    border: int
    texts: int  # the offset of its table of text pointers
    connections: list[Connection]
    warps: list[Warp]
    signs: list[Sign]
    sprites: list[Sprite]

    @property
    def id(self) -> str:
        return AREA_IDS[self.number]

    @property
    def outdoors(self) -> bool:
        return self.tileset.number in (TilesetId.OVERWORLD, TilesetId.PLATEAU)

    @cached_property
    def tiles(self) -> Grid:
        return blocks_to_cells(self.blocks, self.tileset.blocks)

    def redraw(self, block: Cell, number: int) -> None:
        self.blocks[block[1], block[0]] = number
        vars(self).pop("tiles", None)

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.tiles.shape[1] and 0 <= cell[1] < self.tiles.shape[0]

    def tile(self, cell: Cell) -> int:
        x, y = cell
        return int(
            self.tiles[y, x] if self.contains(cell) else self.tileset.blocks[self.border, y % 2, x % 2]
        )


def _read_tileset(rom: Rom, number: int) -> Tileset:
    header = rom.at.Tilesets + 12 * number
    blocks = rom.read(rom.follow(header + 1, bank=rom.image[header]), 256 * 16).ljust(256 * 16, b"\0")
    lower = np.frombuffer(blocks, np.uint8).reshape(256, 4, 4)[:, 1::2]
    return Tileset(
        number,
        lower[..., ::2],
        lower[..., 1::2],
        rom.until(rom.word(header + 5)),
        rom.read(header + 7, 3),
        rom.image[header + 10],
    )


def _read_sprites(rom: Rom, offset: int) -> list[Sprite]:
    sprites, count = [], rom.image[offset]
    offset += 1
    for _ in range(count):
        picture, y, x, movement, facing, text, first, second = rom.read(offset, 8)
        sprite = Sprite(picture, (x - MARGIN, y - MARGIN), movement == 0xFE, facing, text & 0x3F)
        if text & 0x40:
            sprite, offset = sprite._replace(opponent=(first, second)), offset + 2
        elif text & 0x80:
            sprite, offset = sprite._replace(item=first), offset + 1
        sprites.append(sprite)
        offset += 6
    return sprites


def header_offset(rom: Rom, number: int) -> int:
    return offset_of(
        rom.image[rom.at.MapHeaderBanks + number], rom.word(rom.at.MapHeaderPointers + 2 * number)
    )


def _read_map(rom: Rom, number: int, tilesets: dict[int, Tileset]) -> RawMap:
    header = header_offset(rom, number)
    look, height, width = rom.read(header, 3)
    if look not in tilesets:
        tilesets[look] = _read_tileset(rom, look)
    blocks = np.frombuffer(rom.read(rom.follow(header + 3), width * height), np.uint8).reshape(height, width)

    connections, offset = [], header + 10
    for direction in Direction:
        if rom.image[header + 9] & 8 >> direction:
            row = rom.read(offset, 11)
            connections.append(Connection(direction, row[0], (row[8], row[7])))
            offset += 11

    objects = rom.follow(offset, bank=header // BANK)
    warps, offset = [], objects + 2
    for _ in range(rom.image[objects + 1]):
        y, x, to_warp, to_map = rom.read(offset, 4)
        warps.append(Warp((x, y), to_warp, to_map))
        offset += 4
    signs = []
    for _ in range(rom.image[offset]):
        y, x, text = rom.read(offset + 1, 3)
        signs.append(Sign((x, y), text))
        offset += 3
    sprites = _read_sprites(rom, offset + 1)
    texts = rom.follow(header + 5)
    return RawMap(
        number, tilesets[look], blocks.copy(), rom.image[objects], texts, connections, warps, signs, sprites
    )


def read_maps(rom: Rom) -> dict[int, RawMap]:
    """Every map that play can reach."""
    tilesets: dict[int, Tileset] = {}
    return {number: _read_map(rom, number, tilesets) for number in AREA_IDS}
