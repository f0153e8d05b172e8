"""The ladder and intentions, with a model that talks to the same person for ever."""

import json
from contextlib import closing

import pytest
from support.servers import SPEC
from support.toy_world import World, creature, play, snapshot
from tallgrass.bridge.events import IntentionChanged, ModelCall, RungReached
from tallgrass.bridge.outcomes import Cause, Outcome
from tallgrass.planner.llm.errors import BadReply, ServerError
from tallgrass.planner.memory.intention import BUDGET
from tallgrass.planner.runtime.controls import answer_help, planner_status
from tallgrass.planner.runtime.state import NUDGE

SMITH = "Talk to Smith in Town"


@pytest.fixture
def stubborn(server):
    server.choose = lambda labels: next((one for one in labels if SMITH.startswith(one)), min(labels))
    return World(snapshot("town", party=(creature(),)))


def failing(cause):
    return lambda subgoal: Outcome(subgoal=subgoal, cause=cause)


def rungs(world):
    return [event.rung for event in world.logged(RungReached)]


def prompts(world):
    return [call.messages[-1]["content"] for call in world.logged(ModelCall)]


def test_every_rung_is_climbed_in_order_and_the_end_has_a_diagnosis(stubborn):
    stubborn.mishaps = [failing(Cause.NO_EFFECT)] * 100
    world, planner_runner = play(100_000, world=stubborn, advisor=SPEC, advisor_calls=2)
    assert rungs(world) == ["remember", "loop", "nudge", "think", "advisor", "operator", "stuck"]
    assert f"{SMITH} (60 times)" in planner_runner.stuck
    assert planner_runner.decisions["advisor"] == 2
    thinks = ["thoughts" in call.reply_schema["properties"] for call in world.logged(ModelCall)]
    assert thinks.index(True) == 8
    assert "tried 3 times for nothing" in prompts(world)[4]
    assert f"The ladder says: {NUDGE}" in prompts(world)[6]
    assert f"The advisor says: {SMITH}. why not" in prompts(world)[12]
    assert 'may be wrong:\n- "Nobody is home."' in prompts(world)[9]


def test_a_loop_stays_on_the_menu_but_last_and_is_not_echoed_and_the_model_warms(server, stubborn):
    world, _ = play(650, world=stubborn)
    assert [
        call.reply_schema["properties"]["choice"]["enum"][-1] for call in world.logged(ModelCall)[2:]
    ] == ["Talk to Smith"] * 5
    assert [text.count(f"{SMITH}: done") for text in prompts(world)[:4]] == [0, 1, 0, 0]
    warmth = [request["options"]["temperature"] for request in server.requests]
    assert warmth == pytest.approx([0.3, 0.3, 0.3, 0.55, 0.8, 1, 1])


def test_a_real_change_forgets_the_loop(stubborn):
    def news(subgoal):
        stubborn.change("a-door-opened")
        return stubborn.perform(subgoal)

    stubborn.mishaps = [stubborn.perform] * 7 + [news]
    world, planner_runner = play(850, world=stubborn)
    before, after = prompts(world)[-2:]
    assert "ladder says" in before
    assert "ladder says" not in after
    assert "for nothing" not in after
    assert planner_status(planner_runner)["rung"] is None


def test_a_fault_of_the_executor_is_reported_as_that_and_gets_no_advice(stubborn):
    stubborn.mishaps = [failing(Cause.STALLED)] * 100
    world, planner_runner = play(100_000, world=stubborn, advisor=SPEC)
    assert rungs(world) == ["remember", "executor", "stuck"]
    assert f"The executor keeps failing at {SMITH} (stalled)" in planner_runner.stuck
    assert planner_runner.decisions["advisor"] == 0


def test_an_advisor_of_rules_gets_a_stubborn_planner_moving(stubborn):
    world, planner_runner = play(1300, world=stubborn, advisor="explorer")
    advised = [event.label for _, event in world.chosen if event.chosen_by == "advisor"]
    assert advised == ["Talk to Elder in Home"]
    assert planner_runner.rungs["advisor"] == 1


@pytest.mark.parametrize(("faults", "error"), [(["401"], ServerError), (["not JSON"] * 3, BadReply)])
def test_an_advisor_that_fails_stops_the_run(server, stubborn, faults, error):
    server.faults = [None] * 12 + faults
    with pytest.raises(error):
        play(1350, world=stubborn, advisor=SPEC)
    assert [event.chosen_by for _, event in stubborn.chosen] == ["planner"] * 12


def test_with_a_fallback_an_advisor_that_fails_costs_one_call_and_the_planner_goes_on(server, stubborn):
    server.faults = [None] * 12 + ["401"]
    _, planner_runner = play(1350, world=stubborn, advisor=SPEC, planner_fallback="explorer")
    assert (planner_runner.decisions["planner"], planner_runner.model_calls) == (14, 15)


def test_the_operator_is_asked_and_the_answer_closes_the_request(stubborn):
    with closing(stubborn.direct(planner=SPEC, clock="pause")) as planner_runner:
        stubborn.play(planner_runner, 2250)
        status = json.loads(json.dumps(planner_status(planner_runner)))
        assert (status["rung"], status["leads"]) == ("operator", ["Smith: not found yet: Ring"])
        assert SMITH in status["help"]
        answer_help(planner_runner, "Look in the city.")
        stubborn.play(planner_runner, 100)
    assert planner_status(planner_runner)["help"] is None
    assert "The operator says: Look in the city." in prompts(stubborn)[-1]


def test_without_feedback_the_ladder_learns_of_no_failure(stubborn):
    stubborn.mishaps = [failing(Cause.STALLED)] * 10
    world, _ = play(950, world=stubborn, feedback="none")
    assert "executor" not in rungs(world)
    assert "stalled" not in "".join(prompts(world))


def test_an_intention_outlasts_a_loss_and_upkeep():
    world, planner_runner = play(100_000, "explorer")
    planner_runner.step(world, world.frame)
    boss = [event.change for event in world.logged(IntentionChanged) if "Boss" in event.label]
    assert boss == ["made", "achieved"]


def test_an_intention_has_a_budget(stubborn):
    stubborn.mishaps = [failing(Cause.NO_EFFECT)] * 100
    world, _ = play(100 * BUDGET + 50, world=stubborn)
    assert [event.change for event in world.logged(IntentionChanged)] == ["made", "spent", "made"]
    assert f"You set out to: {SMITH} ({BUDGET - 1} turns left" in prompts(world)[1]


def test_dropping_an_intention_takes_a_reason(server, stubborn):
    stubborn.mishaps = [failing(Cause.NO_EFFECT)]
    server.choose = lambda labels: "Talk to Smith" if len(server.requests) == 1 else "Go to Home"
    server.faults = ["no reason"] * 2
    world, _ = play(150, world=stubborn)
    errors = [call.error for call in world.logged(ModelCall)]
    assert errors == [None, "it dropped its intention without a reason", None]
    assert world.logged(IntentionChanged)[1] == IntentionChanged(
        change="dropped", label=SMITH, reason="why not"
    )
