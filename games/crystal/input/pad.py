"""Single presses and cursor moves, each held until the game has taken it."""

from collections.abc import Callable

from ....bridge.controls import BUTTONS, Routine, hold, wait
from ....bridge.game import Machine
from ....bridge.snapshot import Mode
from .. import addresses as at
from ..ram.reader import CrystalReader
from ..ram.screens import Screen

YES, NO = 0, 1
PATIENCE = 80  # frames for a game that is listening to take a press, and presses for a cursor to arrive
LONGEST_PAUSE = 2400  # frames between two menus, with text and jingles
ONE_FRAME = wait(1)

_BITS = {button: 1 << place for place, button in enumerate(BUTTONS)}
_HOLDS = {button: hold(button, frames=1) for button in BUTTONS}
_PASSING = (Screen.OTHER, Screen.SPECIAL, Screen.TEXT)
_SCROLLED = {
    **dict.fromkeys((Screen.POCKET, Screen.SHOP_LIST, Screen.FLOORS), at.wMenuScrollPosition),
    Screen.MACHINES: at.wTMHMPocketScrollPosition,
}


class CrystalPad:
    def __init__(self, machine: Machine, reader: CrystalReader) -> None:
        self._machine, self._ram, self._reader = machine, reader.ram, reader
        self.screen = reader.detector.screen

    def tap(self, button: str) -> Routine[None]:
        """The game acts on a change from what it last read, so it must first have read the button as up."""
        ram, bit = self._ram, _BITS[button]
        for _ in range(PATIENCE):
            if not (ram[at.hJoyDown] | ram[at.hJoypadDown]) & bit:
                break
            yield ONE_FRAME
        for _ in range(PATIENCE):
            yield _HOLDS[button]
            if ram[at.hJoyDown] & bit:
                break

    def press(self, button: str) -> Routine[None]:
        """A tap that leaves a menu. The game may have read it in a frame's last moment, and not yet acted."""
        yield from self.tap(button)
        yield ONE_FRAME

    def settle(self) -> Routine[Screen]:
        """Reads on until the game shows a menu or the map."""
        deadline = self._machine.frame + LONGEST_PAUSE
        while (screen := self.screen()) in _PASSING and self._machine.frame < deadline:
            if screen is Screen.TEXT:
                yield from self.tap("b")
            else:
                yield ONE_FRAME
        return screen

    def row(self) -> int:
        ram, screen = self._ram, self.screen()
        if screen is Screen.BOX:
            return ram[at.wBillsPC_ScrollPosition] + ram[at.wBillsPC_CursorPosition]
        return ram[at.wMenuCursorY] - 1 + (ram[_SCROLLED[screen]] if screen in _SCROLLED else 0)

    def steer(self, screens: tuple[Screen, ...], button: Callable[[], str | None]) -> Routine[bool]:
        """Taps what `button` names until it names none. False if the menu is not one of those expected."""
        for _ in range(PATIENCE):
            if (yield from self.settle()) not in screens:
                return False
            if (wanted := button()) is None:
                return True
            yield from self.tap(wanted)
        return False

    def choose(self, screen: Screen, row: int) -> Routine[bool]:
        """Picks a row of the next menu, if that is the one expected."""
        if found := (yield from self.steer((screen,), lambda: toward(self.row(), row, "up", "down"))):
            yield from self.press("a")
        return found

    def set_quantity(self, count: int) -> Routine[bool]:
        def button() -> str | None:
            shown, wanted = self._ram[at.wItemQuantityChange], min(count, self._ram[at.wItemQuantity])
            return "right" if wanted - shown >= 10 else toward(shown, wanted, "down", "up")

        if found := (yield from self.steer((Screen.QUANTITY,), button)):
            yield from self.press("a")
        return found

    def close_menus(self) -> Routine[None]:
        """Backs out to the map, unless the game asks something on the way."""
        for _ in range(PATIENCE):
            yield from self.settle()
            if self._reader.mode() is not Mode.MENU:
                return
            yield from self.press("b")


def toward(now: int, wanted: int, less: str, more: str) -> str | None:
    return None if now == wanted else more if now < wanted else less
