"""Pixel observations for the world model and the screen-only walker.

A frame here is the screen at 80x72 in 16 greys, taken once the game waits for input. The docs and the stored
formats call it a *still*, to tell it from the emulator's frames, which measure time.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from ..bridge.controls import Direction, Routine
from ..bridge.game import Game
from ..bridge.snapshot import Mode

HEIGHT, WIDTH = 72, 80
CELL = 8  # pixels by which one step scrolls a frame
WHITE = 15  # a pixel has four bits
POLL_FRAMES = 3  # emulator frames between checks of the game's mode
MAX_POLLS = 400

Frames: TypeAlias = NDArray[np.uint8]  # [..., HEIGHT, WIDTH], from 0 to WHITE

_LEVELS = np.round(np.arange(256) * WHITE / 255).astype(np.uint8)


def half_size(grey: Image) -> NDArray[np.uint8]:
    """A grey screen at 80x72, from 0 to 255."""
    return np.frombuffer(grey.reduce(2).tobytes(), np.uint8).reshape(HEIGHT, WIDTH)


def to_frame(screen: Image) -> Frames:
    """Downsamples a screen to one frame."""
    return _LEVELS[half_size(screen.convert("L"))]


def as_bytes(stills: Frames) -> NDArray[np.uint8]:
    """Rescales frames from 0-15 to 0-255."""
    return stills * np.uint8(255 // WHITE)


def settle(game: Game) -> Routine[None]:
    """Idles until the game waits for input.

    It must be seen waiting twice in a row, because it can seem free just before a cutscene begins.
    """
    waiting = False
    for _ in range(MAX_POLLS):
        yield from game.idle(POLL_FRAMES)
        waited, waiting = waiting, game.mode() is not Mode.BUSY
        if waited and waiting:
            return


class SettlingGame:
    """A wrapper of a `Game` whose `step` returns only once the screen has stopped moving."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def step(self, direction: Direction) -> Routine[None]:
        yield from self._game.step(direction)
        yield from settle(self._game)
