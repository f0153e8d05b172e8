"""The pack and its pockets, on the map, in battle and at a counter."""

from ....bridge.controls import Routine
from ...pokemon.screens import Screen
from .. import addresses as at
from ..ram.reader import CrystalReader
from ..rom.items import Pocket
from ..rom.rulebook import CrystalRulebook
from .pad import CrystalPad

USE, REGISTER = 0, 1
GIVE, TOSS = -3, -2  # rows from the end, since not every item can be used
POCKETS = (Screen.POCKET, Screen.MACHINES)


class Pack:
    """The routines for finding an item in the pack, which is Crystal's bag."""

    def __init__(self, rules: CrystalRulebook, reader: CrystalReader, pad: CrystalPad) -> None:
        self._rules, self._ram, self._reader, self._pad = rules, reader.ram, reader, pad

    def turn_to(self, item: str) -> str | None:
        """The button that turns towards the item's pocket, or None if that is open."""
        return (None, "right", "right", "left")[
            (self._rules.pockets[item] - self._ram[at.wCurPocket]) % len(Pocket)
        ]

    def pick(self, item: str) -> Routine[bool]:
        """Turns to the item's pocket and picks it."""
        pocket = self._rules.pockets[item]
        rows = [name for name, _ in self._reader.pocket(pocket)]

        if item not in rows or not (yield from self._pad.steer(POCKETS, lambda: self.turn_to(item))):
            return False
        return (yield from self._pad.choose(self._pad.screen(), rows.index(item)))

    def order(self, item: str, row: int) -> Routine[bool]:
        """Picks the item, and then what to do with it."""
        if not (yield from self.pick(item)) or (yield from self._pad.settle()) is not Screen.MENU:
            return False
        return (yield from self._pad.choose(Screen.MENU, row % self._ram[at.w2DMenuNumRows]))
