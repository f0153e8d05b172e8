"""Views drawn as text, in the glyphs of NavigateGrid-v0's rendering. The rest of the window is wall."""

import numpy as np
from tallgrass.bridge.geography import Tile
from tallgrass.envs.navigation.view import WINDOW, View

TILES = dict(zip('#."^v<>', Tile, strict=False))


def drawn(picture, fences=None):
    """`@` is the player, `X` the waypoint and `P` a person. `fences` maps a cell to a barred direction."""
    tiles, bars, people = np.zeros((3, WINDOW, WINDOW), np.uint8)
    marks = {}
    for y, row in enumerate(picture.split()):
        for x, glyph in enumerate(row):
            tiles[y, x] = TILES.get(glyph, Tile.FLOOR)
            people[y, x] = glyph == "P"
            marks[glyph] = x, y
    for (x, y), direction in (fences or {}).items():
        bars[y, x] |= 1 << direction
    return View(tiles, bars, people, marks["@"], marks["X"])
