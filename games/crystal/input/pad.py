"""The cursor and the quantity box. Presses themselves are in games/pokemon/input/pad.py."""

from ....bridge.controls import Routine
from ....bridge.game import Machine
from ...pokemon.input.pad import Pad, toward
from ...pokemon.screens import Screen
from .. import addresses as at
from ..ram.reader import CrystalReader

_SCROLLED = {
    **dict.fromkeys((Screen.POCKET, Screen.SHOP_LIST, Screen.FLOORS), at.wMenuScrollPosition),
    Screen.MACHINES: at.wTMHMPocketScrollPosition,
}


class CrystalPad(Pad):
    """The `Pad` for Crystal."""

    patience, longest_pause, first_move_row = 80, 2400, 0

    def __init__(self, machine: Machine, reader: CrystalReader) -> None:
        super().__init__(machine, reader, at.hJoyDown, at.hJoypadDown)
        self._ram = reader.ram

    def row(self) -> int:
        ram, screen = self._ram, self.screen()
        if screen is Screen.BOX:
            return ram[at.wBillsPC_ScrollPosition] + ram[at.wBillsPC_CursorPosition]
        return ram[at.wMenuCursorY] - 1 + (ram[_SCROLLED[screen]] if screen in _SCROLLED else 0)

    def column(self) -> int:
        return self._ram[at.wMenuCursorX] - 1

    def quantity(self) -> tuple[int, int]:
        return self._ram[at.wItemQuantityChange], self._ram[at.wItemQuantity]

    def set_quantity(self, count: int) -> Routine[bool]:
        def button() -> str | None:
            shown, most = self.quantity()
            wanted = min(count, most)
            return "right" if wanted - shown >= 10 else toward(shown, wanted, "down", "up")

        if found := (yield from self.steer((Screen.QUANTITY,), button)):
            yield from self.press("a")
        return found
