"""The base of both games' readers, which turn memory into snapshots."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, TypeAlias

from ...bridge.game import Machine
from ...bridge.geography import Position
from ...bridge.snapshot import Mode, Snapshot
from .open_menu import OpenMenu
from .screens import ScreenDetector
from .surroundings import Surroundings
from .text_box import Transcript

Stack: TypeAlias = tuple[str, int]  # a row of a list of items. Its name is empty if the rulebook lacks it


def totals(stacks: Iterable[Stack]) -> dict[str, int]:
    """The count of each item, in the order of the rows. More than 99 take several."""
    counts: dict[str, int] = {}
    for name, count in stacks:
        if name:
            counts[name] = counts.get(name, 0) + count
    return counts


class Reader(ABC):
    """Observes the running game. It makes at most one snapshot a frame, and never presses or writes."""

    def __init__(
        self, machine: Machine, detector: ScreenDetector, transcript: Transcript, around: Surroundings
    ) -> None:
        self._machine, self._around = machine, around
        self.detector, self.transcript = detector, transcript
        self._last = -1, Snapshot(Mode.TITLE, around.position)
        self._foe_move: str | None = None

    @abstractmethod
    def mode(self) -> Mode: ...

    @abstractmethod
    def battle_flag(self) -> bool:
        """The game's own flag for a battle. Unlike `Game.in_battle`, it may be set outside real play."""

    @abstractmethod
    def open_menu(self) -> OpenMenu:
        """The menu that is open in Mode.MENU or Mode.SHOP. In any other mode it has no entries."""

    @abstractmethod
    def _listen(self) -> None:
        """Adds what the text box shows, and who opened it, to the transcript."""

    @abstractmethod
    def _move_of_the_foe(self) -> str | None:
        """The foe's last move as the game keeps it, which is until a creature is sent out."""

    @abstractmethod
    def _read(self) -> Snapshot: ...

    def record_dialogue(self) -> None:
        """Notes what the game is saying: dialogue, or in battle the foe's move."""
        self._foe_move = self.foe_move()
        self._listen()

    def foe_move(self) -> str | None:
        return (self._move_of_the_foe() or self._foe_move) if self.battle_flag() else None

    def locate(self) -> Position | None:
        return self._around.locate(self.battle_flag())

    def party_slot(self, member: int) -> int:
        """The row of the game's party menu for this place in `Snapshot.party`."""
        return member

    def snapshot(self) -> Snapshot:
        if self._last[0] != self._machine.frame:
            self._last = self._machine.frame, self._read()
        return self._last[1]

    def state(self) -> dict[str, Any]:
        """JSON for what the reader remembers and the game's memory does not."""
        return {**self._around.state(), "transcript": self.transcript.state(), "foe_move": self._foe_move}

    def restore(self, state: dict[str, Any]) -> None:
        self._around.restore(state)
        self.transcript.restore(state["transcript"])
        self._foe_move = state.get("foe_move")
        self._last = -1, self._last[1]
