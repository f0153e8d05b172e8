"""Reading tables from a banked cartridge image. An offset counts from the start of the image."""

from collections.abc import Iterator

from ..bridge.game import Memory

BANK = 0x4000


def offset_of(bank: int, address: int) -> int:
    """The offset into the image of an address that the processor sees while `bank` is switched in."""
    return address if address < BANK else bank * BANK + address - BANK


def address_of(offset: int) -> int:
    """Where the processor sees an offset while its bank is switched in."""
    return offset if offset < BANK else BANK + offset % BANK


class Image:
    """A cartridge image, with readers for the usual forms of table."""

    def __init__(self, image: bytes) -> None:
        self.image = image

    def read(self, offset: int, size: int) -> bytes:
        return self.image[offset : offset + size]

    def word(self, offset: int) -> int:
        """The little-endian 16-bit number at this offset."""
        return int.from_bytes(self.read(offset, 2), "little")

    def follow(self, offset: int, bank: int | None = None) -> int:
        """Where the pointer at this offset leads: into its own bank, unless another is given."""
        return offset_of(offset // BANK if bank is None else bank, self.word(offset))

    def until(self, offset: int, end: int = 0xFF) -> bytes:
        """The bytes from this offset up to a terminator."""
        return self.image[offset : self.image.index(end, offset)]

    def rows(self, offset: int, size: int, end: int = 0xFF) -> Iterator[bytes]:
        """The fixed-size rows of a table, up to one that starts with the terminator."""
        while self.image[offset] != end:
            yield self.read(offset, size)
            offset += size

    def strings(self, offset: int, count: int, end: int) -> Iterator[bytes]:
        """`count` consecutive strings, each without its terminator."""
        for _ in range(count):
            yield (codes := self.until(offset, end))
            offset += len(codes) + 1

    def return_address(self, routine: int, callee: int) -> int:
        """What is on the stack while the routine's first call to `callee` runs."""
        call = bytes([0xCD]) + callee.to_bytes(2, "little")
        return address_of(self.image.index(call, routine) + len(call))


def read_ram_bank(memory: Memory, bank: int) -> bytes:
    """One bank of the cartridge's RAM. PyBoy refuses a slice that reaches its last byte."""
    return bytes([*memory[bank, 0xA000:0xBFFF], memory[bank, 0xBFFF]])
