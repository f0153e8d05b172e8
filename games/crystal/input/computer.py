"""The PC's menus. What is done with them is in games/pokemon/pc/computer.py."""

from ....bridge.controls import Direction, Routine
from ...pokemon.input.pad import ONE_FRAME, YES
from ...pokemon.pc.computer import Computer
from ...pokemon.screens import Screen
from .. import addresses as at
from ..ram.reader import CrystalReader
from .pack import Pack
from .pad import CrystalPad
from .walking import CrystalWalking

CHANGE_BOX, SWITCH = 2, 0  # rows: of the menu for creatures, and of what to do with a box
MOST_QUESTIONS = 2  # whether to save, and whether to replace the last save
_CHOOSING_FROM_BOX = 1  # the value of wJumptableIndex


class CrystalComputer(Computer):
    """The `Computer` for Crystal."""

    def __init__(self, reader: CrystalReader, pad: CrystalPad, walking: CrystalWalking, pack: Pack) -> None:
        super().__init__(reader, pad, reader.boxes)
        self._ram, self._stored_stacks = reader.ram, reader.stored_stacks
        self._walking, self._pack = walking, pack

    def _log_in(self, direction: Direction, for_items: bool) -> Routine[bool]:
        answered = yield from self._walking.interact(direction)
        return answered and (yield from self._pad.choose(Screen.MENU, int(for_items)))

    def _switch_to(self, box: int) -> Routine[None]:
        pad = self._pad
        for screen, row in ((Screen.MENU, CHANGE_BOX), (Screen.POCKET, box), (Screen.MENU, SWITCH)):
            if not (yield from pad.choose(screen, row)):
                return
        for _ in range(MOST_QUESTIONS):
            yield from pad.choose(Screen.YES_NO, YES)
        if (yield from pad.settle()) is Screen.POCKET:
            yield from pad.press("b")

    def _pick_creature(self, slot: int) -> Routine[None]:
        pad = self._pad
        for _ in range(pad.patience):
            screen = yield from pad.settle()
            if screen is not Screen.BOX or self._ram[at.wJumptableIndex] == _CHOOSING_FROM_BOX:
                break
            yield ONE_FRAME
        if (yield from pad.choose(Screen.BOX, slot)):
            yield from pad.wait_for(Screen.MENU)
            yield from pad.choose(Screen.MENU, 0)

    def _pick_item(self, item: str, stored: bool) -> Routine[bool]:
        if not stored:
            return (yield from self._pack.pick(item))
        rows = [name for name, _ in self._stored_stacks()]
        return item in rows and (yield from self._pad.choose(Screen.POCKET, rows.index(item)))
