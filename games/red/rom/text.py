"""The games' character set."""

from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase, digits

END, SPACE = 0x50, 0x7F

_RUNS = {
    0x54: ["POKé"],
    0x70: "‘’“”·…",
    0x80: ascii_uppercase + "():;[]",
    0xA0: [*ascii_lowercase, "é", "'d", "'l", "'s", "'t", "'v"],
    0xE0: ["'", "PK", "MN", "-", "'r", "'m", "?", "!", "."],
    0xEF: "♂¥×./,♀" + digits,
}
_GLYPHS = {first + place: glyph for first, run in _RUNS.items() for place, glyph in enumerate(run)}


def decode(codes: Iterable[int]) -> str:
    """Anything that is not a letter, such as a cursor or a border, reads as a space."""
    return "".join(_GLYPHS.get(code, " ") for code in codes).strip()
