"""The cursor and the quantity box. Presses themselves are in games/pokemon/input/pad.py."""

from ....bridge.controls import Routine, wait
from ....bridge.game import Machine
from ...pokemon.input.pad import Pad
from ...pokemon.screens import Screen
from ..ram.reader import RedReader

POLL_FRAMES = 3  # between looks at a game that is not reading the buttons

_RIGHT_COLUMN = 13  # of the battle's menu: the cursor stands here or further right
_SCROLLING = (Screen.LIST, Screen.SHOP_LIST, Screen.FLOORS)


class RedPad(Pad):
    """The `Pad` for Red and Blue."""

    patience, longest_pause, first_move_row = 60, 1800, 1

    def __init__(self, machine: Machine, reader: RedReader) -> None:
        self.at = at = reader.at
        super().__init__(machine, reader, at.hJoyLast, at.hJoyLast)

    def pause(self) -> Routine[None]:
        yield wait(POLL_FRAMES)

    def row(self) -> int:
        scrolled = self._memory[self.at.wListScrollOffset] if self.screen() in _SCROLLING else 0
        return self._memory[self.at.wCurrentMenuItem] + scrolled

    def battle_column(self) -> int:
        return int(self._memory[self.at.wTopMenuItemX] >= _RIGHT_COLUMN)

    def quantity(self) -> tuple[int, int]:
        return self._memory[self.at.wItemQuantity], self._memory[self.at.wMaxItemQuantity]

    def set_quantity(self, count: int) -> Routine[bool]:
        for _ in range(2 * self.patience):
            if (yield from self.settle()) is not Screen.QUANTITY:
                return False
            shown, most = self.quantity()
            if shown == min(count, most):
                yield from self.press("a")
                return True
            yield from self.press("up" if (min(count, most) - shown) % most <= most // 2 else "down")
        return False
