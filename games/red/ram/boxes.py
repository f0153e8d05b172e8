"""Where Red keeps its boxes."""

from ....bridge.game import Memory
from ...pokemon.pc.boxes import Boxes, BoxState, Location, locations
from ..addresses import Addresses
from .party import BOX_RECORD, CreatureReader

PER_BANK = 6
EVER_CHANGED = 0x80  # in wCurrentBoxNum


def open_boxes(memory: Memory, at: Addresses, creatures: CreatureReader) -> Boxes:
    """A hack whose symbols do not give the closed boxes has only the open one."""
    is_known = at.sBox1 and at.sBox2 and at.wCurrentBoxNum
    closed = locations(at.sBox1, at.sBox2 - at.sBox1, PER_BANK) if is_known else []

    def state() -> BoxState:
        number = memory[at.wCurrentBoxNum] if closed else 0
        kept = bool(number & EVER_CHANGED)
        return BoxState(number & ~EVER_CHANGED, kept, memory[1, at.sMainDataCheckSum] if kept else 0)

    return Boxes(memory, Location(None, at.wBoxCount), closed, state, BOX_RECORD, creatures.decode)
