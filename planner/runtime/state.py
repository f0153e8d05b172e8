"""What the `PlannerRunner` keeps between frames, and how decisions and outcomes change it."""

from collections import Counter
from collections.abc import Iterator

from pydantic import AliasChoices, BaseModel, Field

from ...bridge.events import Chooser, Event, IntentionChanged, Remarked, Rung, RungReached
from ...bridge.outcomes import Outcome
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import Subgoal
from ..base import Decision, Plan
from ..memory.intention import Intention, commit
from ..memory.journal import Journal
from .ladder import Ladder
from .stuck_detector import StuckDetector

# It names nothing, since a small model takes any name for a hint. The menu marks the repeats.
NUDGE = "Repeating changes nothing. Choose what opens a way or is not tried yet."


class Reply(BaseModel):
    """A planner's answer to one request."""

    decision: Decision | None
    plan: Plan | None = None  # in place of a decision
    # Why there is no decision. Checkpoints store it as "excuse".
    error: str = Field(
        default="it had nothing to propose",
        validation_alias=AliasChoices("error", "excuse"),
        serialization_alias="excuse",
    )

    @classmethod
    def of(cls, answer: Decision | Plan | None) -> "Reply":
        return cls(decision=None, plan=answer) if isinstance(answer, Plan) else cls(decision=answer)


class PendingRequest(BaseModel):
    """A request for a plan whose reply has not been used yet."""

    asked_at: int
    ahead: bool  # it is about a predicted situation
    expects: str | None = None  # the predicted `state_digest`, until the running subgoal confirms it
    advice: bool = False  # it went to the advisor


class RunnerState(BaseModel):
    """The state of a `PlannerRunner`. Its fields are the keys of a checkpoint."""

    journal: Journal = Journal()
    standstill: StuckDetector = StuckDetector()
    ladder: Ladder = Ladder()
    request: PendingRequest | None = None
    command: Subgoal | None = None
    typed_command: str | None = None  # the operator's, as `command` is
    tool_calls: Counter[str] = Counter()
    advice_due: bool = False
    advice_asked: int = 0
    decisions: Counter[Chooser] = Counter()
    rungs: Counter[Rung] = Counter()
    wait_frames: int = 0
    waiting_since: int | None = None
    next_look: int = 0

    def chose(
        self, decision: Decision, label: str, area: str, use_intentions: bool, unvouched: bool
    ) -> list[Event]:
        """Takes in a decision, and returns the events to record. For `unvouched`, see `Intention`."""
        self.decisions[decision.chosen_by] += 1
        events = list[Event]()
        if use_intentions and decision.chosen_by != "operator":
            proposed = Intention(
                subgoal=decision.subgoal, label=label, reason=decision.reason, unvouched=unvouched
            )
            intention, changes = commit(self.journal.intention, proposed)
            self.journal = self.journal.model_copy(update={"intention": intention})
            events += changes
        if decision.note:
            self.journal = self.journal.noting(area, decision.note)
        if decision.chosen_by == "advisor":
            events.append(self.remark(Remarked(source="advisor", text=f"{label}. {decision.reason}")))
        return events

    def remark(self, remark: Remarked) -> Remarked:
        self.journal = self.journal.told(remark)
        return remark

    def ended(
        self,
        outcome: Outcome,
        report: Outcome | None,
        label: str,
        snapshot: Snapshot,
        has_advisor: bool,
        use_ladder: bool,
    ) -> list[Event]:
        """Takes in an outcome, and returns the events to record. `report` is what the planner is told."""
        held, events = self.journal.intention, list[Event]()
        self.journal = self.journal.after(outcome.subgoal, report, snapshot)
        if held and self.journal.intention is None:
            achieved = held.came_about(snapshot.facts) or (
                outcome.succeeded and outcome.subgoal == held.subgoal
            )
            events.append(IntentionChanged(change="achieved" if achieved else "spent", label=held.label))
        self.standstill = self.standstill.after(outcome, snapshot, self.journal)
        if use_ladder and self.standstill.subgoals:
            events += self._climb(outcome.subgoal, label, report, has_advisor)
        else:
            self.ladder, self.advice_due = Ladder(), False
            self.journal = self.journal.without_remarks_of("ladder")
        self.rungs.update(event.rung for event in events if isinstance(event, RungReached))
        return events

    @property
    def diagnosis(self) -> str | None:
        """Why the run is stuck, or None if it is not."""
        why = self.standstill.diagnosis
        return f"{why} {self.ladder.findings}" if why and self.ladder.labels else why

    def _climb(
        self, subgoal: Subgoal, label: str, report: Outcome | None, has_advisor: bool
    ) -> Iterator[Event]:
        setbacks = self.ladder.setbacks
        self.ladder, reached = self.ladder.after(subgoal, label, report, has_advisor)
        if self.ladder.setbacks > setbacks:
            self.advice_due = has_advisor and self.ladder.wants_advice
        if reached:
            yield reached
        if reached and reached.rung == "nudge":
            yield self.remark(Remarked(source="ladder", text=NUDGE))
        if diagnosis := self.diagnosis:
            self.ladder = self.ladder.model_copy(update={"rung": "stuck"})
            yield RungReached(rung="stuck", detail=diagnosis)
