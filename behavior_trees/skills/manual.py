"""Skills for a menu that the planner works itself: its choice, its presses, and leaving the menu again."""

from dataclasses import dataclass
from typing import ClassVar

from ...bridge.controls import Direction, Routine, hold
from ...bridge.game import Game
from ...bridge.snapshot import Mode
from ..blackboard import Blackboard
from .base import Skill
from .dialogue import MENU_MODES, TEXT_MODES

HELD, RELEASED = 8, 8  # frames
POLL, LONGEST_WAIT = 4, 600  # frames, for the game to ask for the next button
MOST_MOVES_BACK = 40  # levels of menu and pages of text; some questions cannot be backed out of
_DIRECTIONS = {direction.button: direction for direction in Direction}


@dataclass(frozen=True)
class PickEntry(Skill):
    """Choose the entry in this place of the menu or question that was left open."""

    entry: int
    chooser: ClassVar[str] = "choose"

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        blackboard.attempt.pressed = True
        yield from blackboard.game.answer(self.entry)
        yield from _settle(blackboard.game)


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
            yield from _settle(game)


class BackOut(Skill):
    """Leave the menu that was left open, and decline its question."""

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        game = blackboard.game
        for _ in range(MOST_MOVES_BACK):
            if game.in_battle():
                return
            if game.mode() in TEXT_MODES:
                yield from game.advance()
            elif game.mode() in (*MENU_MODES, Mode.QUESTION):
                yield from game.dismiss()
            else:
                return


def _settle(game: Game) -> Routine[None]:
    """Waits until the game asks for a button."""
    yield from game.idle(RELEASED)
    for _ in range(LONGEST_WAIT // POLL):
        if game.mode() is not Mode.BUSY or game.in_battle():
            break
        yield from game.idle(POLL)
    yield from game.idle(1)  # in which the adapter hears the page that the game has stopped on
