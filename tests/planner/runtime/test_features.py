"""Each feature of the planner, once switched off, leaves no trace in what the model is sent."""

from base64 import b64decode, b64encode
from dataclasses import replace

import pytest
from support.servers import SPEC, AnthropicServer, OpenAIServer
from support.toy_world import World, creature, play, snapshot
from tallgrass.bridge.events import IntentionChanged, ModelCall, RungReached
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.outcomes import Cause, Conversation, Outcome
from tallgrass.bridge.subgoals import GoTo
from tallgrass.planner.llm.errors import ServerError

PNG = b"\x89PNG, as far as a stand-in can tell"


def run(server, cause=Cause.NO_EFFECT, words="Go away.", turns=12, **options):
    """A model that is rebuffed by the same person every time."""
    server.requests, server.choose = [], lambda labels: "Talk to Smith"
    world = World(snapshot("town", party=(creature(),)))
    said = Conversation(speaker="Smith", thing="town/smith", area="town", text=words)
    world.mishaps = [
        lambda goal: Outcome(subgoal=goal, cause=cause, detail=words, conversations=(said,))
    ] * 99
    return play(100 * turns - 50, world=world, **options)


def prompts(world):
    return [call.messages[-1]["content"] for call in world.logged(ModelCall)]


@pytest.mark.parametrize(("feedback", "same"), [("full", False), ("none", True)])
def test_without_feedback_no_outcome_changes_a_byte_of_any_request(server, feedback, same):
    def sent(*outcome):
        return run(server, *outcome, feedback=feedback)[1].rungs, server.requests

    assert (sent(Cause.LOST_BATTLE, "I lost my ring.") == sent(Cause.STALLED, "Go to the city.")) == same


def test_without_the_journal_no_prompt_shows_the_past(server):
    traces = ("Go away", "Last steps", "last try failed")
    assert all(trace in prompts(run(server)[0])[-1] for trace in traces)
    assert not any(trace in "".join(prompts(run(server, no_journal=True)[0])) for trace in traces)


def test_without_intentions_none_is_made_shown_or_defended(server):
    assert "You set out" in prompts(run(server)[0])[1]
    world, planner_runner = run(server, no_intentions=True)
    assert "You set out" not in "".join(prompts(world))
    assert (world.logged(IntentionChanged), planner_runner.journal.intention) == ([], None)


def test_without_the_ladder_no_rung_is_reached_and_a_hopeless_run_still_ends(server):
    world, planner_runner = run(server, turns=99, no_ladder=True)
    assert (world.logged(RungReached), planner_runner.rungs) == ([], {})
    assert not any("thoughts" in call.reply_schema["properties"] for call in world.logged(ModelCall))
    assert not any(trace in "".join(prompts(world)) for trace in ("for nothing", "ladder says"))
    assert "60 subgoals in a row" in planner_runner.stuck


@pytest.mark.parametrize("options", [{"no_ladder": True, "advisor": "explorer"}, {"no_journal": True}])
def test_a_part_that_needs_a_feature_is_refused_without_it(options, tmp_path):
    with pytest.raises(BadInput, match="cannot go with"):
        World().direct(memory=tmp_path / "memory", **options)


def test_a_tampered_plan_is_the_one_carried_out():
    road = GoTo(area="road")
    world, _ = play(250, "explorer", tamper=lambda decision, *_: replace(decision, subgoal=road))
    assert [outcome.subgoal for outcome in world.outcomes] == [road, road]


def test_ollama_gets_the_screen_only_when_asked_and_only_for_a_model_with_vision(server):
    with pytest.raises(ServerError, match="vision"):
        run(server, screenshots=True, screen=lambda: PNG)
    server.capabilities.append("vision")
    run(server, turns=1, screen=lambda: PNG)
    assert "images" not in server.requests[0]["messages"][-1]
    world, _ = run(server, turns=1, screenshots=True, screen=lambda: PNG)
    assert list(map(b64decode, server.requests[0]["messages"][-1]["images"])) == [PNG]
    assert b64decode(world.logged(ModelCall)[0].image) == PNG


def test_an_openai_server_gets_the_screen_as_a_part_of_the_last_message(serve):
    server = serve(OpenAIServer)
    run(server, turns=1, planner=server.spec, screenshots=True, screen=lambda: PNG)
    words, picture = server.requests[0]["messages"][-1]["content"]
    assert "Options:" in words["text"]
    assert picture["image_url"]["url"] == f"data:image/png;base64,{b64encode(PNG).decode()}"


def test_anthropic_gets_the_screen_as_a_block_that_stays_with_the_prompt_in_a_retry(serve):
    server = serve(AnthropicServer)
    server.faults = ["not JSON"]
    run(server, turns=1, planner=server.spec, screenshots=True, screen=lambda: PNG)
    prompt, _, again = (message["content"] for message in server.requests[1]["messages"])
    assert b64decode(prompt[1]["source"]["data"]) == PNG
    assert [block["type"] for block in again] == ["text"]


def test_no_plan_is_asked_ahead_with_a_screen_that_would_not_match_it(server):
    server.capabilities.append("vision")
    world, _ = play(600, SPEC, clock="fast", latency=40, screenshots=True, screen=lambda: PNG)
    assert {frame - event.asked_at for frame, event in world.chosen} == {40}
