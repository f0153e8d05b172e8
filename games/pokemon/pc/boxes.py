"""The PC's boxes of creatures. One is open, and the others lie in the cartridge's save memory."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from ....bridge.creatures import Creature
from ....bridge.game import Memory
from ..creatures import BOX_SIZE

EGG = 0xFD  # in a list of species
_RECORDS_AT = BOX_SIZE + 2  # after the count, and the list of species with its end


class Location(NamedTuple):
    """Where a box starts. The bank is None in memory that has only one."""

    bank: int | None
    address: int


class BoxState(NamedTuple):
    """What a game says of its boxes."""

    open: int  # the number of the open one, from 0
    kept: bool  # the others hold boxes; until the game first sets them up, they hold noise
    checksum: int  # of the saved game. The closed boxes only change as the game is saved


def locations(first: int, size: int, per_bank: int) -> list[Location]:
    """The closed boxes, which fill the save's last two banks in the same way."""
    return [Location(bank, first + size * place) for bank in (2, 3) for place in range(per_bank)]


class Boxes:
    """Reads every box. A box has a *slot* for each creature or egg, and `creatures` leaves the eggs out."""

    def __init__(
        self,
        memory: Memory,
        open_box: Location,
        closed: Sequence[Location],
        state: Callable[[], BoxState],
        record_size: int,
        decode: Callable[[bytes], Creature | None],
    ) -> None:
        self._memory, self._open, self._closed, self._state = memory, open_box, closed, state
        self._record_size, self._decode = record_size, decode
        self._key: object = None
        self._slots: list[tuple[int, int]] = []  # the box and the slot of each of `_creatures`
        self._creatures: tuple[Creature, ...] = ()

    def open_box(self) -> int:
        return self._state().open

    def is_full(self) -> bool:
        """Whether the open box is."""
        return self._count(self._open) >= BOX_SIZE

    def with_room(self) -> int | None:
        """The open box if it has room, or else the first that has."""
        state = self._state()
        counts = [self._count(box) if box else 0 for box in self._all(state)]
        roomy = [box for box, count in enumerate(counts) if count < BOX_SIZE]
        return state.open if state.open in roomy else min(roomy, default=None)

    def creatures(self) -> tuple[Creature, ...]:
        """Box by box. The order does not depend on which is open."""
        state = self._state()
        if (key := (state, self._read(self._open))) != self._key:
            boxes = (self._contents(number, box) for number, box in enumerate(self._all(state)) if box)
            found = list(chain.from_iterable(boxes))
            self._key, self._slots = key, [slot for slot, _ in found]
            self._creatures = tuple(creature for _, creature in found)
        return self._creatures

    def find(self, index: int) -> tuple[int, int]:
        """The box and the slot of this one of `creatures`."""
        self.creatures()
        return self._slots[index]

    def _all(self, state: BoxState) -> list[Location | None]:
        closed = [box if state.kept else None for box in self._closed]
        return [*closed[: state.open], self._open, *closed[state.open + 1 :]]

    def _count(self, box: Location) -> int:
        return min(BOX_SIZE, self._memory[box.address if box.bank is None else (box.bank, box.address)])

    def _read(self, box: Location) -> bytes:
        if not (count := self._count(box)):
            return b""
        span = slice(box.address, box.address + _RECORDS_AT + count * self._record_size)
        return bytes(self._memory[span if box.bank is None else (box.bank, span)])

    def _contents(self, number: int, box: Location) -> list[tuple[tuple[int, int], Creature]]:
        data, size = self._read(box), self._record_size
        return [
            ((number, slot), creature)
            for slot, start in enumerate(range(_RECORDS_AT, len(data), size))
            if data[1 + slot] != EGG and (creature := self._decode(data[start : start + size]))
        ]
