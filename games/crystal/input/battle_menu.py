"""The battle menus, and learning a move."""

from ....bridge.controls import Routine
from ....bridge.snapshot import BattleAction, Fight, Flee, Switch, UseItem
from .. import addresses as at
from ..ram.reader import CrystalReader
from ..ram.screens import Screen
from .pack import USE, Pack
from .pad import NO, ONE_FRAME, PATIENCE, YES, CrystalPad, toward

FIGHT, PARTY, PACK, RUN = range(4)  # row by row, in two columns


class CrystalBattleMenu:
    def __init__(self, reader: CrystalReader, pad: CrystalPad, pack: Pack) -> None:
        self._ram, self._creatures, self._pad, self._pack = reader.ram, reader.creatures, pad, pack

    def _command(self, command: int) -> Routine[bool]:
        pad, (row, column) = self._pad, divmod(command, 2)
        yield from pad.steer(
            (Screen.BATTLE,), lambda: toward(self._ram[at.wMenuCursorX] - 1, column, "left", "right")
        )
        return (yield from pad.choose(Screen.BATTLE, row))

    def _next_menu(self) -> Routine[Screen]:
        """Unlike `Pad.settle`, this stops at text: the turn may have begun without a second menu."""
        for _ in range(PATIENCE):
            if self._pad.screen() is not Screen.OTHER:
                break
            yield ONE_FRAME
        return self._pad.screen()

    def act(self, action: BattleAction) -> Routine[None]:
        pad = self._pad
        match action:
            case Switch(member) if pad.screen() is Screen.REPLACE:
                yield from pad.choose(Screen.REPLACE, self._creatures.party_slots()[member])
            case Switch(member):
                yield from self._command(PARTY)
                yield from pad.choose(Screen.PARTY, self._creatures.party_slots()[member])
                yield from pad.choose(Screen.MEMBER, 0)
            case Fight(move):
                yield from self._command(FIGHT)
                # An encore and an empty moveset both skip the list of moves.
                if (yield from self._next_menu()) is Screen.MOVES:
                    yield from pad.choose(Screen.MOVES, move)
            case UseItem(item, member, move):
                yield from self._command(PACK)
                if (yield from self._pack.order(item, USE)):
                    yield from self._pack.aim(member, move)
            case Flee():
                yield from self._command(RUN)

    def forget(self, move: int | None) -> Routine[None]:
        pad = self._pad
        if pad.screen() is Screen.LEARN:
            yield from pad.choose(Screen.LEARN, NO if move is None else YES)
        elif move is None:
            yield from pad.press("b")
        yield from pad.choose(Screen.YES_NO, YES) if move is None else pad.choose(Screen.FORGET, move)
