"""What the director adds to a planner. An ablation takes each away on its own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ...bridge.feedback import Feedback
from ...bridge.snapshot import Snapshot
from ..base import Briefing, Decision, Situation
from ..memory.journal import Journal

PlanFault: TypeAlias = Callable[[Decision, Situation, Briefing], Decision]


@dataclass(frozen=True)
class PlannerFeatures:
    feedback: Feedback = Feedback.FULL
    journal: bool = True
    intentions: bool = True
    ladder: bool = True
    screen: Callable[[], bytes] | None = None  # a PNG of it, for a model with vision
    tamper: PlanFault | None = None  # a study's way to spoil plans

    def remembered(self, journal: Journal, snapshot: Snapshot) -> Journal:
        """With the journal off, only what the other aids keep in it, and what shows right now."""
        if self.journal:
            return journal
        return Journal(turn=journal.turn, remarks=journal.remarks, intention=journal.intention).seeing(
            snapshot
        )
