from collections import Counter
from dataclasses import replace

import pytest
from support.toy_world import BRIEFING, World, situation, snapshot
from tallgrass.bridge.outcomes import Cause, Outcome
from tallgrass.bridge.subgoals import GoTo, TalkTo
from tallgrass.planner.base import Briefing, Knowledge
from tallgrass.planner.llm.prompting.observation_text import menu_tags
from tallgrass.planner.llm.prompting.prompt import Prompter
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.options.listing import menu
from tallgrass.planner.scripted import hints
from tallgrass.planner.scripted.hints import HintsPlanner, rank

BLIND = Briefing.of(World(), Knowledge.NONE)


def choices(briefing, moment):
    return Counter(HintsPlanner(replace(briefing, seed=seed)).decide(moment).subgoal for seed in range(20))


def test_it_takes_the_deed_that_the_menu_tags():
    (chosen,) = choices(BRIEFING, situation(snapshot()))
    assert isinstance(chosen, TalkTo) and chosen.until


def test_it_breaks_ties_at_random_and_avoids_what_failed():
    now, walk = snapshot(), GoTo(area="town")
    assert len(choices(BLIND, situation(now))) == 2
    journal = Journal().after(walk, Outcome(subgoal=walk, cause=Cause.TURNED_BACK), now)
    assert walk not in choices(BLIND, situation(now, journal))


def test_it_reads_the_tags_of_the_prompt_and_nothing_else(monkeypatch):
    moment = situation(snapshot())
    options = menu(BRIEFING, moment)
    turn = Prompter().write(BRIEFING, moment, options).messages[-1]["content"]
    assert all(f"- {label} ({tags})\n" in turn for label, tags in menu_tags(moment, options).items())
    misleading = {label: "opens a way" if label == "Go to Town" else "close by" for label in options}
    monkeypatch.setattr(hints, "menu_tags", lambda *_: misleading)
    assert set(choices(BRIEFING, moment)) == {GoTo(area="town")}


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("opens a way; 80 steps", "a deed"),
        ("a deed", "not visited yet; Elder spoke of it"),
        ("not visited yet; Elder spoke of it", "not visited yet"),
        ("not tried yet", "already done"),
        ("close by", "opens a way; tried 2 times for nothing"),
        ("close by", "opens a way; last try failed: no effect"),
        ("opens a way; last try failed: no effect, but the story has moved since", "a deed"),
    ],
)
def test_the_order_of_tags(better, worse):
    assert rank(better) < rank(worse)
