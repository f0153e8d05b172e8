"""The `hints` baseline: how far the menu's tags lead a planner that reads nothing else."""

import re

from ..base import Decision, Situation
from ..journal_planner import JournalPlanner
from ..llm.prompting.observation_text import menu_tags
from ..options.listing import menu, seeded_rng

# As the prompt words them, the most promising first.
PROMISING = (
    "opens a way",
    "a deed",
    "moved the story in an earlier run|spoke of|stands in the way",
    "not (tried|visited) yet",
)
DISCOURAGING = r"tried \d+ times for nothing|last try failed(?!.*story has moved)"


class HintsPlanner(JournalPlanner):
    """A planner that takes an option with the best tag, and breaks ties at random."""

    def decide(self, situation: Situation) -> Decision | None:
        options = menu(self.briefing, situation)
        if len(options) < 2:
            only = next(iter(options.values()), None)
            return only and Decision(only.subgoal, "There is nothing else to do.", "forced", 1)
        tags = menu_tags(situation, options)
        best = min(map(rank, tags.values()))
        label = seeded_rng(self.briefing, situation, "choice").choice(
            [one for one in tags if rank(tags[one]) == best]
        )
        return Decision(options[label].subgoal, f"The menu says: {tags[label]}.", options=len(options))


def rank(tags: str) -> tuple[bool, int]:
    """A sort key for an option's tags. Lower is better, and what the menu discourages comes last."""
    places = (place for place, pattern in enumerate(PROMISING) if re.search(pattern, tags))
    return bool(re.search(DISCOURAGING, tags)), next(places, len(PROMISING))
