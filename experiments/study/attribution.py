"""Which layer answers for each failed subgoal, judged from the events that every run logs.

The tree names a cause from what it sees at that moment. With the whole log, some are judged again.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...bridge.events import SubgoalChosen
from ...bridge.facts import holds
from ...bridge.outcomes import Cause, Layer, Outcome
from ...bridge.subgoals import GoTo, PickUp, Subgoal, TalkTo
from ...planner.intention import is_venture
from ...planner.journal import topic

MISDELIVERED, FRUITLESS, ONLY_WORDS = "misdelivered", "fruitless", "only words"
NO_RESPONSE, WORKED_ON_RETRY, DETOUR = "no response", "worked on retry", "detour"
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


@dataclass(frozen=True)
class _Unmended:
    failure: Failure
    subgoal: Subgoal
    standing: tuple[int, int]


class _Judge:
    def __init__(self) -> None:
        self.chosen: SubgoalChosen | None = None
        self.unheeded = False  # during that subgoal, a question came straight back after its answer
        self.battles = 0
        self.failures: list[Failure] = []
        self._facts, self._places, self._words = set[str](), set[str](), set[str]()
        self._unmended: list[_Unmended] = []

    def _standing(self, subgoal: Subgoal) -> tuple[int, int]:
        """It differs once anything that the subgoal may depend on has changed. Upkeep depends on battles."""
        return len(self._facts), 0 if is_venture(subgoal) else self.battles

    def hear(self, outcome: Outcome, frame: int) -> None:
        chosen, self.chosen, subgoal = self.chosen, None, outcome.subgoal
        meant = chosen.subgoal if chosen else subgoal
        if meant != subgoal:
            finding = Layer.HAND_OFF, MISDELIVERED, f"The tree worked on something else: {topic(subgoal)}."
        else:
            finding = self._waste(outcome) if outcome.succeeded else self._fault(outcome)
        if finding is None:
            self._mend(subgoal)
        self._facts.update(outcome.gained)
        self._words.update(said.text for said in outcome.conversations)
        if outcome.succeeded and isinstance(subgoal, GoTo):
            self._places.add(topic(subgoal))
        self._places.update(topic(GoTo(area=said.area)) for said in outcome.conversations)
        if finding is not None:
            layer, cause, detail = finding
            failure = Failure(
                frame, outcome.frames, layer, cause, chosen.label if chosen else topic(meant), detail
            )
            self.failures.append(failure)
            if cause not in (FRUITLESS, ONLY_WORDS, DETOUR):
                self._unmended.append(_Unmended(failure, meant, self._standing(meant)))

    def _fault(self, outcome: Outcome) -> Finding:
        subgoal = outcome.subgoal
        if outcome.cause is Cause.NO_EFFECT:
            if self.unheeded:
                return Layer.EXECUTOR, NO_RESPONSE, "The game did not take the tree's answer to a question."
            silent = all(said.thing != getattr(subgoal, "thing", None) for said in outcome.conversations)
            if silent and isinstance(subgoal, TalkTo | PickUp):
                return Layer.EXECUTOR, NO_RESPONSE, "The tree got there, and read no answer."
        assert outcome.layer is not None
        return outcome.layer, outcome.cause.value, outcome.detail

    def _waste(self, outcome: Outcome) -> Finding | None:
        """A subgoal that worked is a failure of planning all the same if the game is no further for it."""
        subgoal = outcome.subgoal
        new_place = isinstance(subgoal, GoTo) and topic(subgoal) not in self._places
        if not outcome.frames:
            cause, detail = FRUITLESS, "It already held."
        elif subgoal.until or not is_venture(subgoal) or new_place or set(outcome.gained) - self._facts:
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
        """Whether the planner still lacks the story facts that a fumbled subgoal was to bring."""
        until = unmended.subgoal.until
        fumbled = unmended.failure.cause in _FUMBLES
        return fumbled and bool(until) and not holds(until, frozenset(self._facts))

    def _mend(self, subgoal: Subgoal) -> None:
        name, standing = topic(subgoal), self._standing(subgoal)
        for unmended in (one for one in self._unmended if topic(one.subgoal) == name):
            failure = unmended.failure
            failure.recovered = True
            if failure.cause in _REFUSALS and unmended.standing == standing and unmended.subgoal == subgoal:
                failure.detail = f"At first: {failure.cause}. {failure.detail}".strip()
                failure.layer, failure.cause = Layer.EXECUTOR, WORKED_ON_RETRY
        self._unmended = [one for one in self._unmended if not one.failure.recovered]
