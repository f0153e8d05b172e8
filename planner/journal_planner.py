"""The base of planners whose whole memory is the journal."""

from typing import Any

from ..bridge.outcomes import Outcome
from .base import Briefing


class JournalPlanner:
    """The director keeps and saves the journal, so a subclass only has to write `decide`."""

    plans_ahead = True

    def __init__(self, briefing: Briefing) -> None:
        self.briefing = briefing

    def observe(self, outcome: Outcome) -> None:
        """The next situation's journal has it."""

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """There is nothing of its own to bring back."""
