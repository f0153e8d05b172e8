"""Battle actions as presses, and learning a move."""

from abc import ABC, abstractmethod

from ....bridge.controls import Routine, wait
from ....bridge.snapshot import BattleAction, Fight, Flee, Switch, UseItem
from ..reader import Reader
from ..screens import Screen
from .pad import NO, YES, Pad

FIGHT, PARTY, BAG, RUN = range(4)  # the battle menu's entries: row by row, in two columns


class BattleMenu(ABC):
    """Carries out a `BattleAction` in the game's menus."""

    polls: int  # how often to look for the list of moves before giving up on it
    poll_frames: int

    def __init__(self, reader: Reader, pad: Pad) -> None:
        self._reader, self._pad = reader, pad

    @abstractmethod
    def _move_to_column(self, column: int) -> Routine[object]: ...

    @abstractmethod
    def _use_item(self, action: UseItem) -> Routine[None]:
        """From the battle menu on."""

    def _choose_entry(self, entry: int) -> Routine[bool]:
        row, column = divmod(entry, 2)
        yield from self._move_to_column(column)
        return (yield from self._pad.choose(Screen.BATTLE, row))

    def _next_screen(self) -> Routine[Screen]:
        """Unlike `Pad.settle`, this stops at text: the turn may have begun without a second menu."""
        pause = wait(self.poll_frames)
        for _ in range(self.polls):
            if self._pad.screen() is not Screen.OTHER:
                break
            yield pause
        return self._pad.screen()

    def act(self, action: BattleAction) -> Routine[None]:
        pad = self._pad
        match action:
            case Switch(member) if pad.screen() is Screen.REPLACE:
                yield from pad.choose(Screen.REPLACE, self._reader.party_slot(member))
            case Switch(member):
                yield from self._choose_entry(PARTY)
                yield from pad.choose(Screen.PARTY, self._reader.party_slot(member))
                yield from pad.choose(Screen.MEMBER, 0)
            case Fight(move):
                yield from self._choose_entry(FIGHT)
                # An empty moveset skips the list of moves. So do sleep and a trap in Red, and an encore.
                if (yield from self._next_screen()) is Screen.MOVES:
                    yield from pad.choose(Screen.MOVES, pad.first_move_row + move)
            case UseItem():
                yield from self._use_item(action)
            case Flee():
                yield from self._choose_entry(RUN)

    def forget(self, move: int | None) -> Routine[None]:
        """Gives up the move in this place for the new one, or with None declines the new one."""
        pad = self._pad
        if pad.screen() is Screen.LEARN:
            yield from pad.choose(Screen.LEARN, NO if move is None else YES)
        elif move is None:
            yield from pad.press("b")
        if move is None:
            yield from pad.choose(Screen.YES_NO, YES)
        else:
            yield from pad.choose(Screen.FORGET, move)
