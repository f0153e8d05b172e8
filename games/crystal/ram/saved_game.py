"""The two copies of a saved game in the cartridge's RAM, and which of them the game loads."""

from typing import NamedTuple

from ....bridge.game import Memory
from ...banks import read_ram_bank
from .. import addresses as at

START, BANK_SIZE = 0xA000, 0x2000  # of the cartridge's RAM
MARKS = 99, 127  # before and after a copy


class SavedCopy(NamedTuple):
    """Where one copy lies. Both have the layout of the main one."""

    bank: int
    data_at: int
    checksum_at: int

    def place(self, address: int) -> int:
        """The offset, in a battery save, of what the main copy has at this address."""
        return self._offset(self.data_at + address - at.sGameData)

    def player_place(self, address: int) -> int:
        """The same for an address in the player's part of work RAM."""
        return self.place(at.sPlayerData + address - at.wPlayerData)

    def data(self, ram: bytes) -> bytes:
        return ram[self.place(at.sGameData) : self.place(at.sGameDataEnd)]

    def checksum(self, ram: bytes) -> bytes:
        return (sum(self.data(ram)) & 0xFFFF).to_bytes(2, "little")

    def is_whole(self, ram: bytes) -> bool:
        return ram[self._offset(self.checksum_at) :][:2] == self.checksum(ram)

    def is_marked(self, ram: bytes) -> bool:
        return (ram[self._offset(self.data_at - 1)], ram[self._offset(self.checksum_at + 2)]) == MARKS

    def _offset(self, address: int) -> int:
        return self.bank * BANK_SIZE + address - START


COPIES = SavedCopy(1, at.sGameData, at.sChecksum), SavedCopy(0, at.sBackupGameData, at.sBackupChecksum)


def cartridge_ram(memory: Memory) -> bytes:
    """The two banks that hold the copies."""
    return b"".join(read_ram_bank(memory, bank) for bank in range(2))


def loaded_copy(ram: bytes) -> SavedCopy | None:
    """As the game decides: either's marks say that there is a save, and it loads the first that is whole."""
    if len(ram) < 2 * BANK_SIZE or not any(copy.is_marked(ram) for copy in COPIES):
        return None
    return next((copy for copy in COPIES if copy.is_whole(ram)), None)
