"""One attempt at a skill, by buttons at a fixed pace: the base class, and the actions."""

from abc import ABC, abstractmethod
from typing import Literal, TypeAlias

from ...bridge.controls import BUTTONS, Routine, hold, wait
from ...bridge.game import CursorGame
from ...bridge.snapshot import Cursor, Mode
from .goals import SkillGoal

# The pace never depends on the game, so a policy must see for itself when to wait. A step on foot ends
# within the two, and a bicycle takes no second one within the first.
HELD, RELEASED = 6, 18  # frames
ACTIONS = (*BUTTONS, None)  # None presses nothing
ACTION_OF = {button: action for action, button in enumerate(ACTIONS)}
MOST_BUSY = 60  # actions in a row that the game does not listen to

# `wrong`: it did something other than its goal. `interrupted`: the game did, through no fault of the policy.
Ending: TypeAlias = Literal["done", "wrong", "timeout", "interrupted"]

_HOLDS = [hold(button, frames=HELD) if button else wait(HELD) for button in ACTIONS]
_RELEASE = wait(RELEASED)


class SkillEpisode(ABC):
    """A goal, its judge and its expert. It begins as the game stands, and is over once it has an `ending`.

    `patience` is how many actions it may take while the game listens.
    """

    def __init__(self, game: CursorGame, goal: SkillGoal, patience: int) -> None:
        self.game, self.goal, self._patience = game, goal, patience
        self.achieved: SkillGoal | None = None
        self.ending: Ending | None = None
        self.mode, self.cursor = game.mode(), game.cursor()
        self._busy = 0
        self._on_the_map: str | None = None  # the last button that the game took there
        game.listen()

    def expert(self) -> tuple[int, ...]:
        """Every best action in the present state, however it was reached."""
        buttons = () if self.mode is Mode.BUSY else self._best_buttons()
        return tuple([ACTION_OF[button] for button in buttons or (None,)])

    def step(self, action: int) -> Routine[None]:
        """The presses of one action. The screen to observe is the last frame of the last."""
        game, button, was, menu = self.game, ACTIONS[action], self.mode, self.cursor
        if was is Mode.BUSY and button in ("a", "b"):  # a menu may open while the button is down, and take it
            for _ in range(HELD):
                yield _HOLDS[action]._replace(frames=1)
                menu = menu or game.cursor()
        else:
            yield _HOLDS[action]
        yield _RELEASE
        game.listen()
        self.mode, self.cursor = game.mode(), game.cursor()
        if was is Mode.BUSY and menu and self.cursor and self.cursor.menu is menu.menu:
            menu = None
        if was is Mode.FREE and button not in (None, "b"):
            self._on_the_map = button
        self._judge(button, was, menu)
        self._patience -= was is not Mode.BUSY
        self._busy = self._busy + 1 if self.mode is Mode.BUSY else 0
        if not self.ending and self._busy > MOST_BUSY:
            self.ending = "interrupted"
        elif not self.ending and self._patience <= 0 and self.mode is not Mode.BUSY:
            self.ending = "timeout"

    @abstractmethod
    def _best_buttons(self) -> tuple[str, ...]:
        """For a game that is listening. Without any, the best is to wait."""

    @abstractmethod
    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        """Sets `achieved` and `ending`. `was` is the mode before the action, and `menu` what took it."""

    def _end_with(self, achieved: SkillGoal | None) -> None:
        self.achieved, self.ending = achieved, "done" if achieved == self.goal else "wrong"
