"""What changed during a command, and what stops a plan whose command has worked."""

from dataclasses import replace

import pytest
from support.toy_world import ATLAS, RULEBOOK, creature, snapshot
from tallgrass.bridge.orders import Orders
from tallgrass.planner.base import Plan
from tallgrass.planner.commands.changes import changes, growth, news

BEFORE = snapshot(party=(creature(level=9), creature()))
WITH_RING = replace(BEFORE, bag={"Ring": 1})
FAINTED = replace(BEFORE, party=(creature(level=9), creature(hp=0)))
WEAK = replace(BEFORE, party=(creature(level=9, hp=2), creature()))


@pytest.mark.parametrize(
    ("after", "reason", "next_verb", "orders", "words"),
    [
        (BEFORE, "", "go", Orders(), ""),
        (WITH_RING, "Look round.", "go", Orders(), "You got Ring"),
        (WITH_RING, "Find the ring.", "go", Orders(), ""),
        (FAINTED, "", "go", Orders(), "A party member"),
        (WEAK, "", "go", Orders(), "The party has grown weak"),
        (WEAK, "", "heal", Orders(), ""),
        (WEAK, "", "go", Orders(press_on=True), ""),
    ],
)
def test_only_what_the_plan_did_not_foresee_is_news(after, reason, next_verb, orders, words):
    found = news(BEFORE, after, Plan(commands=("talk to smith",), reason=reason), next_verb, orders, RULEBOOK)
    assert found.startswith(words) and bool(found) == bool(words)


def test_an_egg_that_hatches_ahead_of_a_member_is_a_newcomer_and_no_evolution():
    first, last = replace(creature(level=9), mark=1), replace(creature(level=3), mark=2)
    hatched = replace(creature(level=5), species="Chick", mark=3)
    start, now = snapshot(party=(first, last)), snapshot(party=(first, hatched, last))
    grown = list(growth(start, now, is_reordered=False))
    assert list(changes(start, now, grown, frozenset(), ATLAS)) == ["Chick joined the party"]
