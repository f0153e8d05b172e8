"""Memory by bank. The game switches the upper half of its RAM and the save, so both are asked for by name."""

from ....bridge.game import Memory

_GAME_BANK = 1  # of either: the one that holds the state of play


def locate(address: int, size: int | None = None) -> int | slice | tuple[int, int | slice]:
    """The index into PyBoy's memory, for one byte or for a stretch."""
    index = address if size is None else slice(address, address + size)
    return (_GAME_BANK, index) if 0xD000 <= address < 0xE000 or 0xA000 <= address < 0xC000 else index


class Ram:
    """Read access to memory that always takes the bank with the state of play."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def __getitem__(self, address: int) -> int:
        return self.memory[locate(address)]

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.memory[locate(address, size)]) if size else b""
