"""The battle menu's columns, and items in battle."""

from ....bridge.controls import Routine
from ....bridge.game import Machine
from ....bridge.snapshot import UseItem
from ...pokemon.input.battle_menu import BAG, FIGHT, BattleMenu
from ...pokemon.screens import Screen
from ..ram.party import SAFARI
from ..ram.reader import RedReader
from .menus import RedMenus
from .pad import POLL_FRAMES, RedPad


class RedBattleMenu(BattleMenu):
    """The `BattleMenu` for Red and Blue."""

    polls, poll_frames = 30, POLL_FRAMES

    def __init__(self, machine: Machine, reader: RedReader, pad: RedPad, menus: RedMenus) -> None:
        super().__init__(reader, pad)
        self._memory, self._at, self._menus = machine.memory, reader.at, menus

    def _move_to_column(self, column: int) -> Routine[None]:
        if self._pad.battle_column() != column:
            yield from self._pad.tap("right" if column else "left")

    def _use_item(self, action: UseItem) -> Routine[None]:
        if self._memory[self._at.wBattleType] == SAFARI:  # the ball takes the place of FIGHT
            yield from self._choose_entry(FIGHT)
            return
        yield from self._choose_entry(BAG)
        if (yield from self._menus.pick_item(Screen.LIST, action.item)):
            yield from self._pad.choose_target(action.member, action.move)
