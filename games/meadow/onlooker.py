"""Which battle choice a player made, told from the menus and from what follows them."""

from ...bridge.game import Machine
from ...bridge.snapshot import BattleAction, Fight, Flee, Switch, UseItem
from .cartridge import MeadowRom
from .game import BAG, FIGHT, RUN, TEAM
from .layout import BattleKind, CreatureRecord, Prompt
from .pad import Pad
from .reader import CREATURE_SIZE

_MENUS = (Prompt.COMMAND, Prompt.REPLACE, Prompt.MOVE, Prompt.BAG, Prompt.PARTY)


class MeadowOnlooker:
    """The `Onlooker` (battle action decoder) for Meadow.

    Every choice is followed by a message, and backing out of a menu never is.
    """

    def __init__(self, image: bytes, machine: Machine) -> None:
        self._pad, self._items = Pad(machine.memory), MeadowRom(image).rulebook.item_names
        self._entries: dict[int, int] = {}  # under the cursor of each menu that was opened for this choice
        self._active = 0
        self._stock = 0  # of the item, or of the move's PP, before it was picked
        self.choice: BattleAction | None = None
        self.forced = False

    def look(self) -> None:
        prompt, peek = self._pad.prompt, self._pad.peek
        if prompt in (Prompt.COMMAND, Prompt.REPLACE):
            self._entries, self._active = {}, peek("active")
            self.choice, self.forced = None, False
        if prompt in _MENUS and peek("entry_count"):
            self._entries[prompt] = entry = peek("entries", peek("cursor"))
            if prompt == Prompt.BAG:
                self._stock = peek("bag", entry)
            elif prompt == Prompt.MOVE:
                self._stock = peek("party", self._active * CREATURE_SIZE + CreatureRecord.pp.offset + entry)
        elif prompt == Prompt.TEXT and self._entries:
            self.choice, self._entries = self._decide(self._entries), {}

    def _decide(self, entries: dict[int, int]) -> BattleAction | None:
        peek, command = self._pad.peek, (Prompt.COMMAND, entries.get(Prompt.COMMAND))
        if command == FIGHT:
            self.forced = Prompt.MOVE not in entries
            return Fight(entries.get(Prompt.MOVE, 0)) if self.forced or self._stock else None
        if command == RUN:
            return Flee() if peek("battle") == BattleKind.WILD else None
        if command == BAG and (item := entries.get(Prompt.BAG)) is not None:
            used = peek("bag", item) < self._stock
            return UseItem(self._items[item], entries.get(Prompt.PARTY)) if used else None
        switching = command == TEAM or Prompt.REPLACE in entries
        return Switch(peek("active")) if switching and peek("active") != self._active else None
