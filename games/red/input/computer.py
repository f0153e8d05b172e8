"""The PC: storing and taking out creatures and items."""

from ....bridge.controls import Direction, Routine
from ...pokemon.screens import Screen
from ..ram.reader import RedReader
from .menus import RedMenus
from .pad import RedPad
from .walking import RedWalking


class RedComputer:
    """The routines for the PC. Each returns whether the game accepted."""

    def __init__(self, reader: RedReader, pad: RedPad, walking: RedWalking, menus: RedMenus) -> None:
        self._reader, self._pad, self._walking, self._menus = reader, pad, walking, menus

    def transfer(self, direction: Direction, depositing: bool, what: int | str, count: int) -> Routine[bool]:
        """Deposits or withdraws `what`: a creature's place in the party or the box, or `count` of an item."""
        pad, before = self._pad, self._reader.snapshot()
        yield from self._walking.interact(direction)
        if not (yield from pad.choose(Screen.COMPUTER, int(isinstance(what, str)))):
            return False
        yield from pad.choose(Screen.MENU, int(depositing))
        if isinstance(what, str):
            if (yield from self._menus.pick_item(Screen.LIST, what, stored=not depositing)):
                yield from pad.set_quantity(count)
        elif (yield from pad.choose(Screen.LIST, what)):
            yield from pad.choose(Screen.MENU, 0)
        yield from pad.close_menus()
        after = self._reader.snapshot()
        return (len(after.party), after.bag) != (len(before.party), before.bag)
