"""Which layer answers for each failed subgoal, judged from the events that every run logs.

The tree names a cause from what it sees at that moment. With the whole log, some are judged again.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...bridge.events import SubgoalChosen
from ...bridge.outcomes import Cause, Layer, Outcome
from ...bridge.subgoals import GoTo, PickUp, TalkTo
from ...planner.intention import is_venture
from ...planner.journal import topic

MISDELIVERED, FRUITLESS, NO_RESPONSE = "misdelivered", "fruitless", "no response"
EVIDENCE = ("subgoal", "outcome")  # the kinds of event that are read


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
    judge = _Judge()
    for event in events:
        if event["event"] == "subgoal":
            judge.chosen = SubgoalChosen.model_validate(event)
        elif event["event"] == "outcome":
            judge.hear(Outcome.model_validate(event["outcome"]), event["frame"])
    return judge.failures


class _Judge:
    def __init__(self) -> None:
        self.chosen: SubgoalChosen | None = None
        self.failures: list[Failure] = []
        self._known: set[str] = set()  # facts, words and destinations
        self._open: dict[str, list[Failure]] = {}  # by topic, until it works

    def hear(self, outcome: Outcome, frame: int) -> None:
        chosen, self.chosen = self.chosen, None
        finding, name = self._finding(outcome, chosen), topic(outcome.subgoal)
        self._known |= _yield_of(outcome)
        if finding is None:
            for failure in self._open.pop(name, []):
                failure.recovered = True
            return
        layer, cause, detail = finding
        failure = Failure(frame, outcome.frames, layer, cause, chosen.label if chosen else name, detail)
        self.failures.append(failure)
        if cause != FRUITLESS:
            self._open.setdefault(topic(chosen.subgoal) if chosen else name, []).append(failure)

    def _finding(self, outcome: Outcome, chosen: SubgoalChosen | None) -> tuple[Layer, str, str] | None:
        subgoal = outcome.subgoal
        if chosen and chosen.subgoal != subgoal:
            return Layer.HAND_OFF, MISDELIVERED, f"The tree worked on something else: {topic(subgoal)}."
        if outcome.succeeded:
            if not outcome.frames:
                return Layer.PLANNER, FRUITLESS, "It already held."
            if is_venture(subgoal) and _yield_of(outcome) <= self._known:
                return Layer.PLANNER, FRUITLESS, "It worked, and brought no new fact, words or place."
            return None
        if outcome.cause is Cause.NO_EFFECT and isinstance(subgoal, TalkTo | PickUp):
            if all(said.thing != subgoal.thing for said in outcome.conversations):
                return Layer.EXECUTOR, NO_RESPONSE, "The tree got there, and no answer was read."
        assert outcome.layer is not None
        return outcome.layer, outcome.cause.value, outcome.detail


def _yield_of(outcome: Outcome) -> set[str]:
    found = {*outcome.gained, *(f"said:{said.thing} {said.text}" for said in outcome.conversations)}
    if isinstance(outcome.subgoal, GoTo) and outcome.succeeded:
        found.add(f"reached:{outcome.subgoal.area}")
    return found
