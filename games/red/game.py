"""The adapter: `bridge.game.Game` for Red and Blue."""

from typing import Any

from ...bridge.controls import Direction, Routine
from ...bridge.facts import Ability
from ...bridge.game import Machine, Speech
from ...bridge.snapshot import BattleAction, Mode, Snapshot
from .addresses import Addresses
from .editions import name_of
from .input.battle_menu import NO, RedBattleMenu
from .input.menus import OPTIONS, RedMenus
from .input.opening import QUICK, begin, set_options
from .input.pad import GLANCE, RedPad
from .input.walking import RedWalking
from .ram.reader import RedReader
from .ram.screens import Screen
from .rom.world import read_world
from .story import read_story

GLANCES = 60  # the most that one call of `advance` waits, so that the tree keeps its turn


class RedGame:
    def __init__(self, image: bytes, machine: Machine, seed: int, at: Addresses | None = None) -> None:
        world = read_world(image, at)
        self.name, self._at = name_of(image), world.rom.at
        self.atlas, self.rulebook, self.story = world.atlas, world.rules, read_story(seed)
        self._machine, self._memory, self._seed = machine, machine.memory, seed
        self._reader = RedReader(world, machine)
        self._pad = RedPad(machine, self._reader)
        self._walking = RedWalking(world, machine, self._reader, self._pad)
        self._menus = RedMenus(world, machine, self._reader, self._pad, self._walking)
        self._fighting = RedBattleMenu(machine, self._pad, self._menus)

    def mode(self) -> Mode:
        return self._reader.mode()

    def in_battle(self) -> bool:
        return bool(self._memory[self._at.wIsInBattle]) and self.mode() is not Mode.TITLE

    def snapshot(self) -> Snapshot:
        return self._reader.snapshot()

    def take_speech(self) -> Speech | None:
        return self._reader.transcript.take()

    def screen_text(self) -> str:
        return self._reader.transcript.screen_text()

    def begin(self) -> Routine[None]:
        return begin(self._machine, self._pad, self._seed)

    def idle(self, frames: int) -> Routine[None]:
        return self._walking.idle(frames)

    def step(self, direction: Direction) -> Routine[None]:
        if self._memory[self._at.wOptions] != QUICK:  # a state that was saved with other options
            if (yield from self._menus.open(OPTIONS)):
                yield from set_options(self._machine, self._pad)
                yield from self._pad.close_menus()
            if self.mode() is not Mode.FREE:
                return
        yield from self._walking.step(direction)

    def interact(self, direction: Direction) -> Routine[None]:
        return self._walking.interact(direction)

    def advance(self) -> Routine[None]:
        pad, reader = self._pad, self._reader
        for glance in range(GLANCES):
            reader.record_dialogue()
            screen = pad.screen()
            if screen is Screen.TEXT:
                yield from pad.tap("b")
                return
            if screen is Screen.OFFER:
                yield from pad.choose((screen,), NO)
                return
            if glance and reader.mode() is not Mode.BUSY:
                return
            # A step can begin on any frame, so the end of a scene on the map is watched for closely.
            yield from self.idle(1 if screen is Screen.OVERWORLD or not glance else GLANCE)

    def answer(self, choice: int) -> Routine[None]:
        self._reader.record_dialogue()
        yield from self._pad.choose((self._pad.screen(),), choice)

    def dismiss(self) -> Routine[None]:
        return self._pad.back()

    def act(self, action: BattleAction) -> Routine[None]:
        return self._fighting.act(action)

    def forget(self, move: int | None) -> Routine[None]:
        return self._fighting.forget(move)

    def buy(self, item: str, count: int) -> Routine[bool]:
        here = self.atlas.areas[self.snapshot().position.area]
        return self._menus.buy(item, count, next((thing.stock for thing in here.things if thing.stock), ()))

    def sell(self, item: str, count: int) -> Routine[bool]:
        return self._menus.sell(item, count)

    def use_item(self, item: str, member: int | None = None, move: int | None = None) -> Routine[bool]:
        return self._menus.use_item(item, member, move)

    def discard(self, item: str) -> Routine[bool]:
        return self._menus.discard(item)

    def use_ability(
        self, ability: Ability, direction: Direction | None = None, area: str | None = None
    ) -> Routine[bool]:
        return self._menus.use_ability(ability, direction, area)

    def swap(self, first: int, second: int) -> Routine[bool]:
        return self._menus.swap(first, second)

    def deposit(self, direction: Direction, what: int | str) -> Routine[bool]:
        return self._menus.use_computer(direction, True, what)

    def withdraw(self, direction: Direction, index: int) -> Routine[bool]:
        return self._menus.use_computer(direction, False, index)

    def state(self) -> dict[str, Any]:
        return self._reader.state()

    def restore(self, state: dict[str, Any]) -> None:
        self._reader.restore(state)
