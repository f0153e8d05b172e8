"""The adapter: `bridge.game.Game` for Crystal."""

from pathlib import Path
from typing import Any

from ...bridge.controls import Direction, Routine, hold, wait
from ...bridge.facts import Ability
from ...bridge.game import Machine, Speech
from ...bridge.snapshot import BattleAction, Mode, Snapshot
from ..story_files import read_story_files
from . import addresses as at
from .editions import NAME
from .input.battle_menu import CrystalBattleMenu
from .input.menus import OPTIONS, CrystalMenus
from .input.opening import accept_name, begin, set_options, slow_options
from .input.pack import Pack
from .input.pad import NO, ONE_FRAME, CrystalPad
from .input.walking import CrystalWalking
from .ram.clock import time_of_day
from .ram.memory import Ram
from .ram.party import TUTORIAL
from .ram.reader import CrystalReader
from .ram.screens import Screen
from .rom.world import read_world

STARTERS = ("elms-lab/ball-1", "elms-lab/ball-2", "elms-lab/ball-3")
GLANCE = wait(3)  # between looks at a game that is not listening
GLANCES = 100  # the most that one call of `advance` waits, so that the tree keeps its turn


class CrystalGame:
    name = NAME

    def __init__(self, image: bytes, machine: Machine, seed: int) -> None:
        self._machine, self._ram, self._seed = machine, Ram(machine.memory), seed
        world = read_world(image, time_of_day(self._ram))
        self.atlas, self.rulebook = world.atlas, world.rules
        self.story = read_story_files(Path(__file__).parent, STARTERS[seed % len(STARTERS)])
        self._reader = reader = CrystalReader(world, machine)
        self._pad = pad = CrystalPad(machine, reader)
        self._walking, pack = CrystalWalking(world, reader, pad), Pack(world.rules, reader, pad)
        self._menus = CrystalMenus(world, reader, pad, self._walking, pack)
        self._fighting = CrystalBattleMenu(reader, pad, pack)

    def mode(self) -> Mode:
        return self._reader.mode()

    def in_battle(self) -> bool:
        ram = self._ram
        return bool(ram[at.wMapStatus] and ram[at.wBattleMode]) and ram[at.wBattleType] != TUTORIAL

    def snapshot(self) -> Snapshot:
        return self._reader.snapshot()

    def take_speech(self) -> Speech | None:
        return self._reader.transcript.take()

    def screen_text(self) -> str:
        return self._reader.transcript.screen_text()

    def begin(self) -> Routine[None]:
        return begin(self._machine, self._ram, self._pad, self._seed)

    def idle(self, frames: int) -> Routine[None]:
        yield wait(frames)

    def step(self, direction: Direction) -> Routine[None]:
        if slow_options(self._ram):  # a game that was saved with other options
            if (yield from self._menus.open(OPTIONS)):
                yield from set_options(self._ram, self._pad)
                yield from self._pad.close_menus()
            if self.mode() is not Mode.FREE:
                return
        yield from self._walking.step(direction)

    def interact(self, direction: Direction) -> Routine[None]:
        yield from self._walking.interact(direction)

    def advance(self) -> Routine[None]:
        pad, reader, special = self._pad, self._reader, True
        for glance in range(GLANCES):
            reader.record_dialogue()
            match screen := pad.screen():
                case Screen.TEXT:
                    return (yield from pad.tap("b"))
                case Screen.CLOCK:  # the day that is offered has no contest
                    return (yield from pad.press("a"))
                case Screen.NAMING:
                    return (yield from accept_name(pad))
                case Screen.OFFER:
                    yield from pad.choose(screen, NO)
                    return
                case _ if glance and reader.mode() is not Mode.BUSY:
                    return
            special &= screen is Screen.SPECIAL
            # A step can begin on any frame, so the end of a scene on the map is watched for closely.
            yield ONE_FRAME if screen is Screen.OVERWORLD or not glance else GLANCE
        # The radio, the maps and the puzzles wait without end, and each closes on one of these.
        for button in ("b", "start") if special else ():
            if pad.screen() is Screen.SPECIAL:
                yield hold(button, frames=6)
                yield GLANCE

    def answer(self, choice: int) -> Routine[None]:
        self._reader.record_dialogue()
        yield from self._pad.choose(self._pad.screen(), choice)

    def dismiss(self) -> Routine[None]:
        return self._pad.press("b")

    def act(self, action: BattleAction) -> Routine[None]:
        return self._fighting.act(action)

    def forget(self, move: int | None) -> Routine[None]:
        return self._fighting.forget(move)

    def buy(self, item: str, count: int) -> Routine[bool]:
        return self._menus.buy(item, count)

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
