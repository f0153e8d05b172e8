"""The PC: storing and taking out creatures and items."""

from ....bridge.controls import Direction, Routine
from ...pokemon.pad import ONE_FRAME
from ...pokemon.screens import Screen
from .. import addresses as at
from ..ram.reader import CrystalReader
from .pack import Pack
from .pad import CrystalPad
from .walking import CrystalWalking

_CHOOSING_FROM_BOX = 1  # the value of wJumptableIndex


class CrystalComputer:
    """The routines for the PC. Each returns whether the game accepted."""

    def __init__(self, reader: CrystalReader, pad: CrystalPad, walking: CrystalWalking, pack: Pack) -> None:
        self._ram, self._reader, self._pad = reader.ram, reader, pad
        self._walking, self._pack = walking, pack

    def _open_box(self, depositing: bool, slot: int) -> Routine[None]:
        pad = self._pad
        yield from pad.choose(Screen.MENU, int(depositing))
        for _ in range(pad.patience):
            screen = yield from pad.settle()
            if screen is not Screen.BOX or self._ram[at.wJumptableIndex] == _CHOOSING_FROM_BOX:
                break
            yield ONE_FRAME
        if (yield from pad.choose(Screen.BOX, slot)):
            yield from pad.wait_for(Screen.MENU)
            yield from pad.choose(Screen.MENU, 0)

    def _pick_stored(self, item: str) -> Routine[bool]:
        rows = [name for name, _ in self._reader.stored_stacks()]
        return item in rows and (yield from self._pad.choose(Screen.POCKET, rows.index(item)))

    def transfer(self, direction: Direction, depositing: bool, what: int | str, count: int) -> Routine[bool]:
        """Deposits or withdraws `what`: a creature's place in the party or the box, or `count` of an item."""
        pad, before, creatures = self._pad, self._reader.snapshot(), self._reader.creatures
        if not (yield from self._walking.interact(direction)):
            return False
        if not (yield from pad.choose(Screen.MENU, int(isinstance(what, str)))):
            return False
        if isinstance(what, int):
            yield from self._open_box(
                depositing, (creatures.party_slots if depositing else creatures.box_slots)()[what]
            )
        elif (yield from pad.choose(Screen.MENU, int(depositing))) and (
            yield from self._pack.pick(what) if depositing else self._pick_stored(what)
        ):
            yield from pad.set_quantity(count)
        yield from pad.close_menus()
        after = self._reader.snapshot()
        return (len(after.party), after.bag) != (len(before.party), before.bag)
