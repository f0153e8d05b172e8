"""From power-on to the first step, and the options that make the game quick."""

import random

from ....bridge.controls import Routine, hold, wait
from ....bridge.game import Machine
from ...pokemon.screens import Screen
from .pad import RedPad

QUICK = 0xC1  # no battle animations, no offer to switch, fast text
LONGEST_OPENING, LONGEST_FILM = 12_000, 2000  # frames
_UNKNOWN = (Screen.OTHER, Screen.MENU)
_SETTINGS = ((3, 0x0F, "left"), (8, 0x80, "right"), (13, 0x40, "right"))  # cursor row, bits, button


def set_options(machine: Machine, pad: RedPad) -> Routine[None]:
    """In the options menu: sets fast text, no battle animations and no offer to switch, and leaves."""
    memory = machine.memory
    for _ in range(pad.patience):
        if (yield from pad.settle()) is not Screen.OPTIONS:
            return
        wrong = [(row, button) for row, bits, button in _SETTINGS if (memory[pad.at.wOptions] ^ QUICK) & bits]
        if not wrong:
            yield from pad.press("b")
            return
        row, button = wrong[0]
        yield from pad.tap(button if memory[pad.at.wTopMenuItemY] == row else "down")
        yield wait(1)


def begin(machine: Machine, pad: RedPad, seed: int) -> Routine[None]:
    """Plays from power-on to the map, in a new game or a saved one.

    The game draws its luck from a fast timer, so the seed only has to vary when buttons are pressed.
    """
    memory, luck = machine.memory, random.Random(seed)
    deadline, in_menu, started = machine.frame + LONGEST_OPENING, False, False
    known_at = machine.frame
    while (screen := pad.screen()) is not Screen.OVERWORLD and machine.frame < deadline:
        known_at = known_at if screen in _UNKNOWN else machine.frame
        if machine.frame > known_at + LONGEST_FILM:  # a state may begin at the keyboard for a name
            yield from pad.leave_unknown_screen(*_UNKNOWN)
            known_at = machine.frame
        elif screen is Screen.MAIN_MENU:
            in_menu = True
            yield wait(luck.randint(1, 60))
            if memory[pad.at.wOptions] != QUICK:
                yield from pad.choose(screen, memory[pad.at.wMaxMenuItem])
                yield from set_options(machine, pad)
            else:
                started = memory[pad.at.wSaveFileStatus] == 1
                yield from pad.choose(screen, 0)
        elif screen is Screen.NAMES:
            yield wait(luck.randint(1, 60))
            yield from pad.choose(screen, 1)
        elif screen is Screen.TEXT:
            yield from pad.tap("b")
        elif screen is Screen.OPTIONS:
            yield from set_options(machine, pad)
        elif started or screen is not Screen.OTHER:
            yield from pad.tap("start") if screen is Screen.MENU else pad.pause()
        else:
            # The film and the title take Start, and the page that sums up a saved game takes A.
            yield hold("a" if in_menu else "start", frames=2)
            if pad.screen() is Screen.OTHER:
                yield wait(2)
