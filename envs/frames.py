"""Small grey pictures of a game that has come to rest, as the world model and the screen policy see it."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from ..bridge.controls import Direction, Routine
from ..bridge.game import Game
from ..bridge.snapshot import Mode

HEIGHT, WIDTH = 72, 80
CELL = 8  # pixels by which one step scrolls a still
WHITE = 15  # a pixel has four bits
GLANCE = 3  # frames between looks
LONGEST_SCENE = 400  # glances

Stills: TypeAlias = NDArray[np.uint8]  # [..., HEIGHT, WIDTH], from 0 to WHITE

_LEVELS = np.round(np.arange(256) * WHITE / 255).astype(np.uint8)


def still_of(screen: Image) -> Stills:
    return _LEVELS[np.asarray(screen.convert("L").reduce(2))]


def as_bytes(stills: Stills) -> NDArray[np.uint8]:
    """From 0 to 255."""
    return stills * np.uint8(255 // WHITE)


def settle(game: Game) -> Routine[None]:
    """Until the game has waited at two looks running: it can seem free just before a scene begins."""
    waiting = False
    for _ in range(LONGEST_SCENE):
        yield from game.idle(GLANCE)
        waited, waiting = waiting, game.mode() is not Mode.BUSY
        if waited and waiting:
            return


class SettlingGame:
    """A `Game` whose steps end with the screen at rest."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def step(self, direction: Direction) -> Routine[None]:
        yield from self._game.step(direction)
        yield from settle(self._game)
