"""What stops a plan whose command has worked."""

from dataclasses import replace

import pytest
from support.toy_world import RULEBOOK, creature, snapshot
from tallgrass.bridge.orders import Orders
from tallgrass.planner.base import Plan
from tallgrass.planner.commands.changes import news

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
