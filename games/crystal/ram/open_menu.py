"""The entries of the open menu: a list of items or creatures from memory, and any other from the screen."""

from ...pokemon.creatures import BOX_SIZE
from ...pokemon.open_menu import OpenMenu, amounts, listing
from ...pokemon.pc.boxes import EGG
from ...pokemon.screens import Screen
from ...pokemon.text_box import Transcript
from .. import addresses as at
from ..rom.rulebook import CrystalRulebook
from .memory import Ram

_ITEM_LISTS = (at.wNumItems, at.wNumBalls, at.wNumKeyItems, at.wNumPCItems, at.wCurMartCount)
_WITHOUT_ROWS = (Screen.OPTIONS, Screen.TOWN_MAP, Screen.HOUR)


class MenuReader:
    """Reads the menu that a screen shows."""

    def __init__(self, rules: CrystalRulebook, ram: Ram, transcript: Transcript) -> None:
        self._rules, self._ram, self._transcript = rules, ram, transcript

    def read(self, screen: Screen) -> OpenMenu:
        ram, rules = self._ram, self._rules
        match screen:
            case Screen.POCKET | Screen.SHOP_LIST:
                return self._list()
            case Screen.MACHINES:
                counts = ram.read(at.wTMsHMs, len(rules.machines))
                return listing(name for name, count in zip(rules.machines, counts, strict=True) if count)
            case Screen.QUANTITY:
                return amounts(ram[at.wItemQuantity])
            case Screen.BOX if ram[at.wBillsPC_LoadedBox]:
                return self._creatures(at.sBoxCount)
            case Screen.PARTY | Screen.BOX:
                return self._creatures(at.wPartyCount)
            case _ if screen in _WITHOUT_ROWS:
                return OpenMenu()
            case _:
                return self._shown()

    def _creatures(self, count_at: int) -> OpenMenu:
        numbers = self._ram.read(count_at + 1, min(BOX_SIZE, self._ram[count_at]))
        return listing("EGG" if number == EGG else self._rules.species_names[number] for number in numbers)

    def _list(self) -> OpenMenu:
        ram = self._ram
        start = int.from_bytes(ram.read(at.wMenuData_ItemsPointerAddr, 2), "little")
        if start not in _ITEM_LISTS:  # boxes, mail and the like
            return self._shown()._replace(first_row=ram[at.wMenuScrollPosition])
        size = ram[at.wMenuData_ScrollingMenuItemFormat]
        numbers = ram.read(start + 1, size * ram[start])[::size]
        return listing(self._rules.item_names.get(number, "") for number in numbers)

    def _shown(self) -> OpenMenu:
        ram = self._ram
        x, y, columns = ram[at.w2DMenuCursorInitX] + 1, ram[at.w2DMenuCursorInitY], ram[at.w2DMenuNumCols]
        down, across = divmod(ram[at.w2DMenuCursorOffsets], 16)
        entries = (
            self._transcript.entry_at(x + across * column, y + down * row, across if columns > 1 else None)
            for row in range(ram[at.w2DMenuNumRows])
            for column in range(columns)
        )
        return OpenMenu(tuple(entries), columns=columns)
