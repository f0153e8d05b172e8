import os
import time
from contextlib import closing

import pytest
from tallgrass.bridge.errors import BadInput
from tallgrass.bridge.events import ModelCall
from tallgrass.bridge.geography import Position
from tallgrass.planner import model_planner
from tallgrass.planner.consultant import ATTEMPTS
from tallgrass.planner.factory import check_planner

from .mock_ollama import MODEL, SPEC, play
from .toy_world import World

FAULTS = {
    "empty": "was empty",
    "cut off": "cut off",
    "not JSON": "not the JSON",
    "wrong shape": "not the JSON",
    "not an option": "not an option",
    "not Ollama": "not Ollama's",
    "500": "500: the runner crashed",
    "hang up": "connection failed",
    "hang": "no reply within",
}


@pytest.fixture
def real_model():
    if not (model := os.environ.get("TALLGRASS_TEST_MODEL")):
        pytest.skip("no model in $TALLGRASS_TEST_MODEL: run the tests under .ci/ollama.sh")
    return f"ollama:{model}"


def test_the_model_chooses_is_told_the_outcome_and_is_logged_whole(server):
    world, director = play(150)
    first, second = world.logged(ModelCall)
    assert (world.chosen[0][1].label, world.chosen[0][1].reason) == ("Go to Town", "why not")
    assert (director.decisions["planner"], director.model_calls) == (2, 2)
    assert list(first.messages) == server.requests[0]["messages"]
    assert (first.error, first.prompt_tokens, first.reply_tokens) == (None, 9, 3)
    assert "Go to Town: done" in second.messages[-1]["content"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_logged_retried_and_answered_by_the_fallback(server, fault):
    server.faults = [fault] * ATTEMPTS
    world, director = play(50, planner_timeout=0.05 if fault == "hang" else 60)
    assert [FAULTS[fault] in call.error for call in world.logged(ModelCall)] == [True] * ATTEMPTS
    assert (director.decisions["planner"], director.decisions["fallback"]) == (0, 1)
    assert FAULTS[fault] in world.chosen[0][1].reason


def test_a_passing_fault_costs_a_retry_with_other_luck(server):
    server.faults = ["500", "not JSON"]
    _, director = play(50)
    assert (director.decisions["planner"], director.model_calls) == (1, 3)
    assert len({request["options"]["seed"] for request in server.requests}) == 3


def test_the_model_takes_over_again_when_the_server_is_back(server):
    server.faults = ["500"] * (ATTEMPTS + 1)
    world, _ = play(250)
    assert [event.chosen_by for _, event in world.chosen] == ["fallback", "fallback", "planner"]


def test_the_run_outlives_its_server(server):
    world = World()
    with closing(world.direct(planner=SPEC, clock="pause")) as director:
        world.play(director, 50)
        server.die()
        world.play(director)
    assert world.won
    assert director.decisions["planner"] == 1
    assert director.model_calls == ATTEMPTS + director.decisions["fallback"]


def test_in_real_time_the_game_goes_on_while_the_server_hangs(server):
    server.faults = ["hang"]
    world = World()
    with closing(world.direct(planner=SPEC, clock="realtime")) as director:
        world.play(director, 500)
        while not server.requests:
            time.sleep(0.001)
    assert (world.frame, director.wait_frames, world.chosen) == (500, 490, [])
    assert [call.error for call in world.logged(ModelCall)] == ["cancelled"]


def test_a_fixed_latency_repeats_exactly(server):
    runs = [play(1000, clock=clock, latency=130)[0].chosen for clock in ("fast", "fast", "realtime")]
    assert runs[0] == runs[1] == runs[2] != []


def test_one_option_needs_no_model(server):
    world = World()
    world.change("starter", "has:Ring", position=Position("peak", 0, 0))
    with closing(world.direct(planner=SPEC, knowledge="none")) as director:
        world.survey = lambda now: Cornered(now)
        world.play(director, 50)
    assert (director.decisions["forced"], server.requests) == (1, [])


class Cornered(World.survey):
    def to_thing(self, thing):
        return None


@pytest.mark.parametrize(
    ("capabilities", "think"), [(["completion"], None), (["completion", "thinking"], False)]
)
def test_thinking_is_turned_off_only_where_it_exists(server, capabilities, think):
    server.capabilities = capabilities
    play(10)
    assert server.requests[0].get("think") is think


def test_what_cannot_work_is_refused_at_the_start_with_the_remedy(server):
    assert MODEL in check_planner(SPEC)
    with pytest.raises(BadInput, match=f"{MODEL}.*`ollama pull absent`"):
        World().direct(planner="ollama:absent")
    server.capabilities = ["embedding"]
    with pytest.raises(BadInput, match="cannot chat"):
        check_planner(SPEC)
    server.die()
    with pytest.raises(BadInput, match="`ollama serve`"):
        World().direct(planner=SPEC)


@pytest.mark.ollama
def test_a_real_model_makes_its_own_choices(real_model):
    world, director = play(250, real_model, planner_timeout=300)
    assert director.decisions["planner"] == 3
    assert all(call.prompt_tokens and call.reply_tokens for call in world.logged(ModelCall))


@pytest.mark.ollama
def test_a_real_reply_that_runs_out_of_tokens_counts_as_cut_off(real_model, monkeypatch):
    monkeypatch.setattr(model_planner, "REPLY_TOKENS", 2)
    world, _ = play(10, real_model, planner_timeout=300)
    assert {call.error for call in world.logged(ModelCall)} == {"the reply was cut off"}


@pytest.mark.ollama
def test_a_real_server_without_the_model_is_refused(real_model):
    with pytest.raises(BadInput, match="ollama pull absent"):
        check_planner("ollama:absent")


def test_a_nudge_reaches_the_next_prompt_and_the_status_counts_the_calls(server):
    world = World()
    with closing(world.direct(planner=SPEC, clock="pause")) as director:
        world.play(director, 50)
        director.nudge("Try the\nsmith, $goal")
        world.play(director, 100)
        with pytest.raises(BadInput, match="500 characters"):
            director.nudge("x" * 501)
    first, second = (request["messages"][-1]["content"] for request in server.requests)
    assert "operator" not in first
    assert "The operator says: Try the smith, $goal\n" in second
    assert director.status().items() >= {"calls": 2, "tokens": 24, "reason": "why not"}.items()
