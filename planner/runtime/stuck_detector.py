"""When to give a run up. Stuck means that nothing in the game changes, not that time has passed."""

from pydantic import BaseModel, ConfigDict

from ...bridge.outcomes import Outcome
from ...bridge.snapshot import Snapshot
from ..memory.journal import Journal

MAX_FAILURES = 60
# Generous, because a random chooser needs hundreds of tries to hit on one errand.
MAX_SUBGOALS = 1000


class StuckDetector(BaseModel):
    """Detects a stuck run, by counting the subgoals since the last new fact, area or level."""

    model_config = ConfigDict(frozen=True)

    progress: tuple[int, ...] = ()  # the highest that each measure has been
    subgoals: int = 0
    failures: int = 0  # in a row
    last_failure: str = ""

    def after(self, outcome: Outcome, snapshot: Snapshot, journal: Journal) -> "StuckDetector":
        levels = sum(member.level for member in snapshot.party)
        now = (journal.chapter, len(snapshot.facts), len(journal.areas_seen), levels)
        progress = tuple(map(max, now, self.progress or now))
        if progress != self.progress:
            return StuckDetector(progress=progress)
        return StuckDetector(
            progress=progress,
            subgoals=self.subgoals + 1,
            failures=0 if outcome.succeeded else self.failures + 1,
            last_failure=f"{outcome.cause}: {outcome.detail}" if outcome.detail else outcome.cause,
        )

    @property
    def diagnosis(self) -> str | None:
        """Why the run should end, or None while it may go on."""
        if self.failures >= MAX_FAILURES:
            return (
                f"{self.failures} subgoals in a row failed and changed nothing (last: {self.last_failure})."
            )
        if self.subgoals >= MAX_SUBGOALS:
            return f"{self.subgoals} subgoals in a row brought no new fact, area or level."
        return None
