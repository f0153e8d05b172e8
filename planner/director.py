"""The director: it asks the planner, carries plans to the tree, and carries outcomes back."""

import inspect
from collections import Counter, deque
from collections.abc import Awaitable
from typing import Any

from pydantic import BaseModel

from ..bridge.errors import BadInput
from ..bridge.events import Chooser, ModelCall, Recorder, Remarked, SubgoalChosen, SubgoalEnded
from ..bridge.game import Game
from ..bridge.layers import Performer, Surveyor
from ..bridge.mailbox import Mailbox
from ..bridge.outcomes import Cause, Outcome
from ..bridge.snapshot import Mode, Snapshot
from ..bridge.subgoals import Subgoal
from .base import Briefing, Decision, NoDecision, Planner, Situation
from .feedback import Feedback, told
from .forecast import forecast, gist, objection
from .journal import Journal
from .standstill import Standstill
from .wording import describe

CHOOSERS: tuple[Chooser, ...] = ("planner", "fallback", "advisor", "operator", "forced")
LOOK_EVERY = 120  # frames between notes of the area that the player is passing through
MAX_REMARK = 500  # characters


class Reply(BaseModel):
    decision: Decision | None
    excuse: str = "it had nothing to propose"


class Request(BaseModel):
    asked_at: int
    ahead: bool  # it is about a forecast
    expects: str | None = None  # the forecast's gist, until the subgoal in hand has borne it out


class Books(BaseModel):
    """All that the director remembers between frames."""

    journal: Journal = Journal()
    standstill: Standstill = Standstill()
    request: Request | None = None
    decisions: Counter[Chooser] = Counter()
    model_calls: int = 0
    wait_frames: int = 0
    waiting_since: int | None = None
    next_look: int = 0
    command: Subgoal | None = None
    reason: str = ""
    tokens: int = 0


class Director:
    """`calls` is where a planner's thread leaves its model calls, for this thread to record."""

    def __init__(
        self,
        game: Game,
        surveyor: Surveyor,
        record: Recorder,
        *,
        briefing: Briefing,
        planner: Planner,
        fallback: Planner,
        mailbox: Mailbox[Reply],
        feedback: Feedback = Feedback.FULL,
        calls: deque[ModelCall] | None = None,
    ) -> None:
        self._game, self._surveyor, self._record = game, surveyor, record
        self._briefing, self._planner, self._fallback = briefing, planner, fallback
        self._mailbox, self._feedback = mailbox, feedback
        self._calls: deque[ModelCall] = deque() if calls is None else calls
        self._books = Books()
        self._slow = False  # the planner has been seen to answer with an awaitable
        self.stuck: str | None = None  # why the run cannot go on

    @property
    def decisions(self) -> dict[str, int]:
        return {chooser: self._books.decisions[chooser] for chooser in CHOOSERS}

    @property
    def wait_frames(self) -> int:
        return self._books.wait_frames

    @property
    def model_calls(self) -> int:
        return self._books.model_calls

    def attend(self, pilot: Performer, frame: int) -> None:
        """Call it before every tick of the tree."""
        books = self._books
        if books.waiting_since is not None:
            books.wait_frames += frame - books.waiting_since
            books.waiting_since = None
        if (outcome := pilot.take_outcome()) is not None:
            self._conclude(outcome)
        if pilot.ready and not self.stuck:
            self._supply(pilot, frame)
        elif frame >= books.next_look and self._game.mode() is Mode.FREE:
            books.next_look = frame + LOOK_EVERY
            books.journal = books.journal.passing(self._game.snapshot().position.area)
        self._record_calls()

    def nudge(self, text: str) -> None:
        """The operator's words, for the next prompts. A plan that was asked for without them is withdrawn."""
        if not 0 < len(text := " ".join(text.split())) <= MAX_REMARK:
            raise BadInput(f"A nudge has 1 to {MAX_REMARK} characters.")
        remark = Remarked(source="operator", text=text)
        self._record(remark)
        self._books.journal = self._books.journal.told(remark)
        self._withdraw()

    def answer_help(self, text: str) -> None:
        self.nudge(text)

    def command(self, subgoal: Subgoal) -> None:
        """It runs next, in place of any plan or earlier command that has not started."""
        self._books.command = subgoal
        self._withdraw()

    def status(self) -> dict[str, Any]:
        """JSON for a display. It reads nothing from the game and changes nothing."""
        books = self._books
        return {
            "intention": None,
            "reason": books.reason,
            "thinking": self._mailbox.busy,
            "rung": None,
            "leads": [],
            "help": None,
            "calls": books.model_calls,
            "tokens": books.tokens,
        }

    def state(self) -> dict[str, Any]:
        held = self._mailbox.held()
        return {
            "books": self._books.model_dump(mode="json"),
            "held": held and [held[0], held[1].model_dump(mode="json")],
            "slow": self._slow,
            "planner": self._planner.state(),
            "fallback": self._fallback.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._books, self._slow = Books.model_validate(state["books"]), state["slow"]
        self._planner.restore(state["planner"])
        self._fallback.restore(state["fallback"])
        if state["held"]:
            self._mailbox.hold(state["held"][0], Reply.model_validate(state["held"][1]))
        else:
            self._withdraw()  # a reply that was still on its way is asked for again

    def close(self) -> None:
        self._mailbox.close()
        self._record_calls()

    def _conclude(self, outcome: Outcome) -> None:
        books, snapshot = self._books, self._game.snapshot()
        self._record(SubgoalEnded(outcome=outcome, layer=outcome.layer))
        report = told(outcome, self._feedback)
        books.journal = books.journal.after(outcome.subgoal, report, snapshot)
        if report is not None:
            self._planner.observe(report)
            self._fallback.observe(report)
        books.standstill = books.standstill.after(outcome, snapshot, books.journal)
        self.stuck = books.standstill.diagnosis
        if books.request is not None:
            found = gist(outcome.subgoal, snapshot, books.journal, self._briefing)
            if (report is None or report.succeeded) and found == books.request.expects:
                books.request.expects = None
            else:
                self._withdraw()

    def _supply(self, pilot: Performer, frame: int) -> None:
        """Give the idle tree a subgoal, or start counting the frames that it waits for one."""
        books, situation = self._books, None
        if (command := books.command) is not None:
            books.command = None
            self._assign(
                pilot, Decision(command, "The operator said so.", "operator"), self._look(frame), frame
            )
            return
        # An expectation that is still open here is about a subgoal that a restart dropped.
        if books.request is None or books.request.expects is not None:
            situation = self._look(frame)
            books.request = self._ask(situation, Request(asked_at=frame, ahead=False))
        request, reply = books.request, self._mailbox.collect(frame)
        self._record_calls()
        if reply is None:
            books.waiting_since = frame
            return
        books.request = None
        situation = situation or self._look(frame)
        decision = reply.decision or self._fall_back(situation, reply.excuse)
        if decision is None:
            self.stuck = "Neither the planner nor the fallback has anything left to try."
            return
        if request.ahead and (why := objection(decision.subgoal, situation, self._briefing)):
            self._conclude(Outcome(subgoal=decision.subgoal, cause=Cause.STALE, detail=why))
            self._supply(pilot, frame)
            return
        self._assign(pilot, decision, situation, request.asked_at)

    def _assign(self, pilot: Performer, decision: Decision, situation: Situation, asked_at: int) -> None:
        self._books.decisions[decision.chosen_by] += 1
        self._books.reason = decision.reason
        label = describe(decision.subgoal, self._briefing.atlas, situation.snapshot.party)
        self._record(SubgoalChosen(**vars(decision), label=label, asked_at=asked_at))
        pilot.assign(decision.subgoal)
        if decision.chosen_by == "operator":
            return  # it may name what does not exist, which only the tree checks
        if getattr(self._planner, "plans_ahead", False) and self._mailbox.delays(self._slow):
            self._ask_ahead(decision.subgoal, situation)

    def _look(self, frame: int) -> Situation:
        snapshot = self._game.snapshot()
        self._books.journal = self._books.journal.seeing(snapshot)
        return self._situation(frame, snapshot, self._books.journal)

    def _situation(self, frame: int, snapshot: Snapshot, journal: Journal) -> Situation:
        return Situation(frame, snapshot, self._surveyor.survey(snapshot), journal)

    def _ask(self, situation: Situation, request: Request) -> Request:
        try:
            answer = self._planner.decide(situation)
        except NoDecision as excuse:
            self._mailbox.post(situation.frame, Reply(decision=None, excuse=str(excuse)))
            return request
        if inspect.isawaitable(answer):
            self._slow = True
            self._mailbox.post(situation.frame, _awaited(answer))
        else:
            self._mailbox.post(situation.frame, Reply(decision=answer))
        return request

    def _ask_ahead(self, subgoal: Subgoal, situation: Situation) -> None:
        if (foreseen := forecast(subgoal, situation, self._briefing)) is not None:
            success = told(Outcome(subgoal=subgoal, cause=Cause.DONE), self._feedback)
            journal = situation.journal.after(subgoal, success, foreseen)
            expects = gist(subgoal, foreseen, journal, self._briefing)
            request = Request(asked_at=situation.frame, ahead=True, expects=expects)
            self._books.request = self._ask(self._situation(situation.frame, foreseen, journal), request)

    def _withdraw(self) -> None:
        self._mailbox.cancel()
        self._books.request = None

    def _fall_back(self, situation: Situation, excuse: str) -> Decision | None:
        decision = self._fallback.decide(situation)
        if not isinstance(decision, Decision):
            return None
        reason = f"{decision.reason} (The planner did not decide: {excuse}.)"
        return Decision(decision.subgoal, reason, "fallback", decision.options)

    def _record_calls(self) -> None:
        while self._calls:
            self._books.model_calls += 1
            call = self._calls.popleft()
            self._books.tokens += call.prompt_tokens + call.reply_tokens
            self._record(call)


async def _awaited(answer: Awaitable[Decision | None]) -> Reply:
    try:
        return Reply(decision=await answer)
    except NoDecision as excuse:
        return Reply(decision=None, excuse=str(excuse))
