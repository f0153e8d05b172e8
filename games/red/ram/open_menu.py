"""The entries of the open menu: a list from memory, and any other from the screen."""

from ....bridge.game import Memory
from ...pokemon.open_menu import OpenMenu, amounts, listing
from ...pokemon.screens import Screen
from ...pokemon.text_box import HEIGHT, Transcript
from ..rom.items import PLAIN_ITEMS
from ..rom.world import World

_CREATURES, _STACKS = 0, 3  # values of wListMenuID. Any other list has an item's number in each row
_WITHOUT_ROWS = (Screen.OPTIONS, Screen.TOWN_MAP, Screen.PICTURE)


class MenuReader:
    """Reads the menu that a screen shows."""

    def __init__(self, world: World, memory: Memory, transcript: Transcript) -> None:
        self._rules, self._at, self._memory, self._transcript = world.rules, world.rom.at, memory, transcript
        # The rulebook leaves out the badges, which one man lists.
        self._item_names = dict(enumerate(world.rom.names(self._at.ItemNames, PLAIN_ITEMS), 1))
        self._item_names |= {number: item.name for number, item in world.rules.item_by_number.items()}

    def read(self, screen: Screen) -> OpenMenu:
        memory, at = self._memory, self._at
        last = memory[at.wMaxMenuItem]
        match screen:
            case Screen.LIST | Screen.SHOP_LIST:
                return self._list()
            case Screen.QUANTITY:
                return amounts(memory[at.wMaxItemQuantity])
            case Screen.PARTY:
                return OpenMenu(self._species(at.wPartyCount))
            case Screen.START:  # its cursor wraps round from one row past the last
                return self._shown(range(last), 2)
            case Screen.MOVES:  # and this one's at both ends
                return self._shown(range(1, last), 1)
            case _ if screen in _WITHOUT_ROWS:
                return OpenMenu()
            case _:
                roomy = memory[at.wTopMenuItemY] + 2 * last < HEIGHT
                return self._shown(range(last + 1), 2 if roomy else 1)

    def _numbers(self, count_at: int, size: int = 1) -> list[int]:
        return self._memory[count_at : count_at + 1 + size * self._memory[count_at]][1::size]

    def _species(self, count_at: int) -> tuple[str, ...]:
        return tuple(self._rules.species_names.get(number, "") for number in self._numbers(count_at))

    def _list(self) -> OpenMenu:
        memory, at = self._memory, self._at
        start, kind = memory[at.wListPointer] | memory[at.wListPointer + 1] << 8, memory[at.wListMenuID]
        if kind == _CREATURES:
            return listing(self._species(start))
        numbers = self._numbers(start, 2 if kind == _STACKS else 1)
        return listing(self._item_names.get(number, "") for number in numbers)

    def _shown(self, rows: range, spacing: int) -> OpenMenu:
        x, y = self._memory[self._at.wTopMenuItemX] + 1, self._memory[self._at.wTopMenuItemY]
        entries = (self._transcript.entry_at(x, y + spacing * row) for row in rows)
        # The Pokédex draws its ball and its rule with the tiles of two quotation marks.
        return OpenMenu(tuple(entry.lstrip("“").partition("’")[0] for entry in entries), rows.start)
