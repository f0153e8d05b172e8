"""The `walkthrough` planner: it follows the game's reference route, so it shows what the executor can do."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from ...bridge.facts import can, holds
from ...bridge.outcomes import Cause, Outcome
from ...bridge.story import RouteStep
from ...bridge.subgoals import Buy, Catch, Subgoal, Train, is_upkeep
from ..base import Briefing, Decision, NoDecision, Situation
from .upkeep.preparation import Upkeep
from .upkeep.profiles import ROUTE, Requirements

MOST_FAILURES = 3  # of one subgoal, before it is left alone until the route moves on
LEVELS_PER_LOSS = 1
_NOT_ITS_FAULT = (Cause.DONE, Cause.WORN_OUT, Cause.LOST_BATTLE)


class WalkthroughState(BaseModel):
    """What the walkthrough keeps between decisions. Its fields are the keys of a checkpoint."""

    step: int = -1  # the one in hand
    dropped: list[str] = []  # optional steps that failed, by subgoal: their places change with the route
    failures: Counter[str] = Counter()  # by subgoal, during this step
    level: int = 0  # the least to train to, after a loss
    lead_level: int = 0


def _key(subgoal: Subgoal) -> str:
    return subgoal.model_dump_json(exclude={"count"})


class WalkthroughPlanner:
    """An oracle planner: it takes the route's next step, after the preparation that the step names."""

    def __init__(self, briefing: Briefing, route: Sequence[RouteStep]) -> None:
        self._briefing, self._route, self._state = briefing, route, WalkthroughState()
        self._upkeep = Upkeep(briefing, ROUTE)

    def _step_in_hand(self, situation: Situation) -> int | None:
        """The first step that is not done. Only the game's facts say so, so any save can be the start."""
        facts, state = situation.snapshot.facts, self._state
        done = [holds(step.subgoal.until, facts) for step in self._route]
        steps = [(number, step) for number, step in enumerate(self._route) if holds(step.when, facts)]
        # An errand that the game can do without is not worth going back for.
        passed = max((n for n, step in steps if done[n] and not step.optional), default=-1)
        for number, step in steps:
            if done[number] or (step.optional and state.dropped and _key(step.subgoal) in state.dropped):
                continue
            can_wait = not all(can(ability) in facts for ability in step.abilities)  # it may yet open
            if step.optional and (
                number < passed or (situation.reach.to_subgoal(step.subgoal) is None and not can_wait)
            ):
                continue
            return number
        return None

    def decide(self, situation: Situation) -> Decision:
        state, party = self._state, situation.snapshot.party
        if (number := self._step_in_hand(situation)) is None:
            raise NoDecision("the route is at its end")
        if number != state.step:
            state.step, state.failures = number, Counter()
        state.lead_level = max((member.level for member in party), default=0)
        step = self._route[number]

        def allowed(subgoal: Subgoal) -> bool:
            return state.failures[_key(subgoal)] < MOST_FAILURES

        needs = self._requirements(number, situation)
        if decision := self._upkeep.before(step.subgoal, situation, needs, allowed):
            return decision
        if state.failures[_key(step.subgoal)] >= MOST_FAILURES:
            state.failures[_key(step.subgoal)] = (
                MOST_FAILURES - 1
            )  # it gets another try after the fallback's turn
            raise NoDecision(f"step {number + 1} of the route keeps failing")
        why = f"It is step {number + 1} of the reference route."
        return Decision(step.subgoal, why, avoid_trainers=needs.avoid_trainers)

    def _requirements(self, number: int, situation: Situation) -> Requirements:
        """What the step names, and what the steps after it must not lose."""
        step, ahead = self._route[number], self._route[number:]
        behind = (one for one in self._route[: number + 1] if holds(one.when, situation.snapshot.facts))
        named = (name for one in ahead for name in (*one.keep, getattr(one.subgoal, "item", None)))
        return Requirements(
            level=max(step.level, self._state.level),
            stock=step.stock,
            # A save may have come this far without a move that the route learned earlier.
            abilities=tuple(ability for one in behind for ability in one.abilities),
            money=step.money,
            rest=step.rest,
            avoid_trainers=step.avoid_trainers and situation.snapshot.limits is None,
            keep_healer=step.keep_healer and situation.snapshot.limits is None,
            keep=frozenset(filter(None, named)),
            knows_keys=True,
            later=frozenset(filter(None, (getattr(one.subgoal, "thing", None) for one in ahead))),
        )

    def observe(self, outcome: Outcome) -> None:
        state = self._state
        if outcome.cause not in _NOT_ITS_FAULT:
            refused = outcome.cause is Cause.NO_EFFECT and isinstance(outcome.subgoal, Buy)
            is_final = outcome.cause is Cause.NO_ROUTE or (refused and is_upkeep(outcome.subgoal))
            state.failures[_key(outcome.subgoal)] += MOST_FAILURES if is_final else 1
        on_route = 0 <= state.step < len(self._route) and outcome.subgoal == self._route[state.step].subgoal
        if (
            outcome.cause is Cause.LOST_BATTLE
            and outcome.foe_level
            and not isinstance(outcome.subgoal, Train | Catch)
        ):
            state.level = min(100, state.lead_level + LEVELS_PER_LOSS)
        if (
            on_route
            and self._route[state.step].optional
            and outcome.cause not in (Cause.DONE, Cause.WORN_OUT)
        ):
            state.dropped.append(_key(outcome.subgoal))

    def state(self) -> dict[str, Any]:
        return self._state.model_dump(mode="json")

    def restore(self, state: dict[str, Any]) -> None:
        self._state = WalkthroughState.model_validate(state)
