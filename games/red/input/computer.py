"""The PC's menus. What is done with them is in games/pokemon/pc/computer.py."""

from ....bridge.controls import Direction, Routine
from ...pokemon.input.pad import YES
from ...pokemon.pc.computer import Computer
from ...pokemon.screens import Screen
from ..ram.reader import RedReader
from .menus import RedMenus
from .pad import RedPad
from .walking import RedWalking

CHANGE_BOX = 3  # a row of the menu for creatures


class RedComputer(Computer):
    """The `Computer` for Red and Blue."""

    def __init__(self, reader: RedReader, pad: RedPad, walking: RedWalking, menus: RedMenus) -> None:
        super().__init__(reader, pad, reader.boxes)
        self._walking, self._menus = walking, menus

    def _log_in(self, direction: Direction, for_items: bool) -> Routine[bool]:
        yield from self._walking.interact(direction)
        return (yield from self._pad.choose(Screen.COMPUTER, int(for_items)))

    def _switch_to(self, box: int) -> Routine[None]:
        pad = self._pad
        if (yield from pad.choose(Screen.MENU, CHANGE_BOX)) and (yield from pad.choose(Screen.YES_NO, YES)):
            yield from pad.choose(Screen.MENU, box)
            yield from pad.settle()

    def _pick_creature(self, slot: int) -> Routine[None]:
        if (yield from self._pad.choose(Screen.LIST, slot)):
            yield from self._pad.choose(Screen.MENU, 0)

    def _pick_item(self, item: str, stored: bool) -> Routine[bool]:
        return self._menus.pick_item(Screen.LIST, item, stored)
