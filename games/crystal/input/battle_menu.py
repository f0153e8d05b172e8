"""The battle menu's columns, and items in battle."""

from ....bridge.controls import Routine
from ....bridge.snapshot import UseItem
from ...pokemon.input.battle_menu import BAG, BattleMenu
from ...pokemon.input.pad import toward
from ...pokemon.screens import Screen
from .. import addresses as at
from ..ram.reader import CrystalReader
from .pack import USE, Pack
from .pad import CrystalPad


class CrystalBattleMenu(BattleMenu):
    """The `BattleMenu` for Crystal."""

    polls, poll_frames = 80, 1

    def __init__(self, reader: CrystalReader, pad: CrystalPad, pack: Pack) -> None:
        super().__init__(reader, pad)
        self._ram, self._pack = reader.ram, pack

    def _move_to_column(self, column: int) -> Routine[bool]:
        return self._pad.steer(
            (Screen.BATTLE,), lambda: toward(self._ram[at.wMenuCursorX] - 1, column, "left", "right")
        )

    def _use_item(self, action: UseItem) -> Routine[None]:
        yield from self._choose_entry(BAG)
        if (yield from self._pack.order(action.item, USE)):
            yield from self._pad.choose_target(action.member, action.move)
