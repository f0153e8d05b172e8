"""Reads a consequence off two stills. It has no weights, and knows neither the model nor the button."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..bridge.controls import Direction
from ..envs.stills import CELL, HEIGHT, WHITE, Stills
from .kinds import Kind

BOX_TOP = 48  # a text box covers the rows from here down
BORDER = CELL // 2  # of the box
FOOT = HEIGHT - BORDER  # a status line may stay put below this
ALIKE = 2  # levels by which a pixel may differ and still be the same
EXPLAINED = 0.88  # the share of pixels that a scroll, or none, must account for
BOX_CHANGED, BOX_INK = 0.12, 0.5  # shares of the box's pixels
LEAST_CONTRAST = 1.0  # the deviation, in levels, of anything that is a picture


class Reading(IntEnum):
    """The first four are the `Direction` in which the player went."""

    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3
    SAME = 4
    NEW_SCENE = 5
    TEXT = 6
    BLANK = 7


# The kinds whose mean is the outcome accuracy.
SCORED = (Kind.UP, Kind.DOWN, Kind.LEFT, Kind.RIGHT, Kind.BLOCKED, Kind.DOOR, Kind.TEXT)
EXPECTED = {kind: Reading(kind) for kind in SCORED} | {Kind.NOTHING: Reading.SAME}


def read(before: Stills, after: Stills) -> NDArray[np.int64]:
    """A `Reading` for each pair."""
    old, new = before.astype(np.int8), after.astype(np.int8)
    shifts = [(-dy * CELL, -dx * CELL) for dx, dy in (*(way.offset for way in Direction), (0, 0))]
    alike = np.stack([np.abs(np.roll(old, shift, (1, 2)) - new) <= ALIKE for shift in shifts])
    # Every scroll is judged on the same pixels: those that all of them keep in sight.
    fits = alike[..., CELL : FOOT - CELL, CELL:-CELL].mean((2, 3))
    readings = np.where(fits[Reading.SAME] >= fits.max(0), Reading.SAME, fits.argmax(0))
    readings[fits.max(0) < EXPLAINED] = Reading.NEW_SCENE
    stayed_above = alike[Reading.SAME, :, :BOX_TOP].mean((1, 2)) >= EXPLAINED
    changed_below = 1 - alike[Reading.SAME, :, BOX_TOP:].mean((1, 2)) > BOX_CHANGED
    readings[stayed_above & changed_below & _has_box(new)] = Reading.TEXT
    readings[new.std((1, 2)) < LEAST_CONTRAST] = Reading.BLANK
    return readings


def _has_box(stills: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Light inside, with a dark line down each side and along the bottom."""
    dark = stills < WHITE * 3 // 4
    sides, bottom = dark[:, BOX_TOP + BORDER : FOOT].all(1), dark[:, FOOT:, BORDER:-BORDER].all(2)
    framed = sides[:, :BORDER].any(1) & sides[:, -BORDER:].any(1) & bottom.any(1)
    return framed & (dark[:, BOX_TOP + BORDER : FOOT, BORDER:-BORDER].mean((1, 2)) < BOX_INK)
