"""Where Crystal keeps its boxes."""

from ....bridge.game import Memory
from ...pokemon.pc.boxes import Boxes, BoxState, Location, locations
from .. import addresses as at
from .memory import Ram
from .party import BOX_RECORD, CreatureReader

PER_BANK = 7


def open_boxes(memory: Memory, creatures: CreatureReader) -> Boxes:
    ram, closed = Ram(memory), locations(at.sBox1, at.sBox2 - at.sBox1, PER_BANK)

    def state() -> BoxState:
        return BoxState(ram[at.wCurBox], bool(ram[at.wSavedAtLeastOnce]), ram[at.sChecksum])

    return Boxes(memory, Location(1, at.sBoxCount), closed, state, BOX_RECORD, creatures.decode)
