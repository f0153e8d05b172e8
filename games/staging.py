"""The protocol for setting up situations by writing memory. Training and evaluation do; a run never does."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from ..bridge.controls import Routine
from ..bridge.creatures import Creature
from ..bridge.geography import Specimen


class WritableMemory(Protocol):
    """The emulator's memory, with write access. A `Game` is only given the read-only `Memory`."""

    def __getitem__(self, address: Any, /) -> Any: ...
    def __setitem__(self, address: Any, value: Any, /) -> None: ...


class Stagehand(Protocol):
    """A state writer: it sets the party, the bag and the opponent for an environment's episode.

    Each method is for Mode.FREE. What it writes may spoil the game, so load a state afterwards.
    """

    def calm_trainers(self, area: str) -> None:
        """The area's trainers stay where they are and challenge nobody."""
        ...

    def equip(self, party: Sequence[Creature], bag: Mapping[str, int]) -> None:
        """Replaces the party and the bag."""
        ...

    def start_battle(self, opponent: str | Specimen) -> Routine[None]:
        """Starts a battle with a trainer, by id and from anywhere, or with a wild creature."""
        ...


SWITCH = "switch"


@runtime_checkable
class BattleWitness(Protocol):
    """What `tallgrass evaluate simulator` needs of a stagehand beside `Stagehand`."""

    def award_badges(self, count: int) -> None:
        """The player has the first so many, where they count in battle."""
        ...

    def announced(self, text: str) -> str | None:
        """The move or item that `Game.screen_text` shows the foe using, SWITCH if it switches, or None."""
        ...


def write(memory: WritableMemory, address: int, data: bytes) -> None:
    memory[address : address + len(data)] = list(data)
