"""Skills for the title screen, text, questions and menus that are open."""

import random
from dataclasses import dataclass
from typing import ClassVar

from ...bridge.controls import Routine, hold, wait
from ...bridge.snapshot import Menu, Mode, Snapshot
from ...bridge.subgoals import MINUTE
from ...envs.skills.menus import Choosing
from ...envs.skills.text import Closing, Reading
from ..blackboard import Blackboard
from .base import Skill
from .policy import by_policy

TEXT_MODES, MENU_MODES = (Mode.TEXT, Mode.BUSY), (Mode.MENU, Mode.SHOP)
BLIND_BUTTONS, BLIND_FRAMES = ("a", "a", "a", "a", "b", "b", "up", "down"), 4
LONGEST_SCENE = 10 * MINUTE


class StartGame(Skill):
    """Go from the title screen into a new or saved game."""

    budget: ClassVar[int | None] = LONGEST_SCENE
    spans_rounds = True
    chooser: ClassVar[str] = "opening"

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        return blackboard.game.begin()

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.mode is not Mode.TITLE


class ReadOn(Skill):
    """Read text, or sit out an animation, until the game asks for something else."""

    budget: ClassVar[int | None] = LONGEST_SCENE
    spans_rounds = True

    def routine(self, blackboard: Blackboard) -> Routine[bool | None]:
        # A page at a time, since the tree must see a battle's end while its text shows.
        return by_policy(blackboard, lambda game: Reading(game, 1), blackboard.game.advance)

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.mode not in TEXT_MODES


class CloseMenu(Skill):
    """Back out of every open menu."""

    spans_rounds = True

    def routine(self, blackboard: Blackboard) -> Routine[bool | None]:
        return by_policy(blackboard, Closing, blackboard.game.dismiss)

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.mode not in MENU_MODES


@dataclass(frozen=True)
class ChooseEntry(Skill):
    """Choose an answer to the question on screen, by its place."""

    entry: int

    def routine(self, blackboard: Blackboard) -> Routine[bool | None]:
        return by_policy(
            blackboard,
            lambda game: Choosing.of(game, Menu.QUESTION, self.entry),
            lambda: blackboard.game.answer(self.entry),
        )

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.question != before.question


@dataclass(frozen=True)
class ForgetMove(Skill):
    """Give up the move in this place for a new one, or with None decline the new one."""

    move: int | None

    def routine(self, blackboard: Blackboard) -> Routine[bool | None]:
        return by_policy(
            blackboard,
            lambda game: Choosing.of(game, Menu.FORGET, self.move),
            lambda: blackboard.game.forget(self.move),
        )

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.lesson != before.lesson


class PressBlindly(Skill):
    """The stand-in for all reflexes under `--no-reflexes`: any button, mostly A, with nothing read."""

    budget: ClassVar[int | None] = 3 * LONGEST_SCENE
    spans_rounds = True

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        yield hold(random.Random(blackboard.machine.frame).choice(BLIND_BUTTONS), frames=BLIND_FRAMES)
        yield wait(BLIND_FRAMES)

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.mode is Mode.FREE
