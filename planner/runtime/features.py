"""The features that the runner adds to any planner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ...bridge.outcomes import Feedback
from ...bridge.snapshot import Snapshot
from ..base import Briefing, Decision, Situation
from ..memory.journal import Journal

PlanFault: TypeAlias = Callable[[Decision, Situation, Briefing], Decision]


@dataclass(frozen=True)
class PlannerFeatures:
    """Which features are on. Each can be switched off alone, for an ablation."""

    feedback: Feedback = Feedback.FULL
    journal: bool = True
    intentions: bool = True
    ladder: bool = True
    prefetch: bool = True  # the next subgoal is asked for while this one runs
    screen: Callable[[], bytes] | None = None  # a PNG of it, for a model with vision
    tamper: PlanFault | None = None  # fault injection: it may replace a decision with a wrong one

    def visible_journal(self, journal: Journal, snapshot: Snapshot) -> Journal:
        """The journal as the planner sees it.

        With the journal off, it has only the remarks, the intention and what the game shows right now.
        """
        if self.journal:
            return journal
        return Journal(turn=journal.turn, remarks=journal.remarks, intention=journal.intention).seeing(
            snapshot
        )
