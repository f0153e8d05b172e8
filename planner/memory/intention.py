"""The venture that a planner has committed to. It outlasts setbacks and upkeep, within a budget."""

from pydantic import BaseModel, ConfigDict

from ...bridge.events import IntentionChanged
from ...bridge.facts import Facts, holds
from ...bridge.outcomes import Outcome
from ...bridge.subgoals import Subgoal, is_upkeep

BUDGET = 8  # subgoals, upkeep included


class Intention(BaseModel):
    model_config = ConfigDict(frozen=True)

    subgoal: Subgoal
    label: str
    reason: str
    left: int = BUDGET
    unvouched: bool = False  # as far as the planner may know, `until` alone does not show it done

    def dropped_by(self, subgoal: Subgoal) -> bool:
        return not is_upkeep(subgoal) and subgoal != self.subgoal

    def came_about(self, facts: Facts) -> bool:
        """Some other subgoal may bring about what this one was for."""
        return bool(self.subgoal.until) and not self.unvouched and holds(self.subgoal.until, facts)

    def after(self, subgoal: Subgoal, report: Outcome | None, facts: Facts) -> "Intention | None":
        """A planner that is told nothing cannot know that it has more to do."""
        over = subgoal == self.subgoal and (report is None or report.succeeded)
        over = over or self.came_about(facts)
        return None if over or self.left == 1 else self.model_copy(update={"left": self.left - 1})


def commit(held: Intention | None, proposed: Intention) -> tuple[Intention | None, list[IntentionChanged]]:
    """The intention once `proposed.subgoal` is chosen. The reason for the choice is that for any change."""
    if is_upkeep(proposed.subgoal) or (held and held.subgoal == proposed.subgoal):
        return held, []
    dropped = [IntentionChanged(change="dropped", label=held.label, reason=proposed.reason)] if held else []
    return proposed, [*dropped, IntentionChanged(change="made", label=proposed.label, reason=proposed.reason)]
