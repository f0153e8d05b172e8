"""From power-on to the first step, and the options that make the game quick."""

import random

from ....bridge.controls import Routine, hold, wait
from ....bridge.game import Machine
from ...pokemon.input.pad import YES, toward
from ...pokemon.screens import Screen
from .. import addresses as at
from ..ram.clock import HOUR
from ..ram.memory import Ram
from .pad import CrystalPad

LONGEST_OPENING = 15_000  # frames
# By row: the bits of wOptions, and their value for fast text, no battle animations and no offer to switch.
_QUICK = ((0x07, 0x01), (0x80, 0x80), (0x40, 0x40))


def slow_options(ram: Ram) -> list[int]:
    """The rows of the options menu that are not yet at their quickest."""
    return [row for row, (bits, value) in enumerate(_QUICK) if ram[at.wOptions] & bits != value]


def set_options(ram: Ram, pad: CrystalPad) -> Routine[None]:
    """In the options menu: sets fast text, no battle animations and no offer to switch, and leaves."""

    def button() -> str | None:
        slow = slow_options(ram)
        return (toward(ram[at.wJumptableIndex], slow[0], "up", "down") or "left") if slow else None

    if (yield from pad.steer((Screen.OPTIONS,), button)):
        yield from pad.press("b")


def begin(machine: Machine, ram: Ram, pad: CrystalPad, seed: int) -> Routine[None]:
    """Plays from power-on to the map, in a new game or a saved one.

    The game draws its luck from a fast timer, so the seed only has to vary when buttons are pressed.
    """
    luck, deadline, new_game = random.Random(seed), machine.frame + LONGEST_OPENING, False
    while not ram[at.wMapStatus] and machine.frame < deadline:
        match screen := pad.screen():
            case Screen.MAIN_MENU:
                yield wait(luck.randint(1, 60))
                new_game = not ram[at.wSaveFileExists]
                yield from pad.choose(screen, int(new_game and bool(slow_options(ram))))
            case Screen.OPTIONS:
                yield from set_options(ram, pad)
            case Screen.MENU:  # boy or girl; and then the names, of which the first is to type one
                yield wait(luck.randint(1, 60))
                yield from pad.choose(screen, int(ram[at.w2DMenuNumRows] > 2))
            case Screen.YES_NO:
                yield from pad.choose(screen, YES)
            case Screen.HOUR:
                yield from pad.press(toward(ram[at.wInitHourBuffer], HOUR, "down", "up") or "a")
            case Screen.TEXT | Screen.CLOCK:
                yield from pad.press("a")
            case Screen.NAMING:
                yield from accept_name(pad)
            case _ if new_game:
                yield wait(2)
            case _:  # the film, the title and the page that sums up a saved game
                yield hold("a", frames=2)
                if pad.screen() is Screen.OTHER:
                    yield wait(2)


def accept_name(pad: CrystalPad) -> Routine[None]:
    """Leaves the naming screen with an empty name, which becomes the game's own. Start moves to END."""
    yield from pad.press("start")
    yield from pad.press("a")
