"""The scripted planner finds its place from the game alone, and arranges what a step asks for."""

from dataclasses import replace

import pytest
from support.rig import Rig
from tallgrass.bridge.outcomes import Cause, Outcome
from tallgrass.bridge.story import RouteStep
from tallgrass.bridge.subgoals import GoTo, Heal, TalkTo, Train
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.meadow import MeadowGame, build_cartridge
from tallgrass.planner.base import Briefing, NoDecision, Situation
from tallgrass.planner.scripted.walkthrough import WalkthroughPlanner


@pytest.fixture(scope="module")
def rig():
    """Meadow, played until there is a party."""
    image = build_cartridge(0)
    emulator = Emulator(image)
    rig = Rig(MeadowGame(image, emulator, 0), emulator, walker="astar")
    rig.settle()
    for step in rig.game.story.route:
        if not rig.now.party:
            rig.succeed(step.subgoal)
    return rig


def step(rig, fact, **fields):
    return RouteStep(subgoal=GoTo(area=rig.now.position.area, until=(fact,)), **fields)


def decide(rig, planner, *facts, **changes):
    now = replace(rig.now, facts=rig.now.facts | set(facts), **changes)
    return planner.decide(Situation(0, now, rig.router.survey(now))).subgoal


def planner_for(rig, *steps):
    return WalkthroughPlanner(Briefing.of(rig.game), steps)


def test_it_takes_the_first_step_that_the_game_does_not_show_done(rig):
    planner = planner_for(rig, step(rig, "one"), step(rig, "two"), step(rig, "three"))
    assert decide(rig, planner, "one", "three").until == ("two",)
    assert decide(rig, planner, "two").until == ("one",)
    with pytest.raises(NoDecision):
        decide(rig, planner, "one", "two", "three")


def test_an_optional_step_is_dropped_once_it_fails_or_is_behind(rig):
    route = step(rig, "extra", optional=True), step(rig, "one"), step(rig, "two")
    assert decide(rig, planner_for(rig, *route), "one").until == ("two",)
    planner = planner_for(rig, *route)
    planner.observe(Outcome(subgoal=decide(rig, planner), cause=Cause.NO_EFFECT))
    assert decide(rig, planner).until == ("one",)


def test_a_step_that_keeps_failing_goes_to_the_fallback_and_is_tried_again(rig):
    planner = planner_for(rig, step(rig, "one"))
    for _ in range(3):
        planner.observe(Outcome(subgoal=decide(rig, planner), cause=Cause.BLOCKED))
    with pytest.raises(NoDecision, match="keeps failing"):
        decide(rig, planner)
    assert decide(rig, planner).until == ("one",)


def test_a_lost_battle_is_answered_with_training_that_outlasts_a_restart(rig):
    planner, other = planner_for(rig, step(rig, "one")), planner_for(rig, step(rig, "one"))
    planner.observe(Outcome(subgoal=decide(rig, planner), cause=Cause.LOST_BATTLE, foe_level=9))
    other.restore(planner.state())
    assert isinstance(decide(rig, other), Train | TalkTo)


def test_a_worn_party_is_healed_first(rig):
    worn = (replace(rig.now.party[0], hp=1),)
    assert decide(rig, planner_for(rig, step(rig, "one")), party=worn, bag={}) == Heal()


def test_a_step_is_left_out_unless_its_condition_holds_and_then_passes_no_other(rig):
    route = step(rig, "extra", optional=True), step(rig, "one", when=("fiery",)), step(rig, "two")
    assert decide(rig, planner_for(rig, *route), "extra", "fiery").until == ("one",)
    assert decide(rig, planner_for(rig, *route), "extra").until == ("two",)
    assert decide(rig, planner_for(rig, *route), "one").until == ("extra",)


def test_a_checkpoint_from_another_route_resumes(rig):
    planner = planner_for(rig, step(rig, "one", optional=True), step(rig, "two"))
    planner.restore({"step": 70, "skipped": [0, 69]})
    planner.observe(Outcome(subgoal=Heal(), cause=Cause.DONE))
    assert decide(rig, planner).until == ("one",)
