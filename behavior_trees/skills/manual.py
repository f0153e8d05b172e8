"""Skills whose buttons the planner chose: an entry of an open menu, or the presses themselves."""

from dataclasses import dataclass
from typing import ClassVar

from ...bridge.controls import Direction, Routine, hold, wait
from ...bridge.snapshot import Mode
from ..blackboard import Blackboard
from .base import Skill

HELD, RELEASED = 8, 8  # frames
POLL, LONGEST_WAIT = 4, 600  # frames, for the game to ask for the next button
_DIRECTIONS = {direction.button: direction for direction in Direction}


@dataclass(frozen=True)
class PickEntry(Skill):
    """Choose the entry in this place of the menu or question that was left open."""

    entry: int
    chooser: ClassVar[str] = "choose"

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        blackboard.attempt.pressed = True
        yield from blackboard.game.answer(self.entry)
        yield from _settle(blackboard)


@dataclass(frozen=True)
class PressInTurn(Skill):
    """Press each button once the game asks for one. A battle ends the row."""

    buttons: tuple[str, ...]
    chooser: ClassVar[str] = "press"
    budget: ClassVar[int | None] = None  # each button's wait is bounded

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        game = blackboard.game
        blackboard.attempt.pressed = True
        for button in self.buttons:
            if game.in_battle():
                return
            if button in _DIRECTIONS and game.mode() is Mode.FREE:
                yield from game.step(_DIRECTIONS[button])
            else:
                yield hold(button, frames=HELD)
            yield from _settle(blackboard)


def _settle(blackboard: Blackboard) -> Routine[None]:
    game = blackboard.game
    yield from game.idle(RELEASED) if game.mode() is Mode.FREE else [wait(RELEASED)]
    for _ in range(LONGEST_WAIT // POLL):
        if game.mode() is not Mode.BUSY or game.in_battle():
            return
        yield wait(POLL)
