"""Button presses that follow the engine's prompt and cursor."""

import re

from ...bridge.controls import Routine, hold, wait
from ...bridge.game import Memory
from .layout import MESSAGE_SIZE, STATE_ADDRESS, Prompt, State

TAP = 2  # frames
GLANCE = 6  # frames between looks at a busy game
PATIENCE = 60  # glances; no stretch without a prompt is that long
MOST_PRESSES = 20  # to cross any menu, or back out of all of them
FOE_ATTACKS = re.compile(r"Foe .+ used (.+)!")  # the engine keeps no other note of the move


class Pad:
    """The routines for single presses and menus. It also records the dialogue that it presses through.

    `heard` holds (area, speaker, text) of each message outside battle that nobody has taken yet.
    """

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.heard: list[tuple[int, int, str]] = []
        self.last_message = 0
        self.foe_move: str | None = None

    def peek(self, field: str, index: int = 0) -> int:
        """One byte of a field of the engine's `State`."""
        return self._memory[STATE_ADDRESS + getattr(State, field).offset + index]

    @property
    def prompt(self) -> int:
        return self._memory[STATE_ADDRESS]

    def listen(self) -> None:
        """Records a new message. Each waits for a press, so listening before every press misses none."""
        if (
            self.prompt not in (Prompt.TEXT, Prompt.QUESTION)
            or self.peek("message_count") == self.last_message
        ):
            return
        self.last_message = self.peek("message_count")
        if not self.peek("battle"):
            self.heard.append((self.peek("here"), self.peek("speaker"), self.message()))
        elif attack := FOE_ATTACKS.fullmatch(self.message()):
            self.foe_move = attack[1]

    def message(self) -> str:
        start = STATE_ADDRESS + State.message.offset
        return bytes(self._memory[start : start + MESSAGE_SIZE]).partition(b"\0")[0].decode()

    def settle(self) -> Routine[None]:
        """Waits until the engine asks for input."""
        for _ in range(PATIENCE):
            if self.prompt not in (Prompt.BOOTING, Prompt.BUSY, Prompt.WALKING):
                return
            yield wait(GLANCE)

    def tap(self, *buttons: str) -> Routine[None]:
        """Presses the buttons, and ends when the engine asks for input again."""
        self.listen()
        yield hold(*buttons, frames=TAP)
        yield wait(TAP)
        yield from self.settle()
        if not self.peek("battle"):
            self.foe_move = None

    def entries(self) -> list[int]:
        """What the rows of the open menu stand for: items' numbers, or else places."""
        return [self.peek("entries", at) for at in range(self.peek("entry_count"))]

    def choose(self, menu: Prompt, entry: int) -> Routine[bool]:
        """Picks an entry of a menu. False, with nothing chosen, unless this menu is open and lists it."""
        entries = self.entries()
        if self.prompt != menu or entry not in entries:
            yield wait(1)
            return False
        columns = self.peek("columns")
        row, column = divmod(entries.index(entry), columns)
        for _ in range(MOST_PRESSES):
            at_row, at_column = divmod(self.peek("cursor"), columns)
            if at_row != row:
                yield from self.tap("down" if at_row < row else "up")
            elif at_column != column:
                yield from self.tap("right" if at_column < column else "left")
            else:
                yield from self.tap("a")
                return True
        return False

    def follow(self, *choices: tuple[Prompt, int]) -> Routine[bool]:
        """Goes down through menus, and stops at the first that is not as expected."""
        for menu, entry in choices:
            if not (yield from self.choose(menu, entry)):
                return False
        return True

    def back_to(self, *prompts: Prompt) -> Routine[None]:
        """Reads on and closes menus until one of these is up."""
        for _ in range(MOST_PRESSES):
            if self.prompt in prompts:
                return
            yield from self.tap("b")
