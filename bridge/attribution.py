"""Failure attribution: which layer is at fault for each failed subgoal.

`charged_layer` goes by the cause that the tree named at that moment. `charge_failures` reads a run's whole
log, and so can correct that verdict and find subgoals that worked and were wasted.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from .events import SubgoalChosen
from .facts import holds
from .outcomes import Cause, Layer, Outcome
from .subgoals import Buy, CustomSubgoal, GoTo, Heal, PickUp, Subgoal, TalkTo, Train, is_upkeep

CHARGED_TO = {
    Cause.NO_ROUTE: Layer.PLANNER,
    Cause.TURNED_BACK: Layer.PLANNER,
    Cause.NO_EFFECT: Layer.PLANNER,
    Cause.INVALID: Layer.PLANNER,
    Cause.STALE: Layer.HAND_OFF,
    Cause.BLOCKED: Layer.EXECUTOR,
    Cause.LOST_BATTLE: Layer.EXECUTOR,
    Cause.WORN_OUT: Layer.EXECUTOR,
    Cause.STALLED: Layer.EXECUTOR,
    Cause.OUT_OF_BUDGET: Layer.EXECUTOR,
}

# Causes that only the whole log shows.
MISDELIVERED, FRUITLESS, ONLY_WORDS = "misdelivered", "fruitless", "only words"
NO_RESPONSE, WORKED_ON_RETRY, DETOUR = "no response", "worked on retry", "detour"
HOPELESS_BATTLE = "hopeless battle"
# The plan may have been right: the game never got to judge it.
_EXECUTION_FAILURES = (Cause.BLOCKED, Cause.STALLED, Cause.OUT_OF_BUDGET, NO_RESPONSE, MISDELIVERED)
_REFUSALS = (Cause.NO_EFFECT, Cause.NO_ROUTE, Cause.TURNED_BACK)

_Charge: TypeAlias = tuple[Layer, str, str]  # with the cause, and details


@dataclass
class ChargedFailure:
    """A failed or wasted subgoal, with the layer that it is charged to."""

    frame: int  # on which the subgoal ended
    frames: int  # that it took
    layer: Layer
    cause: str
    subgoal: str  # in plain words
    detail: str
    line: int  # of its outcome in the log, from 0
    recovered: bool = False  # the same subgoal worked later


def charged_layer(outcome: Outcome) -> Layer | None:
    """The layer at fault, going by this outcome alone. None for a success."""
    return Layer.PLANNER if outcome.hopeless else CHARGED_TO.get(outcome.cause)


def charge_failures(events: Iterable[dict[str, Any]]) -> list[ChargedFailure]:
    """The failures of a run, in order, from the events in its log."""
    attributor, before = _Attributor(), {}
    for line, event in enumerate(events):
        if event["event"] == "subgoal":
            attributor.chosen, attributor.answer_ignored = SubgoalChosen.model_validate(event), False
        elif event["event"] == "answer":
            attributor.answer_ignored |= before.get("question") == event["question"]
        elif event["event"] == "battle":
            attributor.battles += 1
        elif event["event"] == "outcome":
            attributor.add_outcome(Outcome.model_validate(event["outcome"]), event["frame"], line)
        if event["event"] in ("answer", "dialogue", "subgoal"):
            before = event
    return attributor.failures


def _was_refused(outcome: Outcome) -> bool:
    """Whether there is any sign that the action reached the game, and that the game would not have it."""
    subgoal, heard = outcome.subgoal, outcome.conversations
    last_words = f"{heard[-1].speaker}: {heard[-1].text}" if heard else ""
    if outcome.detail != last_words or isinstance(subgoal, GoTo):
        return True  # the tree saw a reason, such as a price, or it did arrive
    if isinstance(subgoal, TalkTo | PickUp):
        return any(said.thing == subgoal.thing for said in heard)
    # The tree goes only to those who heal or stock the item, and their greeting is no refusal.
    return bool(heard) and not isinstance(subgoal, Heal | Buy)


@dataclass(frozen=True)
class _OpenFailure:
    """A failure whose subgoal has not worked since, with the counts at that time."""

    failure: ChargedFailure
    subgoal: Subgoal
    context: tuple[int, int]
    deeds: int
    blackouts: int


class _Attributor:
    """Reads a run's outcomes in order, and collects the failures."""

    def __init__(self) -> None:
        self.chosen: SubgoalChosen | None = None
        self.answer_ignored = False  # during that subgoal, a question came straight back after its answer
        self.battles = 0
        self.failures: list[ChargedFailure] = []
        self._facts, self._reached, self._words = set[str](), set[str](), set[str]()
        self._deeds = 0  # subgoals that worked, and had facts as their test
        self._blackouts = 0
        self._unvouched: set[Subgoal] = set()
        self._open: list[_OpenFailure] = []

    def _as_judged(self, subgoal: Subgoal) -> Subgoal:
        """The subgoal without its `until`, if that only added to the usual test."""
        return subgoal.model_copy(update={"until": ()}) if subgoal in self._unvouched else subgoal

    def _context(self, subgoal: Subgoal) -> tuple[int, int]:
        """A value that changes with anything that the subgoal may depend on. Upkeep depends on battles."""
        return len(self._facts), self.battles if is_upkeep(self._as_judged(subgoal)) else 0

    def add_outcome(self, outcome: Outcome, frame: int, line: int) -> None:
        chosen, self.chosen, subgoal = self.chosen, None, outcome.subgoal
        meant = chosen.subgoal if chosen else subgoal
        if outcome.unvouched:
            self._unvouched.add(subgoal)
        if meant != subgoal:
            finding = Layer.HAND_OFF, MISDELIVERED, f"The tree worked on something else: {subgoal.key}."
        else:
            finding = self._charge_success(outcome) if outcome.succeeded else self._charge_failure(outcome)
        if finding is None:
            self._mark_recovered(subgoal)
            self._deeds += bool(self._as_judged(subgoal).until)
        self._facts.update(outcome.gained)
        self._words.update(said.text for said in outcome.conversations)
        if outcome.succeeded and isinstance(subgoal, GoTo | CustomSubgoal):
            self._reached.add(subgoal.key)
        self._reached.update(GoTo(area=said.area).key for said in outcome.conversations)
        if finding is not None:
            layer, cause, detail = finding
            failure = ChargedFailure(
                frame, outcome.frames, layer, cause, chosen.label if chosen else meant.key, detail, line
            )
            self.failures.append(failure)
            if cause not in (FRUITLESS, ONLY_WORDS, DETOUR):
                context = self._context(meant)
                self._open.append(_OpenFailure(failure, meant, context, self._deeds, self._blackouts))
        self._blackouts += outcome.cause is Cause.LOST_BATTLE

    def _charge_failure(self, outcome: Outcome) -> _Charge:
        if outcome.cause is Cause.NO_EFFECT and self.answer_ignored:
            return Layer.EXECUTOR, NO_RESPONSE, "The game did not take the tree's answer to a question."
        if outcome.cause is Cause.NO_EFFECT and not _was_refused(outcome):
            return Layer.EXECUTOR, NO_RESPONSE, "The tree tried, and the game neither did it nor refused."
        if outcome.hopeless and (earlier := next(filter(self._left_weak, reversed(self._open)), None)):
            failed = earlier.failure
            return (
                failed.layer,
                HOPELESS_BATTLE,
                f"{outcome.detail} Before: “{failed.subgoal}” ({failed.cause}).",
            )
        layer = charged_layer(outcome)
        assert layer is not None
        return layer, HOPELESS_BATTLE if outcome.hopeless else outcome.cause.value, outcome.detail

    def _left_weak(self, pending: _OpenFailure) -> bool:
        """Whether the party is weak because this healing or training failed in another layer."""
        unhealed = isinstance(pending.subgoal, Heal) and pending.blackouts == self._blackouts
        return (unhealed or isinstance(pending.subgoal, Train)) and self._is_outstanding(pending)

    def _charge_success(self, outcome: Outcome) -> _Charge | None:
        """The charge for a subgoal that worked and brought no progress. None if it brought some."""
        subgoal = self._as_judged(outcome.subgoal)
        # What a user's own kind achieves may show in no fact, so only its repeats can be fruitless.
        first_time = isinstance(subgoal, GoTo | CustomSubgoal) and subgoal.key not in self._reached
        if not outcome.frames:
            cause, detail = FRUITLESS, "It already held."
        elif subgoal.until or is_upkeep(subgoal) or first_time or set(outcome.gained) - self._facts:
            return None
        elif all(said.text in self._words for said in outcome.conversations):
            cause, detail = FRUITLESS, "It worked, and brought nothing new."
        else:
            cause, detail = ONLY_WORDS, "It worked, and brought new words but no new fact."
        if earlier := next(filter(self._is_outstanding, reversed(self._open)), None):
            failed = earlier.failure
            return failed.layer, DETOUR, f"It brought no new fact, after “{failed.subgoal}” ({failed.cause})."
        return Layer.PLANNER, cause, detail

    def _is_outstanding(self, pending: _OpenFailure) -> bool:
        """Whether the planner may still be working round this failure of another layer."""
        if pending.failure.cause not in _EXECUTION_FAILURES:
            return False
        until = self._as_judged(pending.subgoal).until
        return not holds(until, frozenset(self._facts)) if until else pending.deeds == self._deeds

    def _mark_recovered(self, subgoal: Subgoal) -> None:
        """Closes this subgoal's failures. One that worked with nothing changed was the executor's."""
        name, context = subgoal.key, self._context(subgoal)
        for pending in (one for one in self._open if one.subgoal.key == name):
            failure = pending.failure
            failure.recovered = True
            if failure.cause in _REFUSALS and pending.context == context and pending.subgoal == subgoal:
                failure.detail = f"At first: {failure.cause}. {failure.detail}".strip()
                failure.layer, failure.cause = Layer.EXECUTOR, WORKED_ON_RETRY
        self._open = [one for one in self._open if not one.failure.recovered]
