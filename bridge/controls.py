"""Buttons, and routines: the only way in which anything acts on a game."""

from collections.abc import Generator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias, TypeVar

BUTTONS = ("a", "b", "select", "start", "right", "left", "up", "down")
FRAMES_PER_SECOND = 59.7275


def game_time(frames: int) -> str:
    """Frames as H:MM:SS on a real Game Boy."""
    minutes, seconds = divmod(int(frames / FRAMES_PER_SECOND), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


class Direction(IntEnum):
    """A direction on the pad, and on the map."""

    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3

    @property
    def button(self) -> str:
        return ("up", "down", "left", "right")[self]

    @property
    def offset(self) -> tuple[int, int]:
        """The change in (x, y). The origin is the top left corner."""
        return ((0, -1), (0, 1), (-1, 0), (1, 0))[self]

    @property
    def opposite(self) -> "Direction":
        return Direction(self ^ 1)


class Press(NamedTuple):
    """Hold exactly these buttons for this many frames."""

    buttons: frozenset[str]
    frames: int


def hold(*buttons: str, frames: int) -> Press:
    return Press(frozenset(buttons), frames)


@lru_cache(maxsize=64)
def wait(frames: int) -> Press:
    return Press(frozenset(), frames)


Result = TypeVar("Result")

# A routine yields a press, is resumed once the emulator has run it, and looks at the game again.
Routine: TypeAlias = Generator[Press, None, Result]
