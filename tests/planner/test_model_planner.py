"""A model as the planner, in the toy world. The model layer's own tests are in llm/."""

import os
import threading
from contextlib import closing

import pytest
from support.servers import SPEC
from support.toy_world import World, play
from tallgrass.bridge.events import ModelCall
from tallgrass.bridge.geography import Position
from tallgrass.bridge.io.errors import BadInput
from tallgrass.planner.llm.errors import BadReply
from tallgrass.planner.registry import check_planner
from tallgrass.planner.runtime.controls import nudge, planner_status


@pytest.fixture
def real_model():
    if not (model := os.environ.get("TALLGRASS_TEST_MODEL")):
        pytest.skip("no model in $TALLGRASS_TEST_MODEL: run the tests under .ci/ollama.sh")
    return f"ollama:{model}"


def test_the_model_chooses_is_told_the_outcome_and_is_logged_whole(server):
    world, planner_runner = play(150)
    first, second = world.logged(ModelCall)
    assert (world.chosen[0][1].label, world.chosen[0][1].reason) == ("Go to Town", "why not")
    assert (planner_runner.decisions["planner"], planner_runner.model_calls) == (2, 2)
    assert list(first.messages) == server.requests[0]["messages"]
    assert (first.error, first.prompt_tokens, first.reply_tokens) == (None, 9, 3)
    assert "Go to Town: done" in second.messages[-1]["content"]


def test_in_real_time_the_game_goes_on_while_the_model_thinks(server):
    asked, world = threading.Event(), World()
    server.faults = [lambda: asked.set() or "hang"]
    with closing(world.direct(planner=SPEC, clock="realtime")) as planner_runner:
        world.play(planner_runner, 500)
        assert asked.wait(60)
    assert (world.frame, planner_runner.wait_frames, world.chosen) == (500, 490, [])
    assert [call.error for call in world.logged(ModelCall)] == ["cancelled"]


def test_a_fixed_latency_repeats_exactly(server):
    runs = [play(1000, clock=clock, latency=130)[0].chosen for clock in ("fast", "fast", "realtime")]
    assert runs[0] == runs[1] == runs[2] != []


def test_one_option_needs_no_model(server):
    world = World()
    world.change("starter", "has:Ring", position=Position("peak", 0, 0))
    with closing(world.direct(planner=SPEC, knowledge="none")) as planner_runner:
        world.survey = lambda now: Cornered(now)
        world.play(planner_runner, 50)
    assert (planner_runner.decisions["forced"], server.requests) == (1, [])


class Cornered(World.survey):
    def to_thing(self, thing):
        return None


def test_a_nudge_reaches_the_next_prompt_and_the_status_counts_the_calls(server):
    world = World()
    with closing(world.direct(planner=SPEC, clock="pause")) as planner_runner:
        world.play(planner_runner, 50)
        nudge(planner_runner, "Try the\nsmith, $goal")
        world.play(planner_runner, 100)
        with pytest.raises(BadInput, match="500 characters"):
            nudge(planner_runner, "x" * 501)
    first, second = (request["messages"][-1]["content"] for request in server.requests)
    assert "operator" not in first
    assert "The operator says: Try the smith, $goal\n" in second
    assert planner_status(planner_runner).items() >= {"calls": 2, "tokens": 24}.items()


@pytest.mark.ollama
def test_a_real_model_makes_its_own_choices(real_model):
    world, planner_runner = play(250, real_model, planner_timeout=300)
    assert planner_runner.decisions["planner"] == 3
    assert all(call.prompt_tokens and call.reply_tokens for call in world.logged(ModelCall))


@pytest.mark.ollama
def test_a_real_reply_that_runs_out_of_tokens_counts_as_cut_off(real_model):
    with pytest.raises(BadReply, match=r"cut off\. Raise --reply-tokens"):
        play(10, real_model, planner_timeout=300, reply_tokens=2)


@pytest.mark.ollama
def test_a_real_server_without_the_model_is_refused(real_model):
    with pytest.raises(BadInput, match="ollama pull absent"):
        check_planner("ollama:absent")
