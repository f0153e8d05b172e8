"""The first checks of a battery save or an emulator state, which are the same in both games."""

from ...bridge.game import Memory
from ...bridge.io.errors import BadInput

SAVE_BANK = 0x2000 - 0xA000  # turns an address in the save's second bank into an offset
IN_LINK_ROOM = (
    "The player is in a link room, which cannot be left without the other console. "
    "Give the battery save that the game made on the way in."
)
_DMA_ROUTINE_BYTES = 10


def saved_game(data: bytes, start: int, end: int, checksum_at: int) -> bytes:
    """The part of a battery save that its checksum covers. Raises BadInput if nothing was saved."""
    saved = data[SAVE_BANK + start : SAVE_BANK + end]
    if len(data) <= SAVE_BANK + checksum_at or len(set(saved)) < 2:
        raise BadInput("This battery save holds no saved game. Save in the game first, then copy the file.")
    return saved


def has_dma_routine(memory: Memory, address: int, image: bytes, offset: int) -> bool:
    """Whether memory holds the sprite-copying routine that this image puts there as it starts."""
    return (
        bytes(memory[address : address + _DMA_ROUTINE_BYTES]) == image[offset : offset + _DMA_ROUTINE_BYTES]
    )
