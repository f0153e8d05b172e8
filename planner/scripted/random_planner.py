"""The `random` baseline: what the menu achieves alone."""

from ..base import Decision, Situation
from ..journal_planner import JournalPlanner
from ..options.listing import menu, seeded_rng


class RandomPlanner(JournalPlanner):
    """A planner that picks uniformly from the menu that a model would see."""

    def decide(self, situation: Situation) -> Decision | None:
        options = list(menu(self.briefing, situation).values())
        if not options:
            return None
        if len(options) == 1:
            return Decision(options[0].subgoal, "There is nothing else to do.", "forced", 1)
        option = seeded_rng(self.briefing, situation, "choice").choice(options)
        return Decision(option.subgoal, "Picked at random.", options=len(options))
