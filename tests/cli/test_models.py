"""Models in whole runs of the bundled game, against stand-ins for their servers."""

import json
import re
import subprocess
import threading
import time
from math import inf
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.run_checks import (
    TALLGRASS,
    assert_bare_pyboy_agrees,
    contents_of,
    events_of,
    summary_of,
    wait_until,
)
from support.servers import AnthropicServer, Calls, GeminiServer, OllamaServer, OpenAIServer, Refusal, act
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.baselines.flat import play_flat
from tallgrass.experiments.run import checkpoints
from tallgrass.planner.llm import client

KEY = "sk-made-up-0123456789abcdef"
FRAMES, LATENCY = 1200, 30
SHORT = ("--executor", "astar", "--latency", LATENCY, "--max-frames", FRAMES)
RUN = Path("run")
AHEAD = 3  # calls before a plan that is asked for while a subgoal runs


def inputs_of(run):
    return (run / "inputs.csv").read_text()


def choosers(run):
    return {event["chosen_by"] for event in events_of(run, "subgoal")} - {"forced"}


def write_model_file(server, rest="", name=None):
    head = f'provider = "{server.provider}"\nname = "{name or server.model}"\naddress = "{server.address}"\n'
    Path("model.toml").write_text(head + rest)
    return "model:model.toml"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """A run whose server never failed."""
    run = tmp_path_factory.mktemp("unbroken")
    with OllamaServer() as server, pytest.MonkeyPatch.context() as patch:
        server.point_at(patch)
        summary = play(
            Settings(planner=server.spec, executor="astar", latency=LATENCY, max_frames=FRAMES), run
        )
    assert summary.decisions["planner"] > 4
    return run


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        (OllamaServer, "play --planner"),
        (OpenAIServer, "play --planner-fallback explorer --planner"),
        (GeminiServer, "play --advisor"),
        (AnthropicServer, "quiz --planner"),
        (OpenAIServer, "doctor --executor astar --planner"),
        (OllamaServer, "doctor --executor astar --advisor"),
    ],
)
def test_a_server_that_refuses_every_call_is_status_2_with_its_words(command, serve, tmp_path, kind, line):
    server = serve(kind)
    server.always = "400"
    status, out, err = command(*line.split(), server.spec)
    assert status == 2
    assert "400: this account may not use this model." in out + err
    assert list(tmp_path.iterdir()) == []


def test_a_model_that_cannot_choose_is_status_2(command, serve, tmp_path):
    server = serve()
    server.always = "not JSON"
    status, _, err = command("play", "--planner", server.spec)
    assert (status, "no usable reply" in err, list(tmp_path.iterdir())) == (2, True, [])


def test_doctor_makes_one_call_with_the_settings_given(command, serve):
    server = serve(OpenAIServer)
    status, out, _ = command("doctor", "--executor", "astar", "--planner", server.spec, "--temperature", 0.7)
    assert (status, [request["temperature"] for request in server.requests]) == (0, [0.7])
    assert f"{server.model} at {server.address} answered" in out


@pytest.mark.parametrize(
    ("kind", "fault", "words"),
    [
        (OpenAIServer, "spent", "You exceeded your current quota"),
        (AnthropicServer, "spent", "Your credit balance is too low"),
        (OpenAIServer, "402", "Insufficient credits"),
        (OllamaServer, "401", "the key is not valid"),
        (OllamaServer, "503", "the server is busy"),
        (OllamaServer, "not an option", "--planner-fallback explorer"),
    ],
)
def test_a_lasting_fault_stops_a_run_that_resumes_as_an_unbroken_one(
    command, serve, unbroken, kind, fault, words
):
    server = serve(kind)
    server.faults, server.always = [None] * 4, fault
    status, out, _ = command("play", "--planner", server.spec, *SHORT, "--out", RUN)
    assert (status, words in out, "tallgrass resume run" in out) == (1, True, True)
    assert (summary_of(RUN)["outcome"], choosers(RUN)) == ("stopped", {"planner"})
    assert 0 < summary_of(RUN)["frames"] < FRAMES
    assert_bare_pyboy_agrees(RUN)

    before = contents_of(RUN)
    assert (command("resume", RUN)[0], contents_of(RUN)) == (2, before)

    server.always = None
    command("resume", RUN)
    assert inputs_of(RUN) == inputs_of(unbroken)


@pytest.mark.parametrize(
    ("faults", "cap"), [(["401"], ()), (["not JSON"] * 3, ()), ([], ("--max-calls", AHEAD))]
)
def test_no_checkpoint_is_taken_without_a_plan_that_failed(
    command, serve, unbroken, monkeypatch, faults, cap
):
    """The run would ask for it later when it is resumed, and so play another game."""

    def checkpoint_from_now_on():
        monkeypatch.setattr(checkpoints, "time", SimpleNamespace(**vars(time) | {"monotonic": lambda: inf}))

    monkeypatch.setattr(checkpoints, "NEAR_BUDGET", 0)
    server = serve()
    server.faults = [None] * AHEAD + [checkpoint_from_now_on, *faults]
    command("play", "--planner", server.spec, *SHORT, *cap, "--out", RUN)
    monkeypatch.setattr(checkpoints, "time", time)
    command("resume", RUN, "--max-calls", 999)
    assert events_of(RUN, "resumed")[0]["frame"] > 0
    assert inputs_of(RUN) == inputs_of(unbroken)
    kept = summary_of(RUN)["model_calls"] - summary_of(RUN)["dropped_calls"]
    assert kept == summary_of(unbroken)["model_calls"]


def test_the_calls_that_a_resume_goes_back_on_still_count_in_the_totals(command, serve, unbroken):
    server = serve()
    server.faults = [None] * 4 + ["not JSON"] * 3
    command("play", "--planner", server.spec, *SHORT, "--out", RUN)
    first = summary_of(RUN)
    _, out, _ = command("resume", RUN)
    summary, checks = summary_of(RUN), 2
    assert summary["dropped_calls"] >= 3 and "dropped by a resume" in out
    assert summary["model_calls"] == len(server.requests) - checks
    assert summary["model_calls"] == len(events_of(RUN, "model_call")) + summary["dropped_calls"]
    assert summary["model_tokens"]["prompt"] > first["model_tokens"]["prompt"]


def test_a_server_that_is_killed_and_started_again_gives_the_inputs_of_an_unbroken_run(
    unbroken, tmp_path, monkeypatch
):
    run, log = tmp_path / "run", tmp_path / "log"
    with OllamaServer() as server, log.open("w") as output:
        server.point_at(monkeypatch)
        server.faults = [None] * 3 + [lambda: server.die() or "hang up"]
        line = [*TALLGRASS, "play", "--planner", server.spec, *map(str, SHORT), "--out", run]
        with subprocess.Popen(line, stdout=output, stderr=output) as process:
            try:
                wait_until(lambda: log.read_text().count(f"Waiting for {server.model}") >= 2, process)
                server.start()
                process.wait(300)
            finally:
                process.kill()
    assert inputs_of(run) == inputs_of(unbroken)
    assert summary_of(run)["decisions"] == summary_of(unbroken)["decisions"]
    assert "connection failed" in events_of(run, "model_wait")[0]["cause"]


def test_in_real_time_the_game_stands_still_while_a_server_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.05)
    monkeypatch.setattr("tallgrass.envs.emulator.clocks.FRAME_SECONDS", 1 / 2000)
    with OllamaServer() as server:
        server.point_at(monkeypatch).faults = [None, *["503"] * 4, "401"]
        summary = play(Settings(planner=server.spec, executor="astar", clock="realtime"), tmp_path)
    # The first wait may begin in the middle of a tick.
    *_, third, fourth = (event["frame"] for event in events_of(tmp_path, "model_wait"))
    assert (summary.stopped_by, third) == ("server", fourth)


def test_ctrl_c_ends_a_wait_and_the_run_resumes_as_an_unbroken_one(command, unbroken, monkeypatch):
    stop = threading.Event()
    with OllamaServer() as server:
        busy = Refusal(429, "slow down", headers={"Retry-After": 500})
        server.point_at(monkeypatch).faults = [None] * 3 + [lambda: stop.set() or busy]
        settings = Settings(planner=server.spec, executor="astar", latency=LATENCY, max_frames=FRAMES)
        assert play(settings, RUN, stop=stop).outcome == "stopped"
        command("resume", RUN)
    assert inputs_of(RUN) == inputs_of(unbroken)


def test_a_run_records_its_model_tokens_and_cost_and_never_the_key(command, serve, monkeypatch, caplog):
    server = serve(OpenAIServer, key=KEY)
    monkeypatch.setenv("MY_KEY", KEY)
    spec = write_model_file(server, 'key_variable = "MY_KEY"\nprices = {prompt = 1000, reply = 2000}')
    server.faults = [None, "key in reply", Refusal(503, f"no worker for {KEY}"), None, "part of key"]
    status, out, err = command("play", "--planner", spec, "--temperature", 0.9, *SHORT, "--out", RUN)
    model = json.loads((RUN / "run.json").read_text())["models"]["planner"]
    wanted = {"provider": "openai", "name": server.model, "address": server.address, "temperature": 0.9}
    assert model.items() >= wanted.items()
    call, summary = events_of(RUN, "model_call")[0], summary_of(RUN)
    assert (call["address"], call["settings"]["temperature"], call["cost"]) == (server.address, 0.9, 0.015)
    assert (summary["model_tokens"], summary["model_cost"]) == ({"prompt": 18, "reply": 6}, 0.03)
    assert (status, "tokens: prompt 18, reply 6; cost: $0.0300" in out) == (1, True)
    assert "the planner made 100.0%" in out
    written = b"".join(path.read_bytes() for path in RUN.rglob("*") if path.is_file())
    for text in (written, (out + err).encode(), caplog.text.encode()):
        assert (b"[key]" in text, KEY[:8].encode() in text) == (True, False)


def test_usage_that_is_not_reported_is_shown_as_unknown_and_the_cap_ends_the_run(command, serve):
    server = serve(OpenAIServer)
    server.reports_usage = False
    status, out, _ = command("play", "--planner", server.spec, "--max-tokens", 500, *SHORT, "--out", RUN)
    assert (status, "500 tokens is reached" in out, "tokens: unknown; cost: unknown" in out) == (
        1,
        True,
        True,
    )
    assert summary_of(RUN)["model_tokens"] == {"prompt": None, "reply": None}


def test_resume_refuses_another_model_and_follows_a_server_that_moved(command, serve, unbroken):
    old, new = serve(), serve()
    old.faults = [None] * 3 + ["401"]
    command("play", "--planner", write_model_file(old), *SHORT, "--out", RUN)
    old.die()
    before = contents_of(RUN)
    for change, words in [({"name": "other"}, "name"), ({"rest": "temperature = 1"}, "temperature")]:
        write_model_file(new, **change)
        status, _, err = command("resume", RUN)
        assert (status, f"The {words} in --planner" in err, contents_of(RUN)) == (2, True, before)
    write_model_file(new)
    command("resume", RUN)
    assert inputs_of(RUN) == inputs_of(unbroken)
    assert events_of(RUN, "model_call")[-1]["address"] == new.address


def test_a_replay_presses_the_same_buttons_and_stops_where_its_recording_ends(command, unbroken):
    command("play", "--planner", f"replay:{unbroken}", *SHORT, "--out", RUN)
    assert inputs_of(RUN) == inputs_of(unbroken)
    status, out, _ = command("resume", RUN, "--max-frames", 10 * FRAMES)
    assert (status, "never saw this prompt" in out, choosers(RUN)) == (1, True, {"planner"})


def interface_of(run):
    return json.loads((run / "run.json").read_text())["interface"]


def test_a_run_with_tools_resumes_and_replays_as_an_unbroken_one(command, serve, monkeypatch):
    def respond(request):
        if request["messages"][-1].get("tool_name") == "lookup":
            return Calls(act("press down left" if request["options"]["seed"] % 2 else "press up right"))
        return Calls(("note", {"text": "Still here."}), ("lookup", {"query": "places"}))

    monkeypatch.setattr(checkpoints, "NEAR_BUDGET", FRAMES // 3)
    server, whole, again = serve(tools=True), Path("whole"), Path("again")
    server.respond = respond
    _, out, _ = command("play", "--planner", server.spec, *SHORT, "--out", whole)
    assert (interface_of(whole), re.search("interface +tools", out) is not None) == ("tools", True)
    assert summary_of(whole)["tool_calls"]["act"] > 3

    server.faults = [None] * (len(server.requests) - 1) + ["401"]
    command("play", "--planner", server.spec, *SHORT, "--out", RUN)
    assert summary_of(RUN)["stopped_by"] == "server"
    command("resume", RUN)
    assert events_of(RUN, "resumed")[0]["frame"] > 0
    assert [call["id"] for call in events_of(RUN, "model_call")] == [
        call["id"] for call in events_of(whole, "model_call")
    ]
    server.die()
    command("play", "--planner", f"replay:{RUN}", *SHORT, "--out", again)
    assert inputs_of(RUN) == inputs_of(again) == inputs_of(whole)
    assert interface_of(again) == "tools"


@pytest.mark.parametrize("is_older", [False, True])
def test_a_run_that_had_the_menu_keeps_it(command, serve, unbroken, is_older):
    server = serve()
    server.faults = [None] * 3 + ["401"]
    command("play", "--planner", server.spec, *SHORT, "--out", RUN)
    if is_older:
        manifest = json.loads((RUN / "run.json").read_text())
        del manifest["interface"], manifest["settings"]["interface"]
        (RUN / "run.json").write_text(json.dumps(manifest))
    serve(tools=True)
    command("resume", RUN)
    assert (interface_of(RUN), inputs_of(RUN)) == ("menu", inputs_of(unbroken))


def test_tools_for_a_model_without_them_is_status_2(command, serve, tmp_path):
    status, _, err = command("play", "--planner", serve(OpenAIServer).spec, "--interface", "tools")
    assert (status, "requires --jinja" in err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize("line", ["quiz --limit 1 --planner", "doctor --executor astar --advisor"])
def test_the_quiz_and_the_advisor_get_no_tools(command, serve, line):
    server = serve(tools=True)
    assert command(*line.split(), server.spec)[0] == 0
    assert not any(request.get("tools") for request in server.requests)


def test_a_server_that_is_lost_in_a_quiz_gives_no_score(command, serve):
    server = serve()
    server.faults = [None, None, *["not JSON"] * 3]
    status, out, _ = command("quiz", "--planner", server.spec, "--limit", 2, "--json")
    assert (status, json.loads(out)["unanswered"], json.loads(out)["model"]["address"]) == (
        0,
        1,
        server.address,
    )
    server.faults = [None, None, "401"]
    status, out, err = command("quiz", "--planner", server.spec, "--limit", 2)
    assert (status, out, "the key is not valid" in err) == (1, "", True)


@pytest.mark.parametrize(("faults", "cause"), [(["not JSON"] * 3, "reply"), (["401"], "server")])
def test_the_flat_baseline_stops_unless_a_fallback_is_asked_for(serve, tmp_path, faults, cause):
    def played(fallback):
        server.faults = [None, "500", *faults]
        settings = Settings(planner=f"flat:{server.spec}", planner_fallback=fallback, max_calls=6)
        return play_flat(settings, tmp_path / fallback, threading.Event())

    server = serve()
    alone, helped = played("none"), played("explorer")
    assert (alone.outcome, alone.stopped_by, alone.decisions) == (
        "stopped",
        cause,
        {"planner": 1, "fallback": 0},
    )
    assert (helped.outcome, helped.decisions["fallback"]) == ("budget", 1)
    assert len(events_of(tmp_path / "none", "model_wait")) == 1
