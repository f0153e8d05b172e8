"""Single presses and cursor moves, each held until the game has taken it."""

from collections.abc import Container

from ....bridge.controls import BUTTONS, Routine, hold, wait
from ....bridge.game import Machine
from ....bridge.snapshot import Mode
from ..ram.reader import RedReader
from ..ram.screens import Screen

PATIENCE = 60  # frames for a game that is listening to take a press
LONGEST_PAUSE = 1800  # frames between two menus, with text and jingles
GLANCE = 3  # frames between looks at a game that is not listening

_BITS = {button: 1 << place for place, button in enumerate(BUTTONS)}
_HOLDS = {button: hold(button, frames=1) for button in BUTTONS}
_ONE_FRAME, _A_GLANCE = wait(1), wait(GLANCE)
_SCROLLING = (Screen.LIST, Screen.SHOP_LIST, Screen.FLOORS)
_PASSING = (Screen.OTHER, Screen.TEXT)


class RedPad:
    def __init__(self, machine: Machine, reader: RedReader) -> None:
        self._machine, self._memory, self._reader = machine, machine.memory, reader
        self.screen, self.at = reader.detector.screen, reader.detector.at

    def tap(self, button: str) -> Routine[None]:
        """The game acts on a change from what it last read, so it must first have read the button as up."""
        memory, bit = self._memory, _BITS[button]
        for _ in range(PATIENCE):
            if not memory[self.at.hJoyLast] & bit:
                break
            yield _ONE_FRAME
        for _ in range(PATIENCE):
            yield _HOLDS[button]
            if memory[self.at.hJoyLast] & bit:
                break

    def pause(self) -> Routine[None]:
        yield _A_GLANCE

    def settle(self, record_dialogue: bool = False) -> Routine[Screen]:
        """Reads on until the game shows a menu or the map."""
        deadline = self._machine.frame + LONGEST_PAUSE
        while (screen := self.screen()) in _PASSING and self._machine.frame < deadline:
            if record_dialogue:
                self._reader.record_dialogue()
            if screen is Screen.TEXT:
                yield from self.tap("b")
            else:
                yield _ONE_FRAME
        return screen

    def cursor(self) -> int:
        scrolled = self._memory[self.at.wListScrollOffset] if self.screen() in _SCROLLING else 0
        return self._memory[self.at.wCurrentMenuItem] + scrolled

    def choose(self, screens: Container[Screen], row: int) -> Routine[bool]:
        """Picks a row of the next menu, if that is one of those expected."""
        for _ in range(PATIENCE):
            if (yield from self.settle()) not in screens:
                return False
            if self.cursor() == row:
                yield from self.tap("a")
                yield from self._leave()
                return True
            yield from self.tap("down" if self.cursor() < row else "up")
        return False

    def _leave(self) -> Routine[None]:
        """The game may have read a press in the frame's last moment, and not yet acted on it."""
        yield _ONE_FRAME

    def back(self) -> Routine[None]:
        yield from self.tap("b")
        yield from self._leave()

    def set_quantity(self, count: int) -> Routine[bool]:
        memory = self._memory
        for _ in range(2 * PATIENCE):
            if (yield from self.settle()) is not Screen.QUANTITY:
                return False
            shown, most = memory[self.at.wItemQuantity], memory[self.at.wMaxItemQuantity]
            if shown == min(count, most):
                yield from self.tap("a")
                yield from self._leave()
                return True
            yield from self.tap("up" if (min(count, most) - shown) % most <= most // 2 else "down")
            yield from self._leave()
        return False

    def close_menus(self) -> Routine[None]:
        """Backs out to the map, unless the game asks something on the way."""
        for _ in range(PATIENCE):
            yield from self.settle()
            if self._reader.mode() is not Mode.MENU:
                return
            yield from self.back()
