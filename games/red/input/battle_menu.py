"""The battle menus, and learning a move."""

from ....bridge.controls import Routine
from ....bridge.game import Machine
from ....bridge.snapshot import BattleAction, Fight, Flee, Switch, UseItem
from ..ram.party import SAFARI
from ..ram.screens import Screen
from .menus import YES, RedMenus
from .pad import RedPad

NO = 1
_RIGHT_COLUMN = 13  # the cursor stands here or further right


class RedBattleMenu:
    def __init__(self, machine: Machine, pad: RedPad, menus: RedMenus) -> None:
        self._memory, self._at, self._pad, self._menus = machine.memory, pad.at, pad, menus

    def _command(self, right: bool, row: int) -> Routine[bool]:
        if (self._memory[self._at.wTopMenuItemX] >= _RIGHT_COLUMN) != right:
            yield from self._pad.tap("right" if right else "left")
        return (yield from self._pad.choose((Screen.BATTLE,), row))

    def _next_menu(self) -> Routine[Screen]:
        """Unlike `Pad.settle`, this stops at text: the turn may have begun without a second menu."""
        for _ in range(30):
            if self._pad.screen() is not Screen.OTHER:
                break
            yield from self._pad.pause()
        return self._pad.screen()

    def act(self, action: BattleAction) -> Routine[None]:
        pad = self._pad
        match action:
            case Switch(member) if pad.screen() is Screen.REPLACE:
                yield from pad.choose((Screen.REPLACE,), member)
            case Switch(member):
                yield from self._command(True, 0)
                yield from pad.choose((Screen.PARTY,), member)
                yield from pad.choose((Screen.MEMBER,), 0)
            case Fight(move):
                yield from self._command(False, 0)
                # Sleep, a trap and an empty moveset all skip the list of moves.
                if (yield from self._next_menu()) is Screen.MOVES:
                    yield from pad.choose((Screen.MOVES,), move + 1)
            case UseItem() if self._memory[self._at.wBattleType] == SAFARI:
                yield from self._command(False, 0)
            case UseItem(item, member, move):
                yield from self._command(False, 1)
                if (yield from self._menus.pick_item(Screen.LIST, item)):
                    yield from self._menus.aim_item(member, move)
            case Flee():
                yield from self._command(True, 1)

    def forget(self, move: int | None) -> Routine[None]:
        pad = self._pad
        if pad.screen() is Screen.LEARN:
            yield from pad.choose((Screen.LEARN,), NO if move is None else YES)
        elif move is None:
            yield from pad.back()
        if move is None:
            yield from pad.choose((Screen.YES_NO,), YES)
        else:
            yield from pad.choose((Screen.FORGET,), move)
