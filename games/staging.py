"""Setting up situations by writing memory. This is for training and evaluation; a playthrough never does."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ..bridge.controls import Routine
from ..bridge.creatures import Creature
from ..bridge.geography import Specimen


class WritableMemory(Protocol):
    def __getitem__(self, address: Any, /) -> Any: ...
    def __setitem__(self, address: Any, value: Any, /) -> None: ...


class Stagehand(Protocol):
    """Each method is for Mode.FREE. What it writes may spoil the game, so load a state afterwards."""

    def calm_trainers(self, area: str) -> None:
        """The area's trainers stay where they are and challenge nobody."""
        ...

    def equip(self, party: Sequence[Creature], bag: Mapping[str, int]) -> None: ...

    def start_battle(self, opponent: str | Specimen) -> Routine[None]:
        """With a trainer, by id and from anywhere, or with a wild creature."""
        ...


def write(memory: WritableMemory, address: int, data: bytes) -> None:
    memory[address : address + len(data)] = list(data)
