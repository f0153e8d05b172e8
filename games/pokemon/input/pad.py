"""Single presses and cursor moves, each held until the game has read it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from ....bridge.controls import BUTTONS, Routine, hold, wait
from ....bridge.game import Machine
from ....bridge.snapshot import Mode
from ..reader import Reader
from ..screens import Screen

YES, NO = 0, 1  # rows
ALL = 99  # the largest quantity
A_BUTTON, B_BUTTON = 1, 2  # bits of the game's input registers
ONE_FRAME = wait(1)

_BITS = {button: 1 << place for place, button in enumerate(BUTTONS)}
_HOLDS = {button: hold(button, frames=1) for button in BUTTONS}
_SLOW_POLL = wait(3)
_TRIAL_PRESS, _TRIAL_WAIT = 6, 60  # frames
_PASSING = (Screen.OTHER, Screen.TEXT, Screen.SPECIAL)


class Pad(ABC):
    """Closed-loop button presses: the routines from which every menu is worked.

    `read_at` is the address of the buttons that the game's logic last read, and `polled_at` of those
    that it last polled from the hardware. They may be the same.
    """

    patience: int  # frames for the game to read a press, and presses for a cursor to arrive
    longest_pause: int  # frames between two menus, with text and jingles
    first_move_row: int  # the cursor's value on the first of a creature's moves

    def __init__(self, machine: Machine, reader: Reader, read_at: int, polled_at: int) -> None:
        self._machine, self._memory, self._reader = machine, machine.memory, reader
        self._read_at, self._polled_at = read_at, polled_at
        self.screen = reader.detector.screen

    @abstractmethod
    def row(self) -> int:
        """The cursor's row in the open menu, counting rows that have scrolled away."""

    def column(self) -> int:
        """The cursor's column, in a game whose menus can have several."""
        return 0

    def battle_column(self) -> int:
        return self.column()

    @abstractmethod
    def quantity(self) -> tuple[int, int]:
        """The count that "How many?" shows, and the most that it offers."""

    @abstractmethod
    def set_quantity(self, count: int) -> Routine[bool]:
        """Answers "How many?" with `count`, or with the most on offer. False if that is not asked."""

    def tap(self, button: str) -> Routine[None]:
        """Holds a button until the game has read it.

        The game acts on a change from what it last read, so it must first have read the button as up.
        """
        memory, bit, read_at = self._memory, _BITS[button], self._read_at
        for _ in range(self.patience):
            if not (memory[read_at] | memory[self._polled_at]) & bit:
                break
            yield ONE_FRAME
        for _ in range(self.patience):
            yield _HOLDS[button]
            if memory[read_at] & bit:
                break

    def press(self, button: str) -> Routine[None]:
        """A tap that leaves a menu. The game may have read it in a frame's last moment, and not yet acted."""
        yield from self.tap(button)
        yield ONE_FRAME

    def settle(self, record_dialogue: bool = False) -> Routine[Screen]:
        """Advances text until the game shows a menu or the map, and returns that screen."""
        deadline = self._machine.frame + self.longest_pause
        while (screen := self.screen()) in _PASSING and self._machine.frame < deadline:
            if record_dialogue:
                self._reader.record_dialogue()
            if screen is Screen.TEXT:
                yield from self.tap("b")
            else:
                yield ONE_FRAME
        return screen

    def wait_for(self, *screens: Screen) -> Routine[None]:
        """Presses nothing until one of these shows, for at most `patience` frames."""
        for _ in range(self.patience):
            if self.screen() in screens:
                break
            yield ONE_FRAME

    def wait_while(self, *screens: Screen, frames: int) -> Routine[None]:
        """Presses nothing for as long as one of these shows, up to so many frames."""
        for _ in range(frames // _SLOW_POLL.frames):
            yield _SLOW_POLL
            if self.screen() not in screens:
                break

    def steer(self, screens: tuple[Screen, ...], button: Callable[[], str | None]) -> Routine[bool]:
        """Taps what `button` names until it names none. False if the menu is not one of those expected."""
        for _ in range(self.patience):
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

    def choose_target(self, member: int | None, move: int | None) -> Routine[None]:
        """Answers whatever an item asks: whether to teach it, to whom, and for which move."""
        if member is None:
            return
        if (yield from self.settle()) is Screen.YES_NO:
            yield from self.choose(Screen.YES_NO, YES)
        yield from self.choose(Screen.PARTY, self._reader.party_slot(member))
        if not self._reader.battle_flag() or move is not None:
            yield from self.choose(Screen.MOVES, self.first_move_row + (move or 0))

    def confirm_trade(self, count: int) -> Routine[None]:
        """In a shop, once an item is picked: gives the quantity and agrees to the price."""
        if (yield from self.set_quantity(count)):
            yield from self.choose(Screen.YES_NO, YES)
        yield from self.settle()

    def leave_unknown_screen(self, *unknown: Screen) -> Routine[None]:
        """Tries the buttons that end any screen with a loop of its own, for as long as it stays.

        B backs out of pages, Start ends a keyboard or a puzzle, and A stops a slot machine or types a letter.
        """
        for button in ("b", "b", "b", "b", "start", "a", "start"):
            if self.screen() not in unknown:
                return
            yield hold(button, frames=_TRIAL_PRESS)
            yield from self.wait_while(*unknown, frames=_TRIAL_WAIT)

    def close_menus(self) -> Routine[None]:
        """Backs out to the map, unless the game asks something on the way."""
        for _ in range(self.patience):
            yield from self.settle()
            if self._reader.mode() is not Mode.MENU:
                return
            yield from self.press("b")


def toward(now: int, wanted: int, less: str, more: str) -> str | None:
    """The button that moves a cursor from `now` towards `wanted`, or None once it is there."""
    return None if now == wanted else more if now < wanted else less
