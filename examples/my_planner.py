"""A planner: PYTHONPATH=examples tallgrass play --planner my_planner:NearestFirst"""

from tallgrass.planner.base import Decision, Situation
from tallgrass.planner.journal_planner import JournalPlanner
from tallgrass.planner.options import OptionKind, list_options


class NearestFirst(JournalPlanner):
    """Takes the nearest quest, or option of an extension, that it has not tried yet."""

    def decide(self, situation: Situation) -> Decision | None:
        for option in list_options(self.briefing, situation):  # nearest first
            is_wanted = option.kind in (OptionKind.DEED, OptionKind.CUSTOM)
            if is_wanted and not situation.journal.last(option.subgoal):
                return Decision(option.subgoal, "It is the nearest that I have not tried.")
        return None  # the explorer decides
