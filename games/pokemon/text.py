"""Decoding the games' character sets, which differ only in their punctuation and ligatures."""

from collections.abc import Callable, Iterable, Mapping
from string import ascii_lowercase, ascii_uppercase, digits
from typing import TypeAlias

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


def decoder(own_runs: Mapping[int, Iterable[str]]) -> Decoder:
    """A function from codes to text. `own_runs` are a game's further glyphs, by the code of each run's first.

    Anything that is not a letter, such as a cursor or a border, reads as a space.
    """
    runs = (*_SHARED_RUNS.items(), *own_runs.items())
    glyphs = {first + place: glyph for first, run in runs for place, glyph in enumerate(run)}

    def decode(codes: Iterable[int]) -> str:
        return "".join(glyphs.get(code, " ") for code in codes).strip()

    return decode
