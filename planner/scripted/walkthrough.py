"""The `walkthrough` planner: it follows the game's reference route, so it shows what the executor can do."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from ...bridge.facts import holds
from ...bridge.outcomes import Cause, Outcome
from ...bridge.story import RouteStep
from ...bridge.subgoals import Catch, Subgoal, Train
from ..base import Briefing, Decision, NoDecision, Situation
from .upkeep.walkthrough import Preparation

MOST_FAILURES = 3  # of one subgoal, before it is left alone until the route moves on
LEVELS_PER_LOSS = 2
UNSEEN_MARGIN = 4  # the most levels that Nuzlocke rules add to a step whose fight is not in the atlas
_NOT_ITS_FAULT = (Cause.DONE, Cause.WORN_OUT, Cause.LOST_BATTLE)


class WalkthroughState(BaseModel):
    """What the walkthrough keeps between decisions. Its fields are the keys of a checkpoint."""

    step: int = -1  # the one in hand
    skipped: list[int] = []
    failures: Counter[str] = Counter()  # by subgoal, during this step
    prepared: list[str] = []  # what has been arranged for this step, and is not arranged twice
    level: int = 0  # the least to train to, after a loss
    lead_level: int = 0
    worn_out: bool = False


def _key(subgoal: Subgoal) -> str:
    return subgoal.model_dump_json(exclude={"count"})


class WalkthroughPlanner:
    """An oracle planner: it takes the route's next step, after the preparation that the step names."""

    def __init__(self, briefing: Briefing, route: Sequence[RouteStep]) -> None:
        self._briefing, self._route, self._state = briefing, route, WalkthroughState()

    def _step_in_hand(self, situation: Situation) -> int | None:
        """The first step that is not done. Only the game's facts say so, so any save can be the start."""
        facts, state = situation.snapshot.facts, self._state
        done = [holds(step.subgoal.until, facts) for step in self._route]
        # An errand that the game can do without is not worth going back for.
        passed = max((n for n, step in enumerate(self._route) if done[n] and not step.optional), default=-1)
        for number, step in enumerate(self._route):
            if done[number] or number in state.skipped:
                continue
            if step.optional and (number < passed or situation.reach.to_subgoal(step.subgoal) is None):
                continue
            return number
        return None

    def decide(self, situation: Situation) -> Decision:
        state, party = self._state, situation.snapshot.party
        if (number := self._step_in_hand(situation)) is None:
            raise NoDecision("the route is at its end")
        if number != state.step:
            state.step, state.failures, state.prepared = number, Counter(), []
        state.lead_level = max((member.level for member in party), default=0)
        step = self._route[number]

        def allowed(subgoal: Subgoal) -> bool:
            return (
                state.failures[_key(subgoal)] < MOST_FAILURES
                and situation.reach.to_subgoal(subgoal) is not None
            )

        if situation.reach.to_subgoal(step.subgoal) is None:
            # A save may have come this far without a move that the route learned earlier.
            earlier = (ability for one in self._route[: number + 1] for ability in one.abilities)
            step = step.model_copy(update={"abilities": tuple(earlier)})
        if party:
            preparation = Preparation(
                self._briefing, situation, [step, *self._route[number + 1 :]], allowed, state.prepared
            )
            level = self._safe_level(number) if situation.snapshot.limits else max(step.level, state.level)
            if decision := preparation.next(level, state.worn_out):
                return decision
        if state.failures[_key(step.subgoal)] >= MOST_FAILURES:
            state.failures[_key(step.subgoal)] = (
                MOST_FAILURES - 1
            )  # it gets another try after the fallback's turn
            raise NoDecision(f"step {number + 1} of the route keeps failing")
        return Decision(step.subgoal, f"It is step {number + 1} of the reference route.")

    def _safe_level(self, number: int) -> int:
        """This step's level under Nuzlocke rules. The fighter may be new, so earlier steps count too."""

        def level(step: RouteStep) -> int:
            thing = self._briefing.atlas.things.get(vars(step.subgoal).get("thing") or "")
            return step.level + (0 if thing and thing.party else min(UNSEEN_MARGIN, step.level // 4))

        return max(map(level, self._route[: number + 1]))

    def observe(self, outcome: Outcome) -> None:
        state = self._state
        state.worn_out = outcome.cause is Cause.WORN_OUT
        if outcome.cause not in _NOT_ITS_FAULT:
            state.failures[_key(outcome.subgoal)] += MOST_FAILURES if outcome.cause is Cause.NO_ROUTE else 1
        on_route = state.step >= 0 and outcome.subgoal == self._route[state.step].subgoal
        if outcome.cause is Cause.LOST_BATTLE:
            state.prepared = []
            if outcome.foe_level and not isinstance(outcome.subgoal, Train | Catch):
                state.level = min(100, state.lead_level + LEVELS_PER_LOSS)
        if (
            on_route
            and self._route[state.step].optional
            and outcome.cause not in (Cause.DONE, Cause.WORN_OUT)
        ):
            state.skipped.append(state.step)

    def state(self) -> dict[str, Any]:
        return self._state.model_dump(mode="json")

    def restore(self, state: dict[str, Any]) -> None:
        self._state = WalkthroughState.model_validate(state)
