"""The ladder: escalation, in steps called rungs, for a planner that makes no progress."""

from collections import Counter

from pydantic import BaseModel, ConfigDict

from ...bridge.events import Rung, RungReached
from ...bridge.outcomes import Cause, Outcome
from ...bridge.subgoals import Subgoal

# The setback at which each rung is reached. A setback is a failure, or a repeat that changed nothing.
RUNGS: dict[int, Rung] = {1: "remember", 3: "loop", 5: "nudge", 7: "think", 10: "advisor", 20: "operator"}
THINK_FROM, ADVISE_FROM = 7, 10
ADVISE_EVERY = 5  # setbacks
SAME_FAULTS = 3
_EXECUTOR_FAULTS = (Cause.BLOCKED, Cause.STALLED, Cause.OUT_OF_BUDGET)


class Ladder(BaseModel):
    """The state of escalation since the last progress. Any new fact, area or level resets it.

    The planner sees it, so it holds only what `--feedback` lets through.
    """

    model_config = ConfigDict(frozen=True)

    setbacks: int = 0
    rung: Rung | None = None
    tries: Counter[str] = Counter()  # by `Subgoal.key`
    labels: Counter[str] = Counter()  # the same tries, in plain words
    faults: Counter[str] = Counter()  # the executor's, in plain words
    help: str | None = None  # the open request to the operator

    @property
    def calls_for_thought(self) -> bool:
        """Whether a model should write its thoughts before its choice."""
        return self.setbacks >= THINK_FROM

    @property
    def wants_advice(self) -> bool:
        return self.setbacks >= ADVISE_FROM and (self.setbacks - ADVISE_FROM) % ADVISE_EVERY == 0

    @property
    def findings(self) -> str:
        """What has gone wrong since the last progress, in a sentence or two."""
        repeats = [f"{label} ({count} times)" for label, count in self.labels.most_common(3) if count > 1]
        words = f"Nothing came of: {'; '.join(repeats or list(self.labels)[-3:])}."
        broken = [fault for fault, count in self.faults.most_common(1) if count >= SAME_FAULTS]
        return " ".join([words, *(f"The executor keeps failing at {fault}." for fault in broken)])

    def after(
        self, subgoal: Subgoal, label: str, report: Outcome | None, has_advisor: bool
    ) -> tuple["Ladder", RungReached | None]:
        """The ladder after one more subgoal without progress, and the rung that it reaches, if any."""
        cause = report.cause if report else None
        if cause is Cause.STALE:
            return self, None
        tried = {"tries": self.tries + Counter([subgoal.key]), "labels": self.labels + Counter([label])}
        ladder = self.model_copy(update=tried)
        if cause in _EXECUTOR_FAULTS:
            fault = f"{label} ({cause})"
            ladder = ladder.model_copy(update={"faults": self.faults + Counter([fault])})
            # Advice cannot help the executor, so from here on this failure is no setback.
            if ladder.faults[fault] >= SAME_FAULTS:
                return ladder._reach("executor" if ladder.faults[fault] == SAME_FAULTS else None)
        if cause in (None, Cause.DONE, Cause.WORN_OUT) and subgoal.key not in self.tries:
            return ladder, None
        rung = RUNGS.get(self.setbacks + 1)
        ladder = ladder.model_copy(update={"setbacks": self.setbacks + 1})
        return ladder._reach(None if rung == "advisor" and not has_advisor else rung)

    def _reach(self, rung: Rung | None) -> tuple["Ladder", RungReached | None]:
        if rung is None:
            return self, None
        asked = f"{self.findings} What should be tried?" if rung in ("operator", "executor") else self.help
        reached = RungReached(rung=rung, detail=self.findings)
        return self.model_copy(update={"rung": rung, "help": asked}), reached
