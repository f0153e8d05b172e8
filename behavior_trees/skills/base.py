"""The base class of skills."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ...bridge.controls import Routine
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import MINUTE

if TYPE_CHECKING:
    from ..blackboard import Blackboard


class Skill:
    """A short task. Its fields are the goal, which says what is wanted and never which button."""

    # The most frames that one routine may take, and that the skill may take in all without progress.
    budget: ClassVar[int | None] = 2 * MINUTE
    # If its test does not hold after its routine, it is still RUNNING, and has not failed.
    spans_rounds: ClassVar[bool] = False
    chooser: ClassVar[str] = "tree"  # whose presses they count as

    def routine(self, blackboard: "Blackboard") -> Routine[bool | None]:
        """The presses. It returns False if the game refused, and the skill then fails."""
        raise NotImplementedError

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        """The test, on the game before and after the routine. By default, that the game did not refuse."""
        return True


@dataclass(frozen=True)
class Wait(Skill):
    """Stay in place for some frames."""

    frames: int
    budget: ClassVar[int | None] = None  # whoever waits sets the limit

    def routine(self, blackboard: "Blackboard") -> Routine[None]:
        if self.frames:
            yield from blackboard.game.idle(self.frames)
