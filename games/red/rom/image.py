"""The cartridge image, with the addresses of its tables."""

from ...banks import Image
from ...pokemon.text import END
from ..addresses import Addresses
from .text import decode


class Rom(Image):
    """A cartridge image together with its addresses, which differ between Red, Blue and hacks."""

    def __init__(self, image: bytes, at: Addresses) -> None:
        super().__init__(image)
        self.at = at

    def names(self, offset: int, count: int) -> list[str]:
        """`count` consecutive strings, decoded."""
        return list(map(decode, self.strings(offset, count, END)))

    def by_tileset(self, ids: int, tileset: int) -> bytes:
        """From a table of (tileset, pointer) rows: that tileset's list of tiles, which ends in a zero."""
        for place, row in enumerate(self.rows(ids, 3)):
            if row[0] == tileset:
                return self.until(self.follow(ids + 3 * place + 1), 0)
        return b""


def from_bcd(codes: bytes | list[int]) -> int:
    """The value of a binary-coded decimal number, as prices and money are stored."""
    value = 0
    for code in codes:
        value = value * 100 + (code >> 4) * 10 + (code & 15)
    return value
