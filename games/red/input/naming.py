"""The naming screen. The game prints a letter a frame, so a short name saves time on every turn."""

from ....bridge.controls import Routine
from ...pokemon.screens import Screen
from .pad import RedPad


def enter_name(pad: RedPad, place: int) -> Routine[None]:
    """Gives as the name the letter in this place of the alphabet."""
    for button in (*["right"] * place, "a", "start"):
        if (yield from pad.settle()) is not Screen.NAMING:
            return
        yield from pad.press(button)
