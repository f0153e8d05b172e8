"""What a command comes to, one subgoal at a time."""

from typing import NamedTuple

from ...bridge.subgoals import Subgoal


class Step(NamedTuple):
    """The next subgoal of a command."""

    subgoal: Subgoal
    is_last: bool = True  # otherwise the command is resolved again once this has ended
    is_optional: bool = False  # one of many, so the command goes on if the game refuses it
    gift: str | None = None  # an item that must leave the bag


class Needless(NamedTuple):
    """The command has nothing, or nothing more, to do. This is no failure."""

    why: str = ""
