"""The OpenAI and replay back ends, and the caps on any model."""

import pytest
from tallgrass.bridge.errors import BadInput
from tallgrass.bridge.events import ModelCall
from tallgrass.planner.factory import check_planner

from .mock_ollama import MODEL, play

OPENAI = f"openai:{MODEL}"
KEY = "sk-made-up-0123456789abcdef"


def test_an_openai_server_gets_the_same_prompts_as_ollama(server):
    (ours, director), (theirs, _) = play(250, OPENAI), play(250)
    assert ours.chosen == theirs.chosen
    assert [call.messages for call in ours.logged(ModelCall)] == [
        c.messages for c in theirs.logged(ModelCall)
    ]
    assert (director.decisions["planner"], director.usage.prompt_tokens, server.keys[0]) == (3, 27, None)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("cut off", "cut off"),
        ("not Ollama", "not a chat completion"),
        ("500", "500"),
        ("hang up", "connection failed"),
        ("endless", "over 1 MiB"),
    ],
)
def test_a_fault_of_an_openai_server_is_logged_and_retried(server, fault, words):
    server.faults = [fault]
    first, second = play(50, OPENAI)[0].logged(ModelCall)
    assert words in first.error
    assert second.error is None


def test_the_key_is_sent_and_never_logged_even_if_the_server_echoes_it(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.faults = ["key in error", "part of key", "key in reply"]
    world, director = play(50, OPENAI)
    assert server.keys == [f"Bearer {KEY}"] * 3
    assert KEY[:8] not in f"{world.events} {director.state()} {director.status()}"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "127.0.0.1:1",
        "http://me:hunter2@127.0.0.1:1/v1",
        "http://127.0.0.1:port",
        "http://127.0.0.1:99999",
    ],
)
def test_a_bad_address_is_refused_without_being_shown(monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    with pytest.raises(BadInput, match="Set OPENAI_BASE_URL") as refusal:
        check_planner(OPENAI)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(("status", "words"), [(401, "OPENAI_API_KEY"), (404, "ends in /v1")])
def test_a_server_that_cannot_work_is_refused_at_the_start(server, status, words):
    server.list_status = status
    with pytest.raises(BadInput, match=words):
        check_planner(OPENAI)


def recorded(world, folder):
    lines = [event.model_dump_json() + "\n" for _, event in world.events]
    (folder / "events.jsonl").write_text("".join(lines) + '{"event": "model_call", "mod')
    return f"replay:{folder}"


def test_a_replay_repeats_a_run_and_its_faults_with_no_server(server, tmp_path):
    server.faults = ["cut off", "500", None, *["not JSON"] * 3]
    world, director = play(1500)
    server.die()
    again, replayed = play(1500, recorded(world, tmp_path))
    assert again.chosen == world.chosen
    assert (replayed.decisions["fallback"], replayed.usage.tokens) == (1, director.usage.tokens)


def test_a_replay_says_when_it_has_left_the_recording(server, tmp_path):
    world, _ = play(250, recorded(play(150)[0], tmp_path))
    assert [event.chosen_by for _, event in world.chosen] == ["planner", "planner", "fallback"]
    assert "never saw this prompt" in world.chosen[2][1].reason


def test_only_a_run_with_a_model_can_be_replayed(tmp_path):
    with pytest.raises(BadInput, match="needs a run's folder"):
        check_planner(f"replay:{tmp_path}")
    with pytest.raises(BadInput, match="No model was called"):
        check_planner(recorded(play(150, "explorer")[0], tmp_path))


@pytest.mark.parametrize(
    ("cap", "words"), [({"max_calls": 4}, "4 model calls"), ({"max_tokens": 40}, "40 tokens")]
)
def test_a_cap_ends_the_run_even_between_retries_and_the_fallback_stays_out(server, cap, words):
    server.faults = [None, None, *["not JSON"] * 3]
    _, director = play(10_000, **cap)
    assert words in director.spent
    assert (len(server.requests), director.decisions["planner"], director.decisions["fallback"]) == (4, 2, 0)
