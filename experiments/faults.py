"""Faults injected into one layer at a set rate. Each breaks the layer; none sets an outcome's cause.

The random draws depend on the seed and the frame or turn alone, so a faulty run repeats and resumes exactly.
"""

import random
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import TypeAdapter

from ..behavior_trees.runner import TreeRunner
from ..bridge.controls import Routine, wait
from ..bridge.events import Event, Recorder
from ..bridge.facts import beaten
from ..bridge.snapshot import Mode
from ..bridge.subgoals import Subgoal, TalkTo
from ..planner.base import Briefing, Decision, Situation
from ..planner.options.listing import menu, seeded_rng
from ..planner.runtime.features import PlanFault
from .settings import Settings

STRENGTH_RATIO = 3  # of the trainer's team to the party, in a hopeless plan
_LAST_SUBGOAL: TypeAdapter[Subgoal | None] = TypeAdapter(Subgoal | None)


class FaultInjected(Event):
    """The event that logs an injected fault. Dropped presses are too many to log."""

    event: Literal["fault"] = "fault"
    kind: Literal["wrong plan", "hopeless plan", "lost plan", "failed subgoal"]


@dataclass(frozen=True)
class WrongPlans:
    """A fault that swaps the planner's choice for any other on the menu."""

    rate: float
    record: Recorder

    def __call__(self, decision: Decision, situation: Situation, briefing: Briefing) -> Decision:
        rng = seeded_rng(briefing, situation, f"wrong plan at {situation.frame}")
        if rng.random() >= self.rate:
            return decision
        options = [option.subgoal for option in menu(briefing, situation).values()]
        if not (others := [subgoal for subgoal in options if subgoal != decision.subgoal]):
            return decision
        self.record(FaultInjected(kind="wrong plan"))
        return Decision(rng.choice(others), "An injected fault.", decision.chosen_by, decision.options)


@dataclass(frozen=True)
class HopelessPlans:
    """A fault that swaps the planner's choice for a fight with a far stronger trainer, if one is in reach.

    Strength is the sum of squared levels, each scaled by the share of HP left. It shares nothing with
    `bridge.mechanics.odds`, which it is there to test.
    """

    rate: float
    record: Recorder

    def __call__(self, decision: Decision, situation: Situation, briefing: Briefing) -> Decision:
        now = situation.snapshot
        rng = seeded_rng(briefing, situation, f"hopeless plan at {situation.frame}")
        if rng.random() >= self.rate or not now.party:
            return decision
        trainers = [
            (sum(one.level**2 for one in thing.party), thing.id)
            for thing in briefing.atlas.things.values()
            if thing.party
            and beaten(thing.id) not in now.facts
            and situation.reach.to_thing(thing.id) is not None
        ]
        strength, trainer = max(trainers, default=(0, ""))
        if strength <= STRENGTH_RATIO * sum(one.level**2 * one.hp / one.max_hp for one in now.party):
            return decision
        self.record(FaultInjected(kind="hopeless plan"))
        return Decision(TalkTo(thing=trainer), "An injected fault.", decision.chosen_by, decision.options)


def planner_faults(settings: Settings, record: Recorder) -> PlanFault | None:
    """The faults that the settings put in the planner, applied in turn."""
    rates = (WrongPlans, settings.wrong_plans), (HopelessPlans, settings.hopeless_plans)
    faults = [kind(rate, record) for kind, rate in rates if rate]

    def tamper(decision: Decision, situation: Situation, briefing: Briefing) -> Decision:
        for fault in faults:
            decision = fault(decision, situation, briefing)
        return decision

    return tamper if faults else None


class FaultyTreeRunner(TreeRunner):
    """A `TreeRunner` with faults: a subgoal may not reach it, and its presses may not reach the game."""

    def __init__(self, settings: Settings, *parts: Any, **switches: Any) -> None:
        super().__init__(*parts, **switches)
        self._settings = settings
        self._last: Subgoal | None = None
        self._pad_dead = False  # until the subgoal in hand ends

    def assign(self, subgoal: Subgoal) -> None:
        if self._last not in (None, subgoal) and self._occurs("lost plan", self._settings.lose_plans):
            self.blackboard.record(FaultInjected(kind="lost plan"))
        else:
            self._last = subgoal
        self._pad_dead = self._occurs("failed subgoal", self._settings.fail_subgoals)
        if self._pad_dead:
            self.blackboard.record(FaultInjected(kind="failed subgoal"))
        assert self._last is not None
        super().assign(self._last)

    def tick(self) -> Routine[object]:
        for press in super().tick():
            # Presses in text and battles still get through, or the subgoal could never end.
            dead = self._pad_dead and self.subgoal is not None and self.blackboard.game.mode() is Mode.FREE
            dropped = press.buttons and (dead or self._occurs("press", self._settings.drop_presses))
            yield wait(press.frames) if dropped else press

    def state(self) -> dict[str, Any]:
        last = _LAST_SUBGOAL.dump_python(self._last, mode="json")
        return {**super().state(), "faults": {"last": last, "pad_dead": self._pad_dead}}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._last = _LAST_SUBGOAL.validate_python(state["faults"]["last"])
        self._pad_dead = state["faults"]["pad_dead"]

    def _occurs(self, fault: str, rate: float) -> bool:
        moment = f"{fault} {self._settings.seed} {self.blackboard.machine.frame}"
        return rate > 0 and random.Random(moment).random() < rate
