"""Turns the drawings in the text files beside this one into Game Boy tiles.

A file holds bands: a line of names, then the rows of those drawings side by side. From light to dark
the shades are `.-+#`. On people `_` is clear, and `h` and `c` are hair and cloth.
"""

from enum import Enum, IntEnum
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ....bridge.geography import Tile

Drawing: TypeAlias = NDArray[np.str_]
SHADES = ".-+#"


class Terrain(IntEnum):
    """The kinds of ground and scenery, by the engine's number."""

    LAWN = 0  # also what a cut bramble leaves
    PATH = 1
    FLOWERS = 2
    GRASS = 3
    TREE = 4
    WATER = 5
    LEDGE_DOWN = 6
    LEDGE_LEFT = 7
    LEDGE_RIGHT = 8
    BRAMBLE = 9
    SIGN = 10
    ROOF_LEFT = 11
    ROOF = 12
    ROOF_RIGHT = 13
    WINDOW = 14
    DOOR = 15
    INN = 16
    SHOP = 17
    HALL = 18
    FLOOR = 19
    WALL = 20
    COUNTER = 21
    SHELF = 22
    TABLE = 23
    MAT = 24
    STATUE = 25
    CHEST = 26
    ROCK = 27
    CAVE = 28
    LADDER = 29
    MOUTH = 30
    VOID = 31

    @property
    def role(self) -> Tile:
        if self.name in ("LAWN", "PATH", "FLOWERS", "DOOR", "MAT", "LADDER", "MOUTH"):
            return Tile.FLOOR
        special = {"CAVE": Tile.GRASS, "BRAMBLE": Tile.OBSTACLE}
        return special.get(self.name) or Tile.__members__.get(self.name, Tile.WALL)


ROLES = np.array([terrain.role for terrain in Terrain], np.uint8)


class Outfit(NamedTuple):
    """The shades in which a figure is drawn."""

    hair: str
    cloth: str
    headwear: str | None = None


class Look(Enum):
    """The sprites of people and objects. The engine draws the player with the first."""

    PLAYER = Outfit("#", "+", "straw")
    LAD = Outfit("#", "-")
    LASS = Outfit("+", "+", "locks")
    ELDER = Outfit("-", "#")
    HEALER = Outfit("+", "-", "hood")
    GUARD = Outfit("+", "#", "helmet")
    TRAINER = Outfit("#", "+", "band")
    WARDEN = Outfit("#", "#", "crown")
    PARCEL = "parcel"
    BASKET = "basket"


@cache
def sheet(name: str) -> dict[str, Drawing]:
    """The named drawings in one of the text files."""
    drawings = {}
    for band in (files(__package__ or "") / f"{name}.txt").read_text("utf-8").split("\n\n"):
        names, *rows = (line.split() for line in band.splitlines())
        for column, label in enumerate(names):
            drawings[label] = np.array([list(row[column]) for row in rows])
    return drawings


def encode(drawing: Drawing, shades: str = SHADES) -> bytes:
    """Tiles of 8x8, row by row, at two bits a pixel."""
    values = np.argmax(drawing[..., None] == np.array(list(shades)), axis=-1)
    tiles = values.reshape(-1, 8, drawing.shape[1] // 8, 8).swapaxes(1, 2)
    return np.packbits(np.stack([tiles & 1, tiles >> 1], axis=-2), axis=-1).tobytes()


def mirrored(half: Drawing) -> Drawing:
    return np.hstack([half, half[:, ::-1]])


def glyph(character: str) -> Drawing:
    tile = np.full((8, 8), ".")
    if (drawn := sheet("font").get(character)) is not None:
        tile[: len(drawn), 1:6] = drawn
    return tile


def _gauge(filled: int) -> Drawing:
    tile = glyph(" ")
    tile[[1, 5]] = "#"
    tile[2:5, :filled] = "+"
    return tile


def font() -> bytes:
    """The frame, the cursors and the steps of a gauge, in the order of engine.h; then ASCII."""
    drawn = sheet("font")
    corners = [drawn["corner"][::down, ::across] for down in (1, -1) for across in (1, -1)]
    special = [glyph(" "), drawn["rule"], drawn["side"], *corners, drawn["arrow"], drawn["more"]]
    special += map(_gauge, range(9))
    return b"".join(map(encode, [*special, *(glyph(chr(code)) for code in range(len(special), 128))]))


def terrain() -> bytes:
    """Small drawings are repeated, and tall ones are left halves."""
    cells = {
        name: np.tile(drawn, (2, 2)) if len(drawn) == 8 else mirrored(drawn)
        for name, drawn in sheet("terrain").items()
    }
    cells["roof"][0] = "#"
    y, x = np.indices((16, 16))
    slope = np.select([2 * x + y < 11, 2 * x + y < 14], [".", "#"], cells["roof"])
    cells.update(roof_left=slope, roof_right=slope[:, ::-1])
    cells.update(
        ledge_down=cells["ledge"], ledge_right=cells["ledge"].T, ledge_left=cells["ledge"].T[:, ::-1]
    )
    return b"".join(encode(cells[kind.name.lower()]) for kind in Terrain)


def _dressed(pose: str, outfit: Outfit) -> Drawing:
    figure = sheet("people")[pose].copy()
    if outfit.headwear:
        worn = mirrored(sheet("people")[outfit.headwear])
        if pose == "side":
            worn[5:, :8] = "_"  # keeps the face clear
        np.copyto(figure[: len(worn)], worn, where=worn != "_")
    return np.select([figure == "h", figure == "c"], [outfit.hair, outfit.cloth], figure)


def sprites() -> bytes:
    """Each look from behind, the front and the side, as a left and a right column."""
    figures = [
        _dressed(pose, look.value) if isinstance(look.value, Outfit) else sheet("people")[look.value]
        for look in Look
        for pose in ("back", "front", "side")
    ]
    return b"".join(encode(half, "_-+#") for figure in figures for half in np.hsplit(figure, 2))
