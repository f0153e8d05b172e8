"""The reader: a fixed classifier of what changed between two stills, which judges the model's drawings.

It has no weights, and knows neither the model nor the button.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...envs.frames import CELL, HEIGHT, WHITE, WIDTH, Frames
from ..data.kinds import OutcomeKind

BOX_TOP = 48  # a text box covers the rows from here down
BORDER = CELL // 2  # of the box
FOOT = HEIGHT - BORDER  # a status line may stay put below this
TILE = CELL // 2
ALIKE = 1  # levels by which a tile's mean may differ and still be the same
DETAIL = 0.1  # the weight of single pixels beside tiles, in choosing a scroll
EXPLAINED = 0.88  # the share of tiles that a scroll, or none, must account for
BOX_CHANGED, BOX_INK = 0.12, 0.5  # shares of the box
LEAST_CONTRAST = 0.25  # the deviation, in levels, of anything that is a picture


class ScreenChange(IntEnum):
    """The reader's classes. The first four are the `Direction` in which the player went."""

    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3
    SAME = 4
    NEW_SCENE = 5
    TEXT = 6
    BLANK = 7


# The kinds whose mean is the outcome accuracy.
SCORED = (
    OutcomeKind.UP,
    OutcomeKind.DOWN,
    OutcomeKind.LEFT,
    OutcomeKind.RIGHT,
    OutcomeKind.BLOCKED,
    OutcomeKind.DOOR,
    OutcomeKind.TEXT,
)
EXPECTED = {kind: ScreenChange(kind) for kind in SCORED} | {OutcomeKind.NOTHING: ScreenChange.SAME}


def read_change(before: Frames, after: Frames) -> NDArray[np.int64]:
    """A `ScreenChange` for each pair."""
    old, new = before.astype(np.int8), after.astype(np.int8)
    shifts = [(-dy * CELL, -dx * CELL) for dx, dy in (*(way.offset for way in Direction), (0, 0))]
    gaps = np.stack([np.roll(old, shift, (1, 2)) - new for shift in shifts])
    # Water ripples inside its tiles, which leaves their means alone.
    tile_gaps = np.abs(gaps.reshape(*gaps.shape[:2], -1, TILE, WIDTH // TILE, TILE).mean((3, 5), np.float32))
    # Every scroll is judged on the same part: what all of them keep in sight.
    inner, inner_tiles = (
        np.s_[..., CELL // by : (FOOT - CELL) // by, CELL // by : -CELL // by] for by in (1, TILE)
    )
    misfits = tile_gaps[inner_tiles].mean((2, 3)) + DETAIL * np.abs(gaps[inner]).mean((2, 3))
    readings = np.where(misfits[ScreenChange.SAME] <= misfits.min(0), ScreenChange.SAME, misfits.argmin(0))
    alike = tile_gaps <= ALIKE
    readings[alike[inner_tiles].mean((2, 3)).max(0) < EXPLAINED] = ScreenChange.NEW_SCENE
    stayed_above = alike[ScreenChange.SAME, :, : BOX_TOP // TILE].mean((1, 2)) >= EXPLAINED
    changed_below = 1 - alike[ScreenChange.SAME, :, BOX_TOP // TILE :].mean((1, 2)) > BOX_CHANGED
    readings[stayed_above & changed_below & _has_box(new)] = ScreenChange.TEXT
    readings[new.std((1, 2)) < LEAST_CONTRAST] = ScreenChange.BLANK
    return readings


def _has_box(stills: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Whether each has a text box: light inside, with a dark line down each side and along the bottom."""
    dark = stills < WHITE * 3 // 4
    # An arrow may blink in the bottom line, near its right end.
    sides, bottom = dark[:, BOX_TOP + BORDER : FOOT], dark[:, FOOT:, BORDER:-CELL].mT
    framed = _has_line(sides[..., :BORDER]) & _has_line(sides[..., -BORDER:]) & _has_line(bottom)
    return framed & (dark[:, BOX_TOP + BORDER : FOOT, BORDER:-BORDER].mean((1, 2)) < BOX_INK)


def _has_line(dark: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Some column is dark all the way down."""
    return dark.min(1).max(1)
