"""The part of `bridge.game.Game` that is the same in Red and Crystal."""

from abc import ABC, abstractmethod
from typing import Any

from ...bridge.controls import Direction, Routine
from ...bridge.facts import Ability
from ...bridge.game import Speech
from ...bridge.geography import Position
from ...bridge.snapshot import BattleAction, Cursor, Mode, Snapshot
from .input.battle_menu import BattleMenu
from .input.cursor import read_cursor
from .input.overworld import Menus, Walking
from .input.pad import ALL, YES, Pad, toward
from .pc.computer import Computer
from .reader import Reader
from .screens import Screen


class PokemonGame(ABC):
    """A facade that hands each method of `Game` to the part of the adapter that does the work.

    A subclass builds the parts, and adds the rest of `Game`: its data, `begin`, `advance` and `in_battle`.
    """

    def __init__(
        self,
        reader: Reader,
        pad: Pad,
        walking: Walking,
        menus: Menus,
        computer: Computer,
        battle_menu: BattleMenu,
    ) -> None:
        self._reader, self._pad, self._walking = reader, pad, walking
        self._menus, self._computer, self._battle_menu = menus, computer, battle_menu

    @abstractmethod
    def _has_slow_options(self) -> bool:
        """Whether the text speed or the battle options are not those that `begin` sets."""

    @abstractmethod
    def _set_quick_options(self) -> Routine[None]:
        """From the map: opens the options, sets them and comes back."""

    @abstractmethod
    def _open_save(self) -> Routine[bool]:
        """From the map: picks the start menu's entry for saving. False if there is none."""

    def mode(self) -> Mode:
        return self._reader.mode()

    def snapshot(self) -> Snapshot:
        return self._reader.snapshot()

    def locate(self) -> Position | None:
        return self._reader.locate()

    def take_speech(self) -> Speech | None:
        return self._reader.transcript.take()

    def screen_text(self) -> str:
        return self._reader.transcript.screen_text()

    def cursor(self) -> Cursor | None:
        return read_cursor(self._reader, self._pad)

    def listen(self) -> None:
        self._reader.record_dialogue()

    def idle(self, frames: int) -> Routine[None]:
        self._reader.record_dialogue()
        return self._walking.idle(frames)

    def set_options(self) -> Routine[None]:
        if self._has_slow_options():
            yield from self._set_quick_options()

    def step(self, direction: Direction) -> Routine[None]:
        if self._has_slow_options():  # a game that was saved with other options
            yield from self._set_quick_options()
            if self.mode() is not Mode.FREE:
                return
        yield from self._walking.step(direction)

    def interact(self, direction: Direction) -> Routine[None]:
        yield from self._walking.interact(direction)

    def answer(self, choice: int) -> Routine[None]:
        self._reader.record_dialogue()
        pad, menu = self._pad, self._reader.open_menu()
        if pad.screen() is Screen.QUANTITY:
            yield from pad.set_quantity(choice + 1)
            return
        row, column = divmod(choice, menu.columns)
        if menu.columns > 1:
            yield from pad.steer((pad.screen(),), lambda: toward(pad.column(), column, "left", "right"))
        yield from pad.choose(pad.screen(), menu.first_row + row)

    def dismiss(self) -> Routine[None]:
        return self._pad.press("b")

    def act(self, action: BattleAction) -> Routine[None]:
        return self._battle_menu.act(action)

    def forget(self, move: int | None) -> Routine[None]:
        return self._battle_menu.forget(move)

    def buy(self, item: str, count: int) -> Routine[bool]:
        return self._menus.buy(item, count)

    def sell(self, item: str, count: int) -> Routine[bool]:
        return self._menus.sell(item, count)

    def use_item(self, item: str, member: int | None = None, move: int | None = None) -> Routine[bool]:
        return self._menus.use_item(item, member, move)

    def discard(self, item: str, count: int | None = None) -> Routine[bool]:
        return self._menus.discard(item, count or ALL)

    def use_ability(
        self, ability: Ability, direction: Direction | None = None, area: str | None = None
    ) -> Routine[bool]:
        return self._menus.use_ability(ability, direction, area)

    def swap(self, first: int, second: int) -> Routine[bool]:
        return self._menus.swap(first, second)

    def deposit(self, direction: Direction, what: int | str, count: int | None = None) -> Routine[bool]:
        return self._computer.transfer(direction, True, what, count or ALL)

    def withdraw(self, direction: Direction, what: int | str, count: int | None = None) -> Routine[bool]:
        return self._computer.transfer(direction, False, what, count or ALL)

    def change_box(self, direction: Direction) -> Routine[bool]:
        return self._computer.change_box(direction)

    def save(self) -> Routine[bool]:
        pad, agreed = self._pad, False
        if (yield from self._open_save()):
            while (yield from pad.choose(Screen.YES_NO, YES)):  # it asks again if there is an older save
                agreed = True
        yield from pad.close_menus()
        return agreed

    def state(self) -> dict[str, Any]:
        return self._reader.state()

    def restore(self, state: dict[str, Any]) -> None:
        self._reader.restore(state)
