"""Working through a plan: each command becomes subgoals, until one fails or there is news."""

from collections import Counter

from pydantic import BaseModel

from ...bridge.events import Chooser, CommandEnded, PlanChosen, Recorder
from ...bridge.facts import gone
from ...bridge.orders import Orders
from ...bridge.outcomes import Cause, Outcome
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import Catch, Discard, Heal, Lead, PickUp, Store, Subgoal, TalkTo, Train, Use
from ..base import Briefing, Decision, Situation
from ..commands.changes import changes, growth, news
from ..commands.grammar import Command, CommandError, parse
from ..commands.resolver import read_command, resolve
from ..commands.standing_orders import changed_orders
from ..commands.steps import Needless, Step
from ..commands.targets import Targets
from ..commands.ways import why_no_way
from ..memory.plans import KEPT_SUMMARIES, CommandReport, CommandStatus, Plan, PlanHistory, PlanReport
from ..wording import describe

MOST_STEPS = 60  # subgoals of one command
MOST_DETOURS, LONGEST_DETOUR = 6, 250  # after being turned back: other ways to try, and their extra steps
MOST_RESTS = 10  # visits to a healer within one `train` or `catch`
MOST_UNREAD = 5  # reports
MOST_NAMED = 3  # failures within one command
SCENE_PAUSE = 20  # frames
_PARTY_AT_STAKE = (Cause.LOST_BATTLE, Cause.WORN_OUT, Cause.STALE)


class CommandProgress(BaseModel):
    """A command that is under way."""

    report: CommandReport
    start: Snapshot
    areas_seen: frozenset[str]
    done: list[Subgoal] = []
    missed: list[str] = []  # why each of them failed that the command could do without
    step: Step | None = None  # the one that the tree has
    distance: int = 0  # to it, as it first began
    detours: int = 0
    rests: int = 0
    chapter: int = 0  # of the journal, as that step began
    saw_a_scene: bool = False  # the story moved during that step
    insists: bool = False  # the step tries the ways on which the player was turned back
    pause_until: int = 0  # a frame
    outcome: Outcome | None = None  # of that step, as the planner is told it
    has_ended: bool = False  # that step


class PlanState(BaseModel):
    """All that a checkpoint keeps of plans."""

    history: PlanHistory = PlanHistory()
    running: PlanReport | None = None
    command: CommandProgress | None = None
    statuses: Counter[CommandStatus] = Counter()  # of all commands that have ended
    idle_plans: int = 0  # in a row, that gave the tree nothing to do


class PlanRunner:
    """Turns the running plan into one decision at a time, and writes its report."""

    def __init__(self, briefing: Briefing, record: Recorder) -> None:
        self._briefing, self._record = briefing, record
        self.state = PlanState()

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

    def is_pausing(self, frame: int, chapter: int) -> bool:
        """Whether to let the tree idle. Once the story moves, a scene may go on after a moment's break."""
        if (command := self.state.command) is None:
            return False
        if chapter > command.chapter:
            command.chapter, command.pause_until, command.saw_a_scene = chapter, frame + SCENE_PAUSE, True
        return frame < command.pause_until

    def next_decision(self, situation: Situation, chapter: int) -> tuple[Decision, Orders] | None:
        """The next subgoal and the orders for it, or None once the plan has ended.

        `chapter` is the run's own journal's, which the situation lacks under `--no-journal`.
        """
        state = self.state
        while (running := state.running) is not None:
            if state.command is not None:
                self._note_evolutions(state.command, situation.snapshot)
            targets = Targets(self._briefing, situation.with_plans(state.history))
            if state.command is None:
                if running.news or len(running.commands) == len(running.plan.commands):
                    self._end_plan()
                    break
                report = CommandReport(command=running.plan.commands[len(running.commands)])
                seen = situation.journal.areas_seen
                state.command = CommandProgress(report=report, start=targets.now, areas_seen=seen)
            if step := self._advance(state.command, targets):
                progress, command = state.command, _parsed(state.command.report.command)
                is_first = not (progress.done or progress.detours)
                insist = progress.insists or bool(command and command.insists and is_first)
                progress.chapter, progress.saw_a_scene, progress.insists = chapter, False, False
                state.idle_plans = 0
                # A command is one decision. Code adds its rests, retries and later steps.
                is_added = running.chosen_by == "planner" and not (is_first and not progress.rests)
                decision = Decision(
                    step.subgoal, running.plan.reason, "forced" if is_added else running.chosen_by
                )
                for_step = {"leave_open": self._leave_open(step), "insist": insist, "cure_poison": True}
                return decision, state.history.orders.model_copy(update=for_step)
        return None

    def _advance(self, progress: CommandProgress, targets: Targets) -> Step | None:
        """The command's next step. Without one, the command has ended."""
        if (step := progress.step) and progress.has_ended:
            outcome, progress.has_ended = progress.outcome, False
            self._take_in(progress, step.subgoal, outcome)
            has_failed = outcome is not None and not (outcome.succeeded or _has_left(outcome))
            if has_failed and outcome and self._has_detour(progress, outcome, targets):
                progress.detours += 1
                return step
            if outcome and self._calls_for_rest(progress, outcome, targets):
                progress.step, progress.rests = Step(Heal(), is_last=False), progress.rests + 1
                return progress.step
            progress.done.append(step.subgoal)
            if has_failed and outcome and (not step.is_optional or outcome.cause in _PARTY_AT_STAKE):
                return self._end_command("failed", _failure(outcome, targets), targets)
            if has_failed and outcome:
                label = describe(step.subgoal, targets.atlas, targets.now.party)
                progress.missed.append(f"{label}: {_failure(outcome, targets)}")
            before, after = (one.bag.get(step.gift or "", 0) for one in (progress.start, targets.now))
            if outcome and 0 < before <= after:
                return self._end_command("failed", f"{step.gift} was not taken.", targets)
            if step.is_last:
                return self._end_command("done" if outcome else "ended", "", targets)
            assert self.state.running is not None
            if self.state.running.news or len(progress.done) >= MOST_STEPS:
                return self._end_command("failed", "It was broken off before its end.", targets)
        try:
            found = self._resolve(progress, targets)
        except CommandError as error:
            return self._end_command("refused", str(error), targets)
        if isinstance(found, Needless) and progress.missed:
            tried = sum(isinstance(one, TalkTo | PickUp) for one in progress.done)
            named = " ".join(progress.missed[:MOST_NAMED])
            words = f"{len(progress.missed)} of {tried} failed. {named} {found.why}"
            return self._end_command(
                "failed" if len(progress.missed) == tried else "done", words.strip(), targets
            )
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
            report = progress.report
            thing = subgoal.thing if isinstance(subgoal, TalkTo | PickUp | Use) else None
            new = tuple(said for said in dict.fromkeys(outcome.conversations) if said not in report.heard)
            update = {
                "heard": (*report.heard, *new),
                "addressed": (*report.addressed, *filter(None, [thing])),
                "teams_beaten": (*report.teams_beaten, *outcome.teams_beaten),
                "defeat": outcome.defeat,
            }
            progress.report = report.model_copy(update=update)

    def _calls_for_rest(self, progress: CommandProgress, outcome: Outcome, targets: Targets) -> bool:
        """Whether to visit a healer, and then go on with the hunt."""
        is_tired = outcome.cause is Cause.WORN_OUT and isinstance(outcome.subgoal, Train | Catch)
        return is_tired and progress.rests < MOST_RESTS and targets.reach.to_subgoal(Heal()) is not None

    def _has_detour(self, progress: CommandProgress, outcome: Outcome, targets: Targets) -> bool:
        """Whether to try again after being turned back: another way, or the same if it was only a scene."""
        if outcome.cause is not Cause.TURNED_BACK or progress.detours >= MOST_DETOURS:
            return False
        progress.insists = progress.saw_a_scene
        steps = targets.reach.to_subgoal(outcome.subgoal)
        return progress.insists or (steps is not None and steps <= progress.distance + LONGEST_DETOUR)

    def _note_evolutions(self, progress: CommandProgress, now: Snapshot) -> None:
        """So that the rest of the command finds a creature by the name that it was given."""
        evolved = {new: old for old, new, _ in _growth(progress, now) if old != new}
        self._remember(evolved=self.state.history.evolved | evolved)

    def _end_command(self, status: CommandStatus, detail: str, targets: Targets) -> None:
        state = self.state
        progress, running = state.command, state.running
        assert progress is not None and running is not None
        grown = _growth(progress, targets.now)
        new_areas = targets.situation.journal.areas_seen - progress.areas_seen
        changed = tuple(changes(progress.start, targets.now, grown, new_areas, targets.atlas))
        changed += (f"Visits to a healer: {progress.rests}",) * bool(progress.rests)
        report = progress.report.model_copy(update={"status": status, "detail": detail, "changes": changed})
        self._record(CommandEnded(command=report.command, status=status, detail=detail))
        state.statuses[status] += 1
        running = running.model_copy(update={"commands": (*running.commands, report)})
        state.running, state.command = running, None
        if status in ("failed", "refused"):
            self._end_plan()
        elif not running.news and (left := running.plan.commands[len(running.commands) :]):
            orders, verb = state.history.orders, _verb(left[0])
            self.interrupt(news(progress.start, targets.now, running.plan, verb, orders, targets.rulebook))

    def _end_plan(self) -> None:
        state = self.state
        assert state.running is not None
        first, *others = (*state.history.unread, state.running)  # the planner's own comes first
        self._remember(unread=(first, *others[1 - MOST_UNREAD :]))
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


def _growth(progress: CommandProgress, now: Snapshot) -> list[tuple[str, str, str]]:
    steps = (*progress.done, progress.step and progress.step.subgoal)
    return list(growth(progress.start, now, is_reordered=any(isinstance(one, Lead) for one in steps)))


def _parsed(line: str) -> Command | None:
    """None for the label of a user's option."""
    try:
        return parse(line)
    except CommandError:
        return None


def _verb(line: str) -> str | None:
    return (command := _parsed(line)) and command.verb


def _has_left(outcome: Outcome) -> bool:
    """Whether the one to talk to went away, after a scene or a battle that the approach began."""
    subgoal = outcome.subgoal
    is_missed = outcome.cause in (Cause.NO_EFFECT, Cause.NO_ROUTE)
    return is_missed and isinstance(subgoal, TalkTo) and gone(subgoal.thing) in outcome.gained


def _failure(outcome: Outcome, targets: Targets) -> str:
    words, subgoal = f"{outcome.cause.capitalize()}. {outcome.detail}".strip(), outcome.subgoal
    if outcome.cause is Cause.WORN_OUT and not isinstance(subgoal, Train | Catch):
        return f"{words} Heal, or give the command again to go on."
    if outcome.cause is Cause.NO_EFFECT and isinstance(subgoal, Store):
        return f"{words} The storage is full, or this game stores no items."
    if outcome.cause is Cause.NO_EFFECT and isinstance(subgoal, Discard) and subgoal.keep:
        return f"{words} This game may only toss all of an item."
    is_shut = outcome.cause in (Cause.NO_ROUTE, Cause.TURNED_BACK, Cause.BLOCKED)
    if is_shut and targets.reach.to_subgoal(subgoal) is None and targets.reach.obstacles(subgoal):
        why = why_no_way(subgoal, targets)
        if outcome.cause is Cause.TURNED_BACK and outcome.conversations:
            words = "Turned back."  # the report has the words
        return why if outcome.cause is Cause.NO_ROUTE else f"{words} {why}"
    return words
