"""The intention: the subgoal that a planner is committed to."""

from pydantic import BaseModel, ConfigDict

from ...bridge.events import IntentionChanged
from ...bridge.facts import Facts, holds
from ...bridge.outcomes import Outcome
from ...bridge.subgoals import Subgoal, is_upkeep

BUDGET = 8  # subgoals, upkeep included


class Intention(BaseModel):
    """A subgoal that the planner set out to achieve. It outlasts failures and upkeep, within a budget."""

    model_config = ConfigDict(frozen=True)

    subgoal: Subgoal
    label: str
    reason: str
    left: int = BUDGET  # subgoals
    unvouched: bool = False  # as far as the planner may know, `until` alone does not show it done

    def dropped_by(self, subgoal: Subgoal) -> bool:
        """Whether choosing this subgoal gives the intention up."""
        return not is_upkeep(subgoal) and subgoal != self.subgoal

    def came_about(self, facts: Facts) -> bool:
        """Whether the facts show it achieved, which another subgoal may have done."""
        return bool(self.subgoal.until) and not self.unvouched and holds(self.subgoal.until, facts)

    def after(self, subgoal: Subgoal, report: Outcome | None, facts: Facts) -> "Intention | None":
        """The intention after one more subgoal, or None if it is achieved or its budget is spent.

        Without feedback one try ends it, since the planner cannot know that there is more to do.
        """
        over = subgoal == self.subgoal and (report is None or report.succeeded)
        over = over or self.came_about(facts)
        return None if over or self.left == 1 else self.model_copy(update={"left": self.left - 1})


def commit(held: Intention | None, proposed: Intention) -> tuple[Intention | None, list[IntentionChanged]]:
    """The intention once `proposed.subgoal` is chosen, and the events for any change."""
    if is_upkeep(proposed.subgoal) or (held and held.subgoal == proposed.subgoal):
        return held, []
    dropped = [IntentionChanged(change="dropped", label=held.label, reason=proposed.reason)] if held else []
    return proposed, [*dropped, IntentionChanged(change="made", label=proposed.label, reason=proposed.reason)]
