"""The planner's loop: it asks for a subgoal, hands it to the tree, and brings the outcome back."""

import inspect
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...bridge.attribution import charged_layer
from ...bridge.events import Chooser, Event, Recorder, Remarked, SubgoalChosen, SubgoalEnded, ToolCalled
from ...bridge.game import Game
from ...bridge.layers import SubgoalExecutor, Surveyor
from ...bridge.mailbox import Mailbox
from ...bridge.orders import Orders
from ...bridge.outcomes import Cause, Outcome, told
from ...bridge.snapshot import Mode, Snapshot
from ...bridge.story import vouches
from ...bridge.subgoals import Subgoal
from ...bridge.validation import check_preconditions
from ..base import Briefing, Decision, NoDecision, Plan, Planner, Situation
from ..llm.battle_planner import LLMBattlePlanner
from ..llm.pool import ModelPool
from ..llm.usage import Usage
from ..memory.graph import FILE_NAME, recall, remember
from ..memory.journal import Journal
from ..memory.leads import OpenLead, open_leads
from ..scripted.command_file import CommandFilePlanner
from ..scripted.recorded import RecordedPlanner
from ..scripted.walkthrough import WalkthroughPlanner
from ..tools.client_planner import ClientPlanner
from ..tools.toolbox import Toolbox
from ..wording import describe
from .features import PlannerFeatures
from .plans import PlanRunner, PlanState
from .prediction import predict_state, state_digest
from .state import PendingRequest, Reply, RunnerState
from .stuck_detector import StuckDetector

CHOOSERS: tuple[Chooser, ...] = ("planner", "fallback", "advisor", "operator", "forced")
AREA_CHECK_EVERY = 120  # frames between checks of which area the player is in
MAX_IDLE_PLANS = 60
OPERATORS_REASON = "The operator said so."


@dataclass(frozen=True)
class Planners:
    """The planners of a run: the main one, and those that stand in for it."""

    planner: Planner
    fallback: Planner
    advisor: Planner | None = None
    advisor_calls: int = 0
    battle_planner: LLMBattlePlanner | None = None
    falls_back: bool = True  # a model's decisions go to the fallback only if the user asked for that


class PlannerRunner:
    """Connects the planners to the behaviour tree, and keeps the journal, the intention and the ladder.

    Only the game's thread may call it. `memory` is the file of a knowledge graph that outlives the run.
    """

    def __init__(
        self,
        game: Game,
        surveyor: Surveyor,
        record: Recorder,
        *,
        briefing: Briefing,
        planners: Planners,
        mailbox: Mailbox[Reply],
        models: ModelPool,
        features: PlannerFeatures,
        memory: Path | None = None,
    ) -> None:
        self._game, self._surveyor, self.record = game, surveyor, record
        self._briefing, self._planners, self._memory = briefing, planners, memory
        self._mailbox, self.models, self._features = mailbox, models, features
        self.current = RunnerState(journal=recall(memory, briefing) if memory else Journal())
        self._slow = False  # the planner has been seen to answer with an awaitable
        self._seen: Snapshot | None = None  # at the last decision
        self._leads: list[OpenLead] | None = None  # of that moment, once someone has asked
        self._plans = PlanRunner(briefing, record)
        self.stuck: str | None = None  # why the run cannot go on
        self.finished: str | None = None  # in words, once a file of commands has none left
        self.awaits_client = False  # no frame may run until an MCP client has given a plan

    @property
    def client(self) -> ClientPlanner | None:
        planner = self._planners.planner
        return planner if isinstance(planner, ClientPlanner) else None

    @property
    def tool_calls(self) -> dict[str, int]:
        return dict(self.current.tool_calls)

    @property
    def commands(self) -> dict[str, int]:
        """The commands that have ended, by status."""
        return {str(status): count for status, count in self._plans.state.statuses.items()}

    @property
    def failed_lines(self) -> list[str]:
        """The lines of `commands:FILE` that failed, each with the reason."""
        planner = self._planners.planner
        return planner.failures if isinstance(planner, CommandFilePlanner) else []

    @property
    def _never_stuck(self) -> bool:
        """A client's user decides when to give up, and the replay of its plans must go as far."""
        planner = self._planners.planner
        return self.client is not None or (isinstance(planner, RecordedPlanner) and planner.has_plans)

    @property
    def decisions(self) -> dict[str, int]:
        return {chooser: self.current.decisions[chooser] for chooser in CHOOSERS}

    @property
    def rungs(self) -> dict[str, int]:
        return {str(rung): count for rung, count in self.current.rungs.items()}

    @property
    def battle_planner(self) -> LLMBattlePlanner | None:
        return self._planners.battle_planner

    @property
    def wait_frames(self) -> int:
        return self.current.wait_frames

    @property
    def journal(self) -> Journal:
        return self.current.journal

    @property
    def leads(self) -> list[OpenLead]:
        """Those that were open at the last decision."""
        if self._leads is None and self._seen is not None:
            self._leads = open_leads(self.journal, self._seen, self._briefing)
        return self._leads or []

    @property
    def is_thinking(self) -> bool:
        return self._mailbox.busy

    @property
    def usage(self) -> Usage:
        return self.models.tracker.usage

    @property
    def model_calls(self) -> int:
        return self.usage.calls

    @property
    def request_failed(self) -> bool:
        """Whether a request that is not due yet has failed. `state` cannot save such a request."""
        return self._mailbox.failed or (
            self.battle_planner is not None and self.battle_planner.request_failed
        )

    def step(self, tree: SubgoalExecutor, frame: int) -> None:
        """Takes the tree's outcome, if it has one, and gives it a subgoal if it is idle.

        Call it before every tick of the tree. Raises ModelError or CapReached when a plan cannot come.
        """
        state, self.awaits_client = self.current, False
        if state.waiting_since is not None:
            state.wait_frames += frame - state.waiting_since
            state.waiting_since = None
        if (outcome := tree.take_outcome()) is not None:
            self._finish_subgoal(outcome)
        if tree.ready and not self.stuck:
            self._supply_subgoal(tree, frame)
        elif frame >= state.next_look and self._game.mode() is Mode.FREE:
            state.next_look = frame + AREA_CHECK_EVERY
            state.journal = state.journal.passing(self._game.snapshot().position.area)
        self._record_all(self.models.tracker.drain())

    def interrupt(self, why: str) -> None:
        """Ends the running plan after the subgoal in hand, and withdraws any request for the next."""
        self._plans.interrupt(why)
        self._withdraw()

    def toolbox(self, frame: int) -> Toolbox:
        """The tools, on the situation at this frame."""
        return Toolbox(self._briefing, self._observe(frame))

    def take_tool_call(self, call: ToolCalled) -> None:
        """Logs and counts the call, and keeps its note."""
        self.record(call)
        self.current.tool_calls[call.tool] += 1
        if call.note:
            self.current.journal = self.current.journal.noting(self._game.snapshot().position.area, call.note)

    def write_knowledge(self, folder: Path) -> None:
        """Adds what this run knows to the graph in its folder, and to the memory if there is one."""
        for file in filter(None, (folder / FILE_NAME, self._memory)):
            remember(file, self._briefing, self.current.journal)

    def state(self) -> dict[str, Any]:
        # Released checkpoints fix the keys: "books" is the runner's state, "tactician" the battle planner's.
        held, planners = self._mailbox.held(), self._planners
        return {
            "books": self.current.model_dump(mode="json"),
            "usage": self.usage.model_dump(mode="json"),
            "held": held and [held[0], held[1].model_dump(mode="json", by_alias=True)],
            "slow": self._slow,
            "plans": self._plans.state.model_dump(mode="json"),
            "planner": planners.planner.state(),
            "fallback": planners.fallback.state(),
            "advisor": planners.advisor and planners.advisor.state(),
            "tactician": planners.battle_planner and planners.battle_planner.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.current, self._slow = RunnerState.model_validate(state["books"]), state["slow"]
        self.models.tracker.usage = Usage.model_validate(state.get("usage", {}))
        self._plans.state = PlanState.model_validate(state.get("plans", {}))
        self._planners.planner.restore(state["planner"])
        self._planners.fallback.restore(state["fallback"])
        if self._planners.advisor:
            self._planners.advisor.restore(state["advisor"])
        if self.battle_planner:
            self.battle_planner.restore(state["tactician"])
        held = state["held"] and Reply.model_validate(state["held"][1])
        if held and (held.decision or held.plan or self._planners.falls_back):
            self._mailbox.hold(state["held"][0], held)
        else:
            self._withdraw()  # a reply that was still on its way is asked for again

    def close(self) -> None:
        self._mailbox.close()
        if self.battle_planner:
            self.battle_planner.close()
        self._record_all(self.models.tracker.drain())

    def _finish_subgoal(self, outcome: Outcome) -> None:
        """Tells the planners the outcome, and withdraws a plan made ahead if the prediction failed."""
        state, planners, snapshot = self.current, self._planners, self._game.snapshot()
        self.record(SubgoalEnded(outcome=outcome, layer=charged_layer(outcome)))
        report = told(outcome, self._features.feedback)
        label = describe(outcome.subgoal, self._briefing.atlas, snapshot.party)
        has_advisor = planners.advisor is not None and state.advice_asked < planners.advisor_calls
        if self._never_stuck:
            state.standstill = StuckDetector(progress=state.standstill.progress)
        events = state.ended(outcome, report, label, snapshot, has_advisor, self._features.ladder)
        self._record_all(events)
        for planner in (planners.planner, planners.fallback, planners.advisor):
            if planner is not None and report is not None:
                planner.observe(report)
        self._plans.subgoal_ended(report)
        self.stuck = state.diagnosis
        if state.request is not None:
            found = state_digest(outcome.subgoal, snapshot, state.journal, self._briefing)
            news = state.advice_due or any(isinstance(event, Remarked) for event in events)
            if (report is None or report.succeeded) and found == state.request.expects and not news:
                state.request.expects = None
            else:
                self._withdraw()

    def _supply_subgoal(self, tree: SubgoalExecutor, frame: int) -> None:
        """Give the idle tree a subgoal, or start counting the frames that it waits for one."""
        state, situation = self.current, None
        if self._follow_plan(tree, frame):
            return
        if (typed := state.typed_command) is not None:
            state.typed_command = None
            self._plans.start(Plan(commands=(typed,), reason=OPERATORS_REASON), "operator")
            self._follow_plan(tree, frame)
            return
        if (command := state.command) is not None:
            state.command = None
            order = Decision(command, OPERATORS_REASON, "operator")
            self._assign(tree, order, self._observe(frame), frame)
            return
        # An expectation that is still open here is about a subgoal that a restart dropped.
        if state.request is None or state.request.expects is not None:
            situation = self._observe(frame)
            if not state.advice_due and self._has_nothing_to_ask(situation):
                return
            state.request = PendingRequest(asked_at=frame, ahead=False, advice=state.advice_due)
            state.advice_asked, state.advice_due = state.advice_asked + state.advice_due, False
            self._ask(situation, state.request)
        request, reply = state.request, self._mailbox.collect(frame)
        self._record_all(self.models.tracker.drain())
        if reply is None:
            state.waiting_since = frame
            return
        state.request = None
        if reply.plan is not None:
            self._start_plan(tree, reply.plan, "advisor" if request.advice else "planner", frame)
        elif reply.decision is None and request.advice:
            self._supply_subgoal(tree, frame)  # the planner has its turn after all
        else:
            self._deliver(tree, reply, request, situation or self._observe(frame))

    def _has_nothing_to_ask(self, situation: Situation) -> bool:
        planner = self._planners.planner
        if isinstance(planner, CommandFilePlanner):
            self.finished = planner.ending(situation)
        self.awaits_client = self.client is not None and self.client.plan is None
        return self.awaits_client or self.finished is not None

    def _start_plan(self, tree: SubgoalExecutor, plan: Plan, chosen_by: Chooser, frame: int) -> None:
        """If the plan gives the tree nothing to do, the tree idles for a round before the next request."""
        for call in plan.calls:
            self.take_tool_call(call)
        self._plans.start(plan, chosen_by)
        may_idle = self._never_stuck or isinstance(self._planners.planner, CommandFilePlanner)
        if (
            not (self._follow_plan(tree, frame) or may_idle)
            and self._plans.state.idle_plans >= MAX_IDLE_PLANS
        ):
            self.stuck = f"{MAX_IDLE_PLANS} plans in a row had nothing that could be done."

    def _follow_plan(self, tree: SubgoalExecutor, frame: int) -> bool:
        """Gives the tree the next subgoal of the running plan, if it has one. That takes no call."""
        if self._plans.state.running is None:
            return False
        if self._plans.is_pausing(frame, self.current.journal.chapter):
            return True
        situation = self._observe(frame)
        if (found := self._plans.next_decision(situation, self.current.journal.chapter)) is None:
            if situation.snapshot.mode is Mode.FREE:
                tree.set_orders(self._plans.state.history.orders)  # no menu is left open
            return False
        decision, orders = found
        if self._features.tamper and decision.chosen_by != "operator":
            decision = self._features.tamper(decision, situation, self._briefing)
        self._assign(tree, decision, situation, frame, orders)
        return True

    def _deliver(
        self, tree: SubgoalExecutor, reply: Reply, request: PendingRequest, situation: Situation
    ) -> None:
        """Starts the reply's subgoal, or the fallback's, and asks ahead for the one after it."""
        if reply.decision is None and not self._planners.falls_back:
            self.stuck = "The menu has no option left for the model to choose."
            return
        decision = reply.decision or self._fall_back(situation, reply.error)
        if decision is None:
            self.stuck = "Neither the planner nor the fallback has anything left to try."
            return
        if request.ahead and (why := self._why_stale(decision.subgoal, situation)):
            self._finish_subgoal(Outcome(subgoal=decision.subgoal, cause=Cause.STALE, detail=why))
            self._supply_subgoal(tree, situation.frame)
            return
        if request.advice:
            decision = replace(decision, chosen_by="advisor")
        if self._features.tamper:
            decision = self._features.tamper(decision, situation, self._briefing)
        self._assign(tree, decision, situation, request.asked_at)
        # A predicted situation has no screen to show.
        plans_ahead = getattr(self._planners.planner, "plans_ahead", False) and not self._features.screen
        if plans_ahead and self._features.prefetch and self._mailbox.delays(self._slow):
            self._ask_ahead(decision.subgoal, replace(situation, journal=self.current.journal))

    def _assign(
        self,
        tree: SubgoalExecutor,
        decision: Decision,
        situation: Situation,
        asked_at: int,
        orders: Orders | None = None,
    ) -> None:
        label = describe(decision.subgoal, self._briefing.atlas, situation.snapshot.party)
        self.record(SubgoalChosen(**vars(decision), label=label, asked_at=asked_at))
        area = situation.snapshot.position.area
        unvouched = self._is_unvouched(decision.subgoal, situation.snapshot)
        self._record_all(self.current.chose(decision, label, area, self._features.intentions, unvouched))
        orders = orders or self._plans.state.history.orders
        tree.set_orders(
            orders.model_copy(update={"avoid_trainers": True}) if decision.avoid_trainers else orders
        )
        tree.assign(decision.subgoal)

    def _is_unvouched(self, subgoal: Subgoal, snapshot: Snapshot) -> bool:
        """Whether the subgoal has an `until` that does not show it done, as far as the planner may know.

        The tree judges by the whole story. That verdict would leak the backbone, since the planner sees
        when its intention ends.
        """
        if not subgoal.until:
            return False
        route = self._game.story.route if isinstance(self._planners.planner, WalkthroughPlanner) else ()
        known = (*self._briefing.backbone.deeds, *route)
        return not vouches(known, subgoal, self._briefing.atlas, snapshot.facts)

    def _why_stale(self, subgoal: Subgoal, situation: Situation) -> str | None:
        """Why a plan that was made ahead no longer makes sense. The tree reports an invalid one."""
        if self._is_unvouched(subgoal, situation.snapshot):
            subgoal = subgoal.model_copy(update={"until": ()})  # that it holds does not make this needless
        atlas, rulebook = self._briefing.atlas, self._briefing.rulebook
        unmet = check_preconditions(subgoal, situation.snapshot, atlas, rulebook, situation.reach)
        return unmet.detail if unmet and unmet.cause is Cause.STALE else None

    def _observe(self, frame: int) -> Situation:
        self._seen, self._leads = self._game.snapshot(), None
        self.current.journal = self.current.journal.seeing(self._seen)
        return self._situation(frame, self._seen, self.current.journal)

    def _situation(self, frame: int, snapshot: Snapshot, journal: Journal) -> Situation:
        features, reach = self._features, self._surveyor.survey(snapshot)
        screen = features.screen() if features.screen else None
        journal, plans = features.visible_journal(journal, snapshot), self._plans.state.history
        if not features.journal:
            plans = plans.model_copy(update={"summaries": ()})
        return Situation(frame, snapshot, reach, journal, self.current.ladder, screen, plans)

    def _ask(self, situation: Situation, request: PendingRequest) -> None:
        planner = (request.advice and self._planners.advisor) or self._planners.planner
        try:
            answer = planner.decide(situation)
        except NoDecision as error:
            self._mailbox.post(situation.frame, Reply(decision=None, error=str(error)))
            return
        if inspect.isawaitable(answer):
            self._slow = self._slow or not request.advice
            self._mailbox.post(situation.frame, _awaited(answer))
        else:
            self._mailbox.post(situation.frame, Reply.of(answer))

    def _ask_ahead(self, subgoal: Subgoal, situation: Situation) -> None:
        """Asks for the next plan now, about the situation that is predicted after this subgoal."""
        if (predicted := predict_state(subgoal, situation, self._briefing)) is not None:
            success = told(Outcome(subgoal=subgoal, cause=Cause.DONE), self._features.feedback)
            journal = situation.journal.after(subgoal, success, predicted)
            expects = state_digest(subgoal, predicted, journal, self._briefing)
            self.current.request = PendingRequest(asked_at=situation.frame, ahead=True, expects=expects)
            self._ask(self._situation(situation.frame, predicted, journal), self.current.request)

    def _withdraw(self) -> None:
        self._mailbox.cancel()
        self.current.request = None

    def _fall_back(self, situation: Situation, error: str) -> Decision | None:
        decision = self._planners.fallback.decide(situation)
        if not isinstance(decision, Decision):
            return None
        reason = f"{decision.reason} (The planner did not decide: {error}.)"
        return replace(decision, reason=reason, chosen_by="fallback", note="")

    def _record_all(self, events: Iterable[Event]) -> None:
        for event in events:
            self.record(event)


async def _awaited(answer: Awaitable[Decision | Plan | None]) -> Reply:
    try:
        return Reply.of(await answer)
    except NoDecision as error:
        return Reply(decision=None, error=str(error))
