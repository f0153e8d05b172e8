"""Decoding the games' text. Their character sets differ only in punctuation and ligatures."""

import re
from collections.abc import Callable, Iterable, Mapping
from string import ascii_lowercase, ascii_uppercase, digits
from typing import TypeAlias

from ..staging import SWITCH

END, SPACE = 0x50, 0x7F  # END closes a string
FIRST_LETTER = 0x80  # on screen, the tiles below this are the map's and the pictures'

Decoder: TypeAlias = Callable[[Iterable[int]], str]

_SHARED_RUNS = {
    0x54: ["POKé"],
    FIRST_LETTER: ascii_uppercase + "():;[]",
    0xA0: ascii_lowercase,
    0xE0: ["'", "PK", "MN", "-"],
    0xE6: "?!.",
    0xEF: "♂¥×./,♀" + digits,
}

_MOVE = re.compile(r"Enemy [^!]+? used ([^!]+)!")
_ITEM = re.compile(r"\bused ([^!]+) on [^!]+!")  # the player's items are announced without a creature


def decoder(own_runs: Mapping[int, Iterable[str]]) -> Decoder:
    """A function from codes to text. `own_runs` are a game's further glyphs, by the code of each run's first.

    Anything that is not a letter, such as a cursor or a border, reads as a space.
    """
    runs = (*_SHARED_RUNS.items(), *own_runs.items())
    glyphs = {first + place: glyph for first, run in runs for place, glyph in enumerate(run)}
    table = [glyphs.get(code, " ") for code in range(256)]

    def decode(codes: Iterable[int]) -> str:
        return "".join([table[code] for code in codes]).strip()

    return decode


def announced(text: str) -> str | None:
    """What a battle's text says that the foe does. See `BattleWitness.announced`."""
    if found := _ITEM.search(text) or _MOVE.search(text):
        return found[1]
    return SWITCH if re.search(r"\bwith ?-? ?drew\b", text) else None
