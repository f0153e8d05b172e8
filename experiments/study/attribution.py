"""Which layer answers for each failed subgoal, judged from the events that every run logs.

The tree names a cause from what it sees at that moment. With the whole log, some are judged again.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...bridge.events import SubgoalChosen
from ...bridge.facts import holds
from ...bridge.outcomes import Cause, Layer, Outcome
from ...bridge.subgoals import Buy, GoTo, Heal, PickUp, Subgoal, TalkTo, Train, is_upkeep

MISDELIVERED, FRUITLESS, ONLY_WORDS = "misdelivered", "fruitless", "only words"
NO_RESPONSE, WORKED_ON_RETRY, DETOUR = "no response", "worked on retry", "detour"
HOPELESS_BATTLE = "hopeless battle"
# The plan may have been right: the game never got to judge it.
_FUMBLES = (Cause.BLOCKED, Cause.STALLED, Cause.OUT_OF_BUDGET, NO_RESPONSE, MISDELIVERED)
_REFUSALS = (Cause.NO_EFFECT, Cause.NO_ROUTE, Cause.TURNED_BACK)

Finding: TypeAlias = tuple[Layer, str, str]  # with the cause, and details


@dataclass
class Failure:
    frame: int  # on which the subgoal ended
    frames: int  # that it took
    layer: Layer
    cause: str
    subgoal: str  # in plain words
    detail: str
    recovered: bool = False  # the same subgoal worked later


def charge_failures(events: Iterable[dict[str, Any]]) -> list[Failure]:
    judge, before = _Judge(), {}
    for event in events:
        if event["event"] == "subgoal":
            judge.chosen, judge.unheeded = SubgoalChosen.model_validate(event), False
        elif event["event"] == "answer":
            judge.unheeded |= before.get("question") == event["question"]
        elif event["event"] == "battle":
            judge.battles += 1
        elif event["event"] == "outcome":
            judge.hear(Outcome.model_validate(event["outcome"]), event["frame"])
        if event["event"] in ("answer", "dialogue", "subgoal"):
            before = event
    return judge.failures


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
class _Unmended:
    failure: Failure
    subgoal: Subgoal
    standing: tuple[int, int]
    deeds: int
    blackouts: int


class _Judge:
    def __init__(self) -> None:
        self.chosen: SubgoalChosen | None = None
        self.unheeded = False  # during that subgoal, a question came straight back after its answer
        self.battles = 0
        self.failures: list[Failure] = []
        self._facts, self._places, self._words = set[str](), set[str](), set[str]()
        self._deeds = 0  # subgoals that worked, and had facts as their test
        self._blackouts = 0
        self._unvouched: set[Subgoal] = set()
        self._unmended: list[_Unmended] = []

    def _as_judged(self, subgoal: Subgoal) -> Subgoal:
        """An `until` that only added to the usual test makes no deed of a subgoal."""
        return subgoal.model_copy(update={"until": ()}) if subgoal in self._unvouched else subgoal

    def _standing(self, subgoal: Subgoal) -> tuple[int, int]:
        """It differs once anything that the subgoal may depend on has changed. Upkeep depends on battles."""
        return len(self._facts), 0 if not is_upkeep(self._as_judged(subgoal)) else self.battles

    def hear(self, outcome: Outcome, frame: int) -> None:
        chosen, self.chosen, subgoal = self.chosen, None, outcome.subgoal
        meant = chosen.subgoal if chosen else subgoal
        if outcome.unvouched:
            self._unvouched.add(subgoal)
        if meant != subgoal:
            finding = Layer.HAND_OFF, MISDELIVERED, f"The tree worked on something else: {subgoal.key}."
        else:
            finding = self._waste(outcome) if outcome.succeeded else self._fault(outcome)
        if finding is None:
            self._mend(subgoal)
            self._deeds += bool(self._as_judged(subgoal).until)
        self._facts.update(outcome.gained)
        self._words.update(said.text for said in outcome.conversations)
        if outcome.succeeded and isinstance(subgoal, GoTo):
            self._places.add(subgoal.key)
        self._places.update(GoTo(area=said.area).key for said in outcome.conversations)
        if finding is not None:
            layer, cause, detail = finding
            failure = Failure(
                frame, outcome.frames, layer, cause, chosen.label if chosen else meant.key, detail
            )
            self.failures.append(failure)
            if cause not in (FRUITLESS, ONLY_WORDS, DETOUR):
                standing = self._standing(meant)
                self._unmended.append(_Unmended(failure, meant, standing, self._deeds, self._blackouts))
        self._blackouts += outcome.cause is Cause.LOST_BATTLE

    def _fault(self, outcome: Outcome) -> Finding:
        if outcome.cause is Cause.NO_EFFECT and self.unheeded:
            return Layer.EXECUTOR, NO_RESPONSE, "The game did not take the tree's answer to a question."
        if outcome.cause is Cause.NO_EFFECT and not _was_refused(outcome):
            return Layer.EXECUTOR, NO_RESPONSE, "The tree tried, and the game neither did it nor refused."
        if outcome.hopeless and (fumble := next(filter(self._left_weak, reversed(self._unmended)), None)):
            failed = fumble.failure
            return (
                failed.layer,
                HOPELESS_BATTLE,
                f"{outcome.detail} Before: “{failed.subgoal}” ({failed.cause}).",
            )
        assert outcome.layer is not None
        return outcome.layer, HOPELESS_BATTLE if outcome.hopeless else outcome.cause.value, outcome.detail

    def _left_weak(self, unmended: _Unmended) -> bool:
        """Whether the party is weak because another layer fumbled its healing or training."""
        unhealed = isinstance(unmended.subgoal, Heal) and unmended.blackouts == self._blackouts
        return (unhealed or isinstance(unmended.subgoal, Train)) and self._is_owed(unmended)

    def _waste(self, outcome: Outcome) -> Finding | None:
        """A subgoal that worked is a failure of planning all the same if the game is no further for it."""
        subgoal = self._as_judged(outcome.subgoal)
        new_place = isinstance(subgoal, GoTo) and subgoal.key not in self._places
        if not outcome.frames:
            cause, detail = FRUITLESS, "It already held."
        elif subgoal.until or is_upkeep(subgoal) or new_place or set(outcome.gained) - self._facts:
            return None
        elif all(said.text in self._words for said in outcome.conversations):
            cause, detail = FRUITLESS, "It worked, and brought nothing new."
        else:
            cause, detail = ONLY_WORDS, "It worked, and brought new words but no new fact."
        if fumble := next(filter(self._is_owed, reversed(self._unmended)), None):
            failed = fumble.failure
            return failed.layer, DETOUR, f"It brought no new fact, after “{failed.subgoal}” ({failed.cause})."
        return Layer.PLANNER, cause, detail

    def _is_owed(self, unmended: _Unmended) -> bool:
        """Whether the planner may still be going round a fumbled subgoal."""
        if unmended.failure.cause not in _FUMBLES:
            return False
        until = self._as_judged(unmended.subgoal).until
        return not holds(until, frozenset(self._facts)) if until else unmended.deeds == self._deeds

    def _mend(self, subgoal: Subgoal) -> None:
        name, standing = subgoal.key, self._standing(subgoal)
        for unmended in (one for one in self._unmended if one.subgoal.key == name):
            failure = unmended.failure
            failure.recovered = True
            if failure.cause in _REFUSALS and unmended.standing == standing and unmended.subgoal == subgoal:
                failure.detail = f"At first: {failure.cause}. {failure.detail}".strip()
                failure.layer, failure.cause = Layer.EXECUTOR, WORKED_ON_RETRY
        self._unmended = [one for one in self._unmended if not one.failure.recovered]
