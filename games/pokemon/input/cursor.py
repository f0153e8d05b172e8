"""The open menu of Red or Crystal as a `Cursor`."""

from ....bridge.snapshot import BATTLE_VERBS, Cursor, Entry, Menu, Verb
from ..open_menu import CANCEL
from ..reader import Reader
from ..screens import Screen
from .pad import Pad

_LISTS = dict.fromkeys((Screen.LIST, Screen.POCKET, Screen.MACHINES), Menu.BAG) | {
    Screen.SHOP_LIST: Menu.WARES
}
_WORDS = {Screen.START: Menu.START, Screen.MEMBER: Menu.MEMBER, Screen.SHOP: Menu.SHOP}
_VERBS = {"ITEM": Verb.BAG, "PACK": Verb.BAG, "SWITCH": Verb.SWITCH, "USE": Verb.USE, "BUY": Verb.BUY}
_NO_MENU = (Screen.OTHER, Screen.OVERWORLD, Screen.TEXT)


def read_cursor(reader: Reader, pad: Pad) -> Cursor | None:
    if (screen := pad.screen()) in _NO_MENU:
        return None
    match screen:
        case Screen.BATTLE:
            return Cursor(Menu.BATTLE, BATTLE_VERBS, 2 * pad.row() + pad.battle_column(), 2)
        case Screen.YES_NO | Screen.OFFER | Screen.LEARN:
            return Cursor(Menu.QUESTION, (0, 1), pad.row())
        case Screen.FLOORS | Screen.CHOICE:
            return Cursor(Menu.QUESTION, tuple(range(len(reader.snapshot().entries))), pad.row())
        case Screen.FORGET:
            return Cursor(Menu.FORGET, (0, 1, 2, 3), pad.row())
        case Screen.QUANTITY:
            shown, most = pad.quantity()
            return Cursor(Menu.QUANTITY, tuple(range(1, most + 1)), shown - 1)
        case Screen.PARTY | Screen.REPLACE:
            members = {reader.party_slot(member): member for member in range(len(reader.snapshot().party))}
            rows = tuple(map(members.get, range(reader.snapshot().places_taken)))
            cancel = (Verb.CANCEL,) * (CANCEL in reader.open_menu().entries or pad.row() == len(rows))
            return Cursor(Menu[screen.name], rows + cancel, pad.row())
        case _:
            return _shown(reader, pad, screen)


def _shown(reader: Reader, pad: Pad, screen: Screen) -> Cursor | None:
    names, first_row, columns = reader.open_menu()
    if not names:
        return None
    place = (pad.row() - first_row) * columns + (pad.column() if columns > 1 else 0)
    if screen is Screen.MOVES:
        return Cursor(Menu.MOVES, tuple(range(len(names))), place)
    entries: tuple[Entry, ...] = tuple(
        Verb.CANCEL if name == CANCEL else _VERBS.get(name, name) for name in names
    )
    menu = _LISTS.get(screen) or _WORDS.get(screen) or (Menu.ITEM if Verb.USE in entries else Menu.OTHER)
    return Cursor(menu, entries, place, columns)
