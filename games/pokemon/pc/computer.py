"""The PC: storing and taking out creatures and items, and changing box."""

from abc import ABC, abstractmethod

from ....bridge.controls import Direction, Routine
from ....bridge.snapshot import Mode
from ..input.pad import ONE_FRAME, Pad
from ..reader import Reader
from ..screens import Screen
from .boxes import Boxes

WITHDRAW, DEPOSIT = 0, 1  # rows, in the menus for creatures and for items


class Computer(ABC):
    """The routines for the PC. Each returns whether the game accepted.

    A creature goes into a box with room, and comes out of whichever box it is in. To change box the game
    saves itself, into the emulator's copy of the cartridge's memory, which no file receives.
    """

    def __init__(self, reader: Reader, pad: Pad, boxes: Boxes) -> None:
        self._reader, self._pad, self._boxes = reader, pad, boxes

    @abstractmethod
    def _log_in(self, direction: Direction, for_items: bool) -> Routine[bool]:
        """From the map: opens the menu for creatures, or for items."""

    @abstractmethod
    def _switch_to(self, box: int) -> Routine[None]:
        """From the menu for creatures, and back to it."""

    @abstractmethod
    def _pick_creature(self, slot: int) -> Routine[None]:
        """After WITHDRAW or DEPOSIT: picks one from the list, and confirms."""

    @abstractmethod
    def _pick_item(self, item: str, stored: bool) -> Routine[bool]:
        """After WITHDRAW or DEPOSIT: picks it from the list."""

    def _open_box(self, direction: Direction, box: int | None) -> Routine[bool]:
        if box is None:
            yield ONE_FRAME
            return False
        if not (yield from self._log_in(direction, for_items=False)):
            return False
        if box != self._boxes.open_box():
            yield from self._switch_to(box)
        return box == self._boxes.open_box()

    def _log_out(self) -> Routine[None]:
        if self._reader.mode() is not Mode.FREE:
            yield from self._pad.close_menus()

    def change_box(self, direction: Direction) -> Routine[bool]:
        changed = yield from self._open_box(direction, self._boxes.with_room())
        yield from self._log_out()
        return changed

    def transfer(self, direction: Direction, depositing: bool, what: int | str, count: int) -> Routine[bool]:
        """Deposits or withdraws `what`: a creature's place in the party or storage, or `count` of an item."""
        pad, before, row = self._pad, self._reader.snapshot(), DEPOSIT if depositing else WITHDRAW
        if isinstance(what, str):
            opened = (yield from self._log_in(direction, for_items=True)) and (
                yield from pad.choose(Screen.MENU, row)
            )
            if opened and (yield from self._pick_item(what, stored=not depositing)):
                yield from pad.set_quantity(count)
        else:
            boxes = self._boxes
            box, slot = (boxes.with_room(), self._reader.party_slot(what)) if depositing else boxes.find(what)
            if (yield from self._open_box(direction, box)) and (yield from pad.choose(Screen.MENU, row)):
                yield from self._pick_creature(slot)
        yield from self._log_out()
        after = self._reader.snapshot()
        return (len(after.party), after.bag) != (len(before.party), before.bag)
