"""Meadow's open menu as a `Cursor`."""

from collections.abc import Sequence

from ...bridge.snapshot import BATTLE_VERBS, Cursor, Entry, Menu, Verb
from .layout import NONE, Prompt
from .pad import Pad

_FIXED: dict[int, tuple[Menu, tuple[Entry, ...]]] = {
    Prompt.COMMAND: (Menu.BATTLE, BATTLE_VERBS),
    Prompt.START: (Menu.START, (Verb.PARTY, Verb.BAG)),
    Prompt.ITEM: (Menu.ITEM, (Verb.USE, None)),
    Prompt.SHOP: (Menu.SHOP, (Verb.BUY, None, Verb.CANCEL)),
}
_ITEMS: dict[int, Menu] = {Prompt.BAG: Menu.BAG, Prompt.BUY: Menu.WARES, Prompt.SELL: Menu.OTHER}
_PLACES: dict[int, Menu] = {
    Prompt.QUESTION: Menu.QUESTION,
    Prompt.REPLACE: Menu.REPLACE,
    Prompt.FORGET: Menu.FORGET,
    Prompt.PARTY: Menu.PARTY,
    Prompt.MOVE: Menu.MOVES,
    Prompt.CHEST: Menu.OTHER,
    Prompt.STORE: Menu.OTHER,
}


def read_cursor(pad: Pad, item_names: Sequence[str]) -> Cursor | None:
    prompt = pad.prompt
    if prompt in _FIXED:
        menu, entries = _FIXED[prompt]
    elif prompt in _ITEMS:
        menu, entries = _ITEMS[prompt], tuple([item_names[number] for number in pad.entries()])
    elif prompt in _PLACES:
        menu, entries = _PLACES[prompt], tuple([None if one == NONE else one for one in pad.entries()])
    else:
        return None
    return Cursor(menu, entries, pad.peek("cursor"), pad.peek("columns")) if entries else None
