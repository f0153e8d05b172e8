"""The director: it asks the planner, carries plans to the tree, and carries outcomes back."""

import inspect
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...bridge.events import Chooser, Event, Recorder, Remarked, SubgoalChosen, SubgoalEnded
from ...bridge.feedback import told
from ...bridge.game import Game
from ...bridge.io.errors import BadInput
from ...bridge.layers import SubgoalExecutor, Surveyor
from ...bridge.mailbox import Mailbox
from ...bridge.outcomes import Cause, Outcome
from ...bridge.snapshot import Mode, Snapshot
from ...bridge.subgoals import Subgoal
from ...bridge.validation import check_preconditions
from ..base import Briefing, Decision, NoDecision, Planner, Situation
from ..llm.battle_planner import LLMBattlePlanner
from ..llm.pool import ModelPool
from ..llm.usage import Usage
from ..memory.graph import FILE_NAME, recall, remember
from ..memory.journal import Journal
from ..memory.leads import open_leads
from ..wording import describe
from .features import PlannerFeatures
from .prediction import predict_state, state_digest
from .standstill import Standstill
from .state import PendingRequest, Reply, RunnerState

CHOOSERS: tuple[Chooser, ...] = ("planner", "fallback", "advisor", "operator", "forced")
LOOK_EVERY = 120  # frames between notes of the area that the player is passing through
MAX_REMARK = 500  # characters
LEADS_SHOWN = 8


@dataclass(frozen=True)
class Planners:
    """Who may be asked for a decision."""

    planner: Planner
    fallback: Planner
    advisor: Planner | None = None
    advisor_calls: int = 0
    battle_planner: LLMBattlePlanner | None = None
    falls_back: bool = True  # a model's decisions go to the fallback only if the user asked for that


class PlannerRunner:
    """Only the game's thread may call it. `memory` is a knowledge graph that outlives the run."""

    def __init__(
        self,
        game: Game,
        surveyor: Surveyor,
        record: Recorder,
        *,
        briefing: Briefing,
        staff: Planners,
        mailbox: Mailbox[Reply],
        models: ModelPool,
        aids: PlannerFeatures,
        memory: Path | None = None,
    ) -> None:
        self._game, self._surveyor, self._record = game, surveyor, record
        self._briefing, self._staff, self._memory = briefing, staff, memory
        self._mailbox, self.models, self._aids = mailbox, models, aids
        self._books = RunnerState(journal=recall(memory, briefing) if memory else Journal())
        self._slow = False  # the planner has been seen to answer with an awaitable
        self._seen: Snapshot | None = None  # at the last decision
        self._leads: list[str] | None = None  # of that moment, once someone has asked
        self.stuck: str | None = None  # why the run cannot go on

    @property
    def decisions(self) -> dict[str, int]:
        return {chooser: self._books.decisions[chooser] for chooser in CHOOSERS}

    @property
    def rungs(self) -> dict[str, int]:
        return {str(rung): count for rung, count in self._books.rungs.items()}

    @property
    def battle_planner(self) -> LLMBattlePlanner | None:
        return self._staff.battle_planner

    @property
    def wait_frames(self) -> int:
        return self._books.wait_frames

    @property
    def journal(self) -> Journal:
        return self._books.journal

    @property
    def usage(self) -> Usage:
        return self.models.tracker.usage

    @property
    def model_calls(self) -> int:
        return self.usage.calls

    @property
    def request_failed(self) -> bool:
        """A plan or tactic that is not due yet has failed. `state` cannot hold it."""
        return self._mailbox.failed or (
            self.battle_planner is not None and self.battle_planner.request_failed
        )

    def step(self, tree: SubgoalExecutor, frame: int) -> None:
        """Call it before every tick of the tree. Raises ModelError or CapReached when a plan cannot come."""
        books = self._books
        if books.waiting_since is not None:
            books.wait_frames += frame - books.waiting_since
            books.waiting_since = None
        if (outcome := tree.take_outcome()) is not None:
            self._conclude(outcome)
        if tree.ready and not self.stuck:
            self._supply(tree, frame)
        elif frame >= books.next_look and self._game.mode() is Mode.FREE:
            books.next_look = frame + LOOK_EVERY
            books.journal = books.journal.passing(self._game.snapshot().position.area)
        self._record_all(self.models.tracker.drain())

    def nudge(self, text: str) -> None:
        """The operator's words, for the next prompts. A plan that was asked for without them is withdrawn."""
        if not 0 < len(text := " ".join(text.split())) <= MAX_REMARK:
            raise BadInput(f"A nudge has 1 to {MAX_REMARK} characters.")
        self._record(self._books.remark(Remarked(source="operator", text=text)))
        self._withdraw()

    def answer_help(self, text: str) -> None:
        """A nudge that closes the request for help, and gives the planner time to act on it."""
        self.nudge(text)
        books = self._books
        books.ladder = books.ladder.model_copy(update={"help": None, "setbacks": 0, "rung": None})
        books.standstill = Standstill(progress=books.standstill.progress)

    def command(self, subgoal: Subgoal) -> None:
        """It runs next, in place of any plan or earlier command that has not started."""
        self._books.command = subgoal
        self._withdraw()

    def status(self) -> dict[str, Any]:
        """JSON for a display. It reads nothing from the game, and has no effect on the run."""
        books = self._books
        if self._leads is None and self._seen is not None:
            leads = open_leads(books.journal, self._seen, self._briefing)
            self._leads = [lead.summary for lead in leads[:LEADS_SHOWN]]
        return {
            "intention": books.journal.intention and books.journal.intention.label,
            "reason": books.reason,
            "thinking": self._mailbox.busy,
            "waiting": self.models.outage.message,
            "rung": books.ladder.rung,
            "leads": self._leads or [],
            "help": books.ladder.help,
            "calls": self.usage.calls,
            "tokens": self.usage.tokens,
        }

    def write_knowledge(self, folder: Path) -> None:
        """Adds what this run knows to the graph in its folder, and to the memory if there is one."""
        for file in filter(None, (folder / FILE_NAME, self._memory)):
            remember(file, self._briefing, self._books.journal)

    def state(self) -> dict[str, Any]:
        held, staff = self._mailbox.held(), self._staff
        return {
            "books": self._books.model_dump(mode="json"),
            "usage": self.usage.model_dump(mode="json"),
            "held": held and [held[0], held[1].model_dump(mode="json")],
            "slow": self._slow,
            "planner": staff.planner.state(),
            "fallback": staff.fallback.state(),
            "advisor": staff.advisor and staff.advisor.state(),
            "tactician": staff.battle_planner and staff.battle_planner.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._books, self._slow = RunnerState.model_validate(state["books"]), state["slow"]
        self.models.tracker.usage = Usage.model_validate(state.get("usage", {}))
        self._staff.planner.restore(state["planner"])
        self._staff.fallback.restore(state["fallback"])
        if self._staff.advisor:
            self._staff.advisor.restore(state["advisor"])
        if self.battle_planner:
            self.battle_planner.restore(state["tactician"])
        if state["held"] and (state["held"][1]["decision"] or self._staff.falls_back):
            self._mailbox.hold(state["held"][0], Reply.model_validate(state["held"][1]))
        else:
            self._withdraw()  # a reply that was still on its way is asked for again

    def close(self) -> None:
        self._mailbox.close()
        if self.battle_planner:
            self.battle_planner.close()
        self._record_all(self.models.tracker.drain())

    def _conclude(self, outcome: Outcome) -> None:
        books, staff, snapshot = self._books, self._staff, self._game.snapshot()
        self._record(SubgoalEnded(outcome=outcome, layer=outcome.layer))
        report = told(outcome, self._aids.feedback)
        label = describe(outcome.subgoal, self._briefing.atlas, snapshot.party)
        has_advisor = staff.advisor is not None and books.advice_asked < staff.advisor_calls
        events = books.ended(outcome, report, label, snapshot, has_advisor, self._aids.ladder)
        self._record_all(events)
        for planner in (staff.planner, staff.fallback, staff.advisor):
            if planner is not None and report is not None:
                planner.observe(report)
        self.stuck = books.diagnosis
        if books.request is not None:
            found = state_digest(outcome.subgoal, snapshot, books.journal, self._briefing)
            news = books.advice_due or any(isinstance(event, Remarked) for event in events)
            if (report is None or report.succeeded) and found == books.request.expects and not news:
                books.request.expects = None
            else:
                self._withdraw()

    def _supply(self, tree: SubgoalExecutor, frame: int) -> None:
        """Give the idle tree a subgoal, or start counting the frames that it waits for one."""
        books, situation = self._books, None
        if (command := books.command) is not None:
            books.command = None
            order = Decision(command, "The operator said so.", "operator")
            self._assign(tree, order, self._look(frame), frame)
            return
        # An expectation that is still open here is about a subgoal that a restart dropped.
        if books.request is None or books.request.expects is not None:
            situation = self._look(frame)
            books.request = PendingRequest(asked_at=frame, ahead=False, advice=books.advice_due)
            books.advice_asked, books.advice_due = books.advice_asked + books.advice_due, False
            self._ask(situation, books.request)
        request, reply = books.request, self._mailbox.collect(frame)
        self._record_all(self.models.tracker.drain())
        if reply is None:
            books.waiting_since = frame
            return
        books.request = None
        if reply.decision is None and request.advice:
            self._supply(tree, frame)  # the planner has its turn after all
        else:
            self._deliver(tree, reply, request, situation or self._look(frame))

    def _deliver(
        self, tree: SubgoalExecutor, reply: Reply, request: PendingRequest, situation: Situation
    ) -> None:
        if reply.decision is None and not self._staff.falls_back:
            self.stuck = "The menu has no option left for the model to choose."
            return
        decision = reply.decision or self._fall_back(situation, reply.excuse)
        if decision is None:
            self.stuck = "Neither the planner nor the fallback has anything left to try."
            return
        atlas, rulebook = self._briefing.atlas, self._briefing.rulebook
        unmet = request.ahead and check_preconditions(
            decision.subgoal, situation.snapshot, atlas, rulebook, situation.reach
        )
        if (
            unmet and unmet.cause is Cause.STALE
        ):  # an invalid one is the planner's fault, which the tree reports
            self._conclude(Outcome(subgoal=decision.subgoal, cause=Cause.STALE, detail=unmet.detail))
            self._supply(tree, situation.frame)
            return
        if request.advice:
            decision = replace(decision, chosen_by="advisor")
        if self._aids.tamper:
            decision = self._aids.tamper(decision, situation, self._briefing)
        self._assign(tree, decision, situation, request.asked_at)
        # A forecast has no screen to show.
        foresees = getattr(self._staff.planner, "plans_ahead", False) and not self._aids.screen
        if foresees and self._mailbox.delays(self._slow):
            self._ask_ahead(decision.subgoal, replace(situation, journal=self._books.journal))

    def _assign(self, tree: SubgoalExecutor, decision: Decision, situation: Situation, asked_at: int) -> None:
        label = describe(decision.subgoal, self._briefing.atlas, situation.snapshot.party)
        self._record(SubgoalChosen(**vars(decision), label=label, asked_at=asked_at))
        area = situation.snapshot.position.area
        self._record_all(self._books.chose(decision, label, area, self._aids.intentions))
        tree.assign(decision.subgoal)

    def _look(self, frame: int) -> Situation:
        self._seen, self._leads = self._game.snapshot(), None
        self._books.journal = self._books.journal.seeing(self._seen)
        return self._situation(frame, self._seen, self._books.journal)

    def _situation(self, frame: int, snapshot: Snapshot, journal: Journal) -> Situation:
        aids, reach = self._aids, self._surveyor.survey(snapshot)
        screen = aids.screen() if aids.screen else None
        return Situation(
            frame, snapshot, reach, aids.remembered(journal, snapshot), self._books.ladder, screen
        )

    def _ask(self, situation: Situation, request: PendingRequest) -> None:
        planner = (request.advice and self._staff.advisor) or self._staff.planner
        try:
            answer = planner.decide(situation)
        except NoDecision as excuse:
            self._mailbox.post(situation.frame, Reply(decision=None, excuse=str(excuse)))
            return
        if inspect.isawaitable(answer):
            self._slow = self._slow or not request.advice
            self._mailbox.post(situation.frame, _awaited(answer))
        else:
            self._mailbox.post(situation.frame, Reply(decision=answer))

    def _ask_ahead(self, subgoal: Subgoal, situation: Situation) -> None:
        if (foreseen := predict_state(subgoal, situation, self._briefing)) is not None:
            success = told(Outcome(subgoal=subgoal, cause=Cause.DONE), self._aids.feedback)
            journal = situation.journal.after(subgoal, success, foreseen)
            expects = state_digest(subgoal, foreseen, journal, self._briefing)
            self._books.request = PendingRequest(asked_at=situation.frame, ahead=True, expects=expects)
            self._ask(self._situation(situation.frame, foreseen, journal), self._books.request)

    def _withdraw(self) -> None:
        self._mailbox.cancel()
        self._books.request = None

    def _fall_back(self, situation: Situation, excuse: str) -> Decision | None:
        decision = self._staff.fallback.decide(situation)
        if not isinstance(decision, Decision):
            return None
        reason = f"{decision.reason} (The planner did not decide: {excuse}.)"
        return Decision(decision.subgoal, reason, "fallback", decision.options)

    def _record_all(self, events: Iterable[Event]) -> None:
        for event in events:
            self._record(event)


async def _awaited(answer: Awaitable[Decision | None]) -> Reply:
    try:
        return Reply(decision=await answer)
    except NoDecision as excuse:
        return Reply(decision=None, excuse=str(excuse))
