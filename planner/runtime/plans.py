"""Working through a plan: each command becomes subgoals, until one fails or there is news."""

from pydantic import BaseModel

from ...bridge.events import Chooser, CommandEnded, PlanChosen, Recorder
from ...bridge.orders import Orders
from ...bridge.outcomes import Cause, Outcome
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import Lead, Subgoal
from ..base import Briefing, Decision, Situation
from ..commands.changes import changes, growth, news
from ..commands.grammar import Command, CommandError, parse
from ..commands.resolver import read_command, resolve
from ..commands.standing_orders import changed_orders
from ..commands.steps import Needless, Step
from ..commands.targets import Targets
from ..commands.ways import why_no_way
from ..memory.plans import KEPT_SUMMARIES, CommandReport, CommandStatus, Plan, PlanHistory, PlanReport

MOST_STEPS = 60  # subgoals of one command
MOST_DETOURS, LONGEST_DETOUR = 6, 250  # after being turned back: other ways to try, and their extra steps
MOST_UNREAD = 5
_PARTY_AT_STAKE = (Cause.LOST_BATTLE, Cause.WORN_OUT, Cause.STALE)


class CommandProgress(BaseModel):
    """A command that is under way."""

    report: CommandReport
    start: Snapshot
    areas_seen: frozenset[str]
    done: list[Subgoal] = []
    step: Step | None = None  # the one that the tree has
    distance: int = 0  # to it, as it first began
    detours: int = 0
    outcome: Outcome | None = None  # of that step, as the planner is told it
    has_ended: bool = False  # that step


class PlanState(BaseModel):
    """All that a checkpoint keeps of plans."""

    history: PlanHistory = PlanHistory()
    running: PlanReport | None = None
    command: CommandProgress | None = None
    idle_plans: int = 0  # in a row, that gave the tree nothing to do


class PlanRunner:
    """Turns the running plan into one decision at a time, and writes its report."""

    def __init__(self, briefing: Briefing, record: Recorder) -> None:
        self._briefing, self._record = briefing, record
        self.state = PlanState()
        self.operators_refusal: str | None = None  # why the operator's last command came to nothing

    def start(self, plan: Plan, chosen_by: Chooser) -> None:
        state, plan = self.state, plan.model_copy(update={"calls": ()})
        self._record(PlanChosen(commands=plan.commands, reason=plan.reason, chosen_by=chosen_by))
        if chosen_by == "planner":
            read = (report.summary for report in state.history.unread)
            summaries = (*state.history.summaries, *read)[-KEPT_SUMMARIES:]
            self._remember(count=state.history.count + 1, unread=(), summaries=summaries)
        state.running = PlanReport(plan=plan, chosen_by=chosen_by)
        state.idle_plans += chosen_by == "planner"

    def interrupt(self, why: str) -> None:
        """The plan stops once the subgoal in hand has ended."""
        if self.state.running:
            self.state.running = self.state.running.model_copy(update={"news": why})

    def subgoal_ended(self, told: Outcome | None) -> None:
        if (command := self.state.command) and command.step:
            command.outcome, command.has_ended = told, True

    def next_decision(self, situation: Situation) -> tuple[Decision, Orders] | None:
        """The next subgoal and the orders for it, or None once the plan has ended."""
        state = self.state
        while (running := state.running) is not None:
            targets = Targets(self._briefing, situation.with_plans(state.history))
            if state.command is None:
                if running.news or len(running.commands) == len(running.plan.commands):
                    self._end_plan()
                    break
                report = CommandReport(command=running.plan.commands[len(running.commands)])
                seen = situation.journal.areas_seen
                state.command = CommandProgress(report=report, start=targets.now, areas_seen=seen)
            if step := self._advance(state.command, targets):
                state.idle_plans = 0
                decision = Decision(step.subgoal, running.plan.reason, running.chosen_by)
                command = _parsed(state.command.report.command)
                is_first = not (state.command.done or state.command.detours)
                insist = bool(command and command.insists and is_first)
                for_step = {"leave_open": self._leave_open(step), "insist": insist}
                return decision, state.history.orders.model_copy(update=for_step)
        return None

    def _advance(self, progress: CommandProgress, targets: Targets) -> Step | None:
        """The command's next step. Without one, the command has ended."""
        if (step := progress.step) and progress.has_ended:
            outcome, progress.has_ended = progress.outcome, False
            self._take_in(progress, step.subgoal, outcome)
            has_failed = outcome is not None and not outcome.succeeded
            if has_failed and outcome and self._has_detour(progress, outcome, targets):
                progress.detours += 1
                return step
            progress.done.append(step.subgoal)
            if has_failed and outcome and (not step.is_optional or outcome.cause in _PARTY_AT_STAKE):
                return self._end_command("failed", _failure(outcome, targets), targets)
            assert self.state.running is not None
            if step.is_last or self.state.running.news or len(progress.done) >= MOST_STEPS:
                ending = "" if step.is_last else "It was broken off."
                return self._end_command("done" if outcome else "ended", ending, targets)
        try:
            found = self._resolve(progress, targets)
        except CommandError as error:
            return self._end_command("refused", str(error), targets)
        if isinstance(found, Needless):
            return self._end_command(
                "not needed" if found.why and not progress.done else "done", found.why, targets
            )
        progress.step, progress.detours = found, 0
        progress.distance = targets.reach.to_subgoal(found.subgoal) or 0
        return found

    def _resolve(self, progress: CommandProgress, targets: Targets) -> Step | Needless:
        command = read_command(progress.report.command, targets)
        if not isinstance(command, Command):
            return command
        if command.verb == "orders":
            self._remember(orders=changed_orders(self.state.history.orders, command.what, targets))
        step = resolve(command, targets, progress.done)
        if (
            isinstance(step, Step)
            and not step.is_last
            and command.verb != "use"
            and step.subgoal in progress.done
        ):
            raise CommandError(
                "The command got no further."
            )  # with no feedback, a failed walk would be repeated
        return step

    def _take_in(self, progress: CommandProgress, subgoal: Subgoal, outcome: Outcome | None) -> None:
        if outcome is not None:
            report, thing = progress.report, getattr(subgoal, "thing", None)
            new = tuple(said for said in dict.fromkeys(outcome.conversations) if said not in report.heard)
            update = {
                "heard": (*report.heard, *new),
                "addressed": (*report.addressed, *filter(None, [thing])),
                "teams_beaten": (*report.teams_beaten, *outcome.teams_beaten),
                "defeat": outcome.defeat,
            }
            progress.report = report.model_copy(update=update)

    def _has_detour(self, progress: CommandProgress, outcome: Outcome, targets: Targets) -> bool:
        """Whether to go round a place that turned the player back. Not if the scene there moved the story."""
        journal = targets.situation.journal
        moved_story = any(
            fact in journal.facts_seen and not fact.startswith("has:") for fact in outcome.gained
        )
        if outcome.cause is not Cause.TURNED_BACK or moved_story or progress.detours >= MOST_DETOURS:
            return False
        steps = targets.reach.to_subgoal(outcome.subgoal)
        return steps is not None and steps <= progress.distance + LONGEST_DETOUR

    def _end_command(self, status: CommandStatus, detail: str, targets: Targets) -> None:
        state = self.state
        progress, running = state.command, state.running
        assert progress is not None and running is not None
        is_reordered = any(isinstance(one, Lead) for one in progress.done)
        grown = list(growth(progress.start, targets.now, is_reordered))
        self._remember(evolved=state.history.evolved | {new: old for old, new, _ in grown if old != new})
        new_areas = targets.situation.journal.areas_seen - progress.areas_seen
        changed = tuple(changes(progress.start, targets.now, grown, new_areas, targets.atlas))
        report = progress.report.model_copy(update={"status": status, "detail": detail, "changes": changed})
        self._record(CommandEnded(command=report.command, status=status, detail=detail))
        running = running.model_copy(update={"commands": (*running.commands, report)})
        state.running, state.command = running, None
        if running.chosen_by == "operator":
            self.operators_refusal = None if status in ("done", "ended") else f"{report.command}: {detail}"
        if status in ("failed", "refused"):
            self._end_plan()
        elif not running.news and (left := running.plan.commands[len(running.commands) :]):
            orders, verb = state.history.orders, _verb(left[0])
            self.interrupt(news(progress.start, targets.now, running.plan, verb, orders, targets.rulebook))

    def _end_plan(self) -> None:
        state = self.state
        assert state.running is not None
        self._remember(unread=(*state.history.unread, state.running)[-MOST_UNREAD:])
        state.running = None

    def _leave_open(self, step: Step) -> str:
        """A menu stays open for a `choose` or `press` that comes next, or for the planner after the last."""
        assert self.state.running is not None
        running = self.state.running
        left = running.plan.commands[len(running.commands) + 1 :]
        if not step.is_last:
            return "nothing"
        if left:
            return "questions" if _verb(left[0]) in ("choose", "press") else "nothing"
        return "menus" if running.chosen_by == "planner" else "nothing"

    def _remember(self, **fields: object) -> None:
        self.state.history = self.state.history.model_copy(update=fields)


def _parsed(line: str) -> Command | None:
    """None for the label of a user's option."""
    try:
        return parse(line)
    except CommandError:
        return None


def _verb(line: str) -> str | None:
    return (command := _parsed(line)) and command.verb


def _failure(outcome: Outcome, targets: Targets) -> str:
    words, subgoal = f"{outcome.cause.capitalize()}. {outcome.detail}".strip(), outcome.subgoal
    if outcome.cause is Cause.WORN_OUT:
        return f"{words} Heal, or give the command again to go on regardless."
    is_shut = outcome.cause in (Cause.NO_ROUTE, Cause.TURNED_BACK, Cause.BLOCKED)
    if is_shut and targets.reach.to_subgoal(subgoal) is None and targets.reach.obstacles(subgoal):
        why = why_no_way(subgoal, targets)
        if outcome.cause is Cause.TURNED_BACK and outcome.conversations:
            words = "Turned back."  # the report has the words
        return why if outcome.cause is Cause.NO_ROUTE else f"{words} {why}"
    return words
