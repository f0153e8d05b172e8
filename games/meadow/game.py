"""Meadow's adapter."""

import random
from typing import Any

from ...bridge.controls import Direction, Routine, hold, wait
from ...bridge.facts import Ability
from ...bridge.game import Machine, Speech
from ...bridge.geography import Position
from ...bridge.snapshot import BattleAction, Cursor, Fight, Flee, Mode, Snapshot, Switch, UseItem
from .cartridge import MeadowRom
from .cursor import read_cursor
from .layout import MAX_STACK, NONE, Prompt
from .pad import GLANCE, TAP, Pad
from .reader import MODES, Reader

STEP = 12  # frames
LONGEST_TITLE_WAIT = 240  # frames; the time spent on the title screen seeds the engine's luck

# The entries of the fixed menus.
FIGHT, TEAM, BAG, RUN = ((Prompt.COMMAND, entry) for entry in range(4))
OPEN_TEAM, OPEN_BAG = (Prompt.START, 0), (Prompt.START, 1)
USE, TOSS = (Prompt.ITEM, 0), (Prompt.ITEM, 1)
BUY, SELL = (Prompt.SHOP, 0), (Prompt.SHOP, 1)
LEAVE, FETCH = (Prompt.CHEST, 0), (Prompt.CHEST, 1)


class MeadowGame:
    """The `Game` for Meadow. The world is in the image, so the seed only picks the luck."""

    name = "meadow"

    def __init__(self, image: bytes, machine: Machine, seed: int) -> None:
        self._cartridge = MeadowRom(image)
        self.atlas, self.rulebook = self._cartridge.atlas, self._cartridge.rulebook
        self.story = self._cartridge.story
        self._reader = Reader(self._cartridge, machine.memory)
        self._pad = Pad(machine.memory)
        self._seed = seed

    def state(self) -> dict[str, Any]:
        """What the adapter remembers between routines, as JSON."""
        pad = self._pad
        heard = [list(line) for line in pad.heard]
        return {"heard": heard, "last_message": pad.last_message, "foe_move": pad.foe_move}

    def restore(self, state: dict[str, Any]) -> None:
        self._pad.heard = [(area, speaker, text) for area, speaker, text in state["heard"]]
        self._pad.last_message = state["last_message"]
        self._pad.foe_move = state.get("foe_move")

    def mode(self) -> Mode:
        return MODES[self._pad.prompt]

    def in_battle(self) -> bool:
        return bool(self._pad.peek("battle"))

    def snapshot(self) -> Snapshot:
        return self._reader.snapshot(self._pad.foe_move)

    def locate(self) -> Position | None:
        return self._reader.locate()

    def take_speech(self) -> Speech | None:
        self._pad.listen()
        heard, self._pad.heard = self._pad.heard, []
        if not heard:
            return None
        speakers = (self._cartridge.areas[area].things[who].id for area, who, _ in heard if who != NONE)
        return Speech(next(speakers, None), " ".join(text for _, _, text in heard))

    def screen_text(self) -> str:
        return self._reader.screen_text()

    def cursor(self) -> Cursor | None:
        return read_cursor(self._pad, self.rulebook.item_names)

    def set_options(self) -> Routine[None]:
        yield from ()

    def listen(self) -> None:
        self._pad.listen()
        if not self._pad.peek("battle"):
            self._pad.foe_move = None

    def begin(self) -> Routine[None]:
        yield from self._pad.settle()
        yield wait(random.Random(self._seed).randint(1, LONGEST_TITLE_WAIT))
        yield from self._pad.tap("start")

    def idle(self, frames: int) -> Routine[None]:
        self._pad.listen()
        yield wait(max(frames, 1))

    def step(self, direction: Direction) -> Routine[None]:
        yield hold(direction.button, frames=TAP)
        yield wait(STEP - TAP if self._pad.prompt == Prompt.WALKING else TAP)
        for _ in range(2 * STEP):
            if self._pad.prompt != Prompt.WALKING:
                break
            yield wait(1)
        yield from self._pad.settle()

    def interact(self, direction: Direction) -> Routine[None]:
        # With A held too, the engine turns without walking, even if a wanderer has just left.
        yield from self._pad.tap(direction.button, "a")

    def advance(self) -> Routine[None]:
        if self._pad.prompt == Prompt.TEXT:
            yield from self._pad.tap("a")
        else:
            yield wait(GLANCE)

    def answer(self, choice: int) -> Routine[None]:
        entries = self._pad.entries() if self.snapshot().entries else []
        if choice < len(entries):
            yield from self._pad.choose(Prompt(self._pad.prompt), entries[choice])
        else:
            yield from self._refuse()

    def dismiss(self) -> Routine[None]:
        yield from self._pad.tap("b")

    def act(self, action: BattleAction) -> Routine[None]:
        pad = self._pad
        match action:
            case Fight(move):
                # Without PP, FIGHT attacks at once.
                yield from pad.follow(FIGHT, (Prompt.MOVE, move))
            case Switch(member) if pad.prompt == Prompt.REPLACE:
                yield from pad.choose(Prompt.REPLACE, member)
            case Switch(member):
                yield from pad.follow(TEAM, (Prompt.PARTY, member))
            case UseItem(item, member):
                patient = pad.peek("active") if member is None else member
                yield from pad.follow(BAG, (Prompt.BAG, self._number(item)), (Prompt.PARTY, patient))
            case Flee():
                yield from pad.follow(RUN)
        if self.mode() is Mode.MENU:
            yield from pad.back_to(Prompt.COMMAND)

    def forget(self, move: int | None) -> Routine[None]:
        yield from self._pad.choose(Prompt.FORGET, NONE if move is None else move)

    def buy(self, item: str, count: int) -> Routine[bool]:
        before, wanted = self.snapshot(), self.rulebook.items.get(item)
        if not wanted or wanted.price * count > before.money or self._count(item) + count > MAX_STACK:
            return (yield from self._refuse())
        return (yield from self._trade(BUY, Prompt.BUY, item, count))

    def sell(self, item: str, count: int) -> Routine[bool]:
        if self._count(item) < count:
            return (yield from self._refuse())
        return (yield from self._trade(SELL, Prompt.SELL, item, count))

    def use_item(self, item: str, member: int | None = None, move: int | None = None) -> Routine[bool]:
        before = self.snapshot().party
        choices = OPEN_BAG, (Prompt.BAG, self._number(item)), USE, (Prompt.PARTY, member or 0)
        yield from self._visit(("start",), *choices)
        return self.mode() is Mode.FORGET or self.snapshot().party != before

    def discard(self, item: str, count: int | None = None) -> Routine[bool]:
        if count is not None and count < self._count(item):  # the engine only tosses a whole stack
            return (yield from self._refuse())
        chosen = yield from self._visit(("start",), OPEN_BAG, (Prompt.BAG, self._number(item)), TOSS)
        return chosen and not self._count(item)

    def use_ability(
        self, ability: Ability, direction: Direction | None = None, area: str | None = None
    ) -> Routine[bool]:
        if ability is not Ability.CUT or direction is None:
            return (yield from self._refuse())
        before = self.snapshot().altered
        yield from self._visit((direction.button, "a"))
        return self.snapshot().altered != before

    def swap(self, first: int, second: int) -> Routine[bool]:
        return (yield from self._visit(("start",), OPEN_TEAM, (Prompt.PARTY, first), (Prompt.PARTY, second)))

    def deposit(self, direction: Direction, what: int | str, count: int | None = None) -> Routine[bool]:
        if isinstance(what, str):  # the bag has room for every item, so chests take none
            return (yield from self._refuse())
        return (yield from self._use_chest(direction, LEAVE, (Prompt.PARTY, what)))

    def withdraw(self, direction: Direction, what: int | str, count: int | None = None) -> Routine[bool]:
        if isinstance(what, str):
            return (yield from self._refuse())
        return (yield from self._use_chest(direction, FETCH, (Prompt.STORE, what)))

    def _number(self, item: str) -> int:
        return self.rulebook.item_names.index(item) if item in self.rulebook.items else NONE

    def _count(self, item: str) -> int:
        return self.snapshot().bag.get(item, 0)

    def _refuse(self) -> Routine[bool]:
        yield wait(1)
        return False

    def _visit(self, buttons: tuple[str, ...], *choices: tuple[Prompt, int]) -> Routine[bool]:
        """Opens something from the field, makes these choices, and comes back."""
        yield from self._pad.tap(*buttons)
        chosen = yield from self._pad.follow(*choices)
        yield from self._pad.back_to(Prompt.FREE, Prompt.FORGET, Prompt.COMMAND)
        return chosen

    def _trade(self, verb: tuple[Prompt, int], menu: Prompt, item: str, count: int) -> Routine[bool]:
        if self._pad.prompt != Prompt.SHOP:
            return (yield from self._refuse())
        traded = yield from self._pad.follow(verb, *[(menu, self._number(item))] * count)
        yield from self._pad.back_to(Prompt.SHOP)
        return traded

    def _use_chest(self, direction: Direction, *choices: tuple[Prompt, int]) -> Routine[bool]:
        before = self._pad.peek("party_count")
        yield from self._visit((direction.button, "a"), *choices)
        return self._pad.peek("party_count") != before
