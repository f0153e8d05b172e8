"""The base of planners whose whole memory is the journal."""

from typing import Any

from ..bridge.outcomes import Outcome
from .base import Briefing


class JournalPlanner:
    """A planner with no state of its own, so that a subclass only has to write `decide`.

    Its memory is `situation.journal`, which the `PlannerRunner` updates and saves.
    """

    plans_ahead = True

    def __init__(self, briefing: Briefing) -> None:
        self.briefing = briefing

    def observe(self, outcome: Outcome) -> None:
        """Does nothing: the next situation's journal has the outcome."""

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """Does nothing: there is no state to restore."""
