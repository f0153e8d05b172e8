"""The whole agent on the bundled game, in processes of its own."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
from support.run_checks import (
    TALLGRASS,
    assert_bare_pyboy_agrees,
    events_of,
    story_of,
    summary_of,
    tallgrass,
    wait_until,
)

REPEATABLE = ("--seed", "3", "--latency", "90", "--until", "badge-1")


@contextmanager
def running(run, rows, *arguments):
    """A `tallgrass` process whose run has recorded this many more events."""

    def recorded():
        return (run / "events.jsonl").read_bytes().count(b"\n") if (run / "events.jsonl").exists() else 0

    target = recorded() + rows
    with subprocess.Popen([*TALLGRASS, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: recorded() >= target, process)
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    run = tmp_path_factory.mktemp("unbroken")
    assert (
        tallgrass("play", *REPEATABLE, "--out", run, env=os.environ | {"PYTHONHASHSEED": "1"}).returncode == 0
    )
    return story_of(run)


def test_the_defaults_finish_the_game(tmp_path):
    result = tallgrass("play", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "reached its goal" in result.stdout
    (run,) = (tmp_path / "runs").iterdir()
    summary = summary_of(run)
    assert list(summary["milestones"]) == ["starter", "badge-1", "badge-2", "badge-3", "champion"]
    assert summary["policy_share"] >= 0.95
    assert {"subgoal", "outcome", "dialogue", "battle"} <= {event["event"] for event in events_of(run)}
    assert_bare_pyboy_agrees(run)


def test_the_same_seed_and_latency_give_the_same_run(tmp_path, unbroken):
    tallgrass("play", *REPEATABLE, "--out", tmp_path, env=os.environ | {"PYTHONHASHSEED": "2"})
    assert story_of(tmp_path) == unbroken
    assert summary_of(tmp_path)["planner_wait_frames"] >= 90


def test_ctrl_c_and_kill_leave_a_run_that_ends_as_an_unbroken_one(tmp_path, unbroken):
    run = tmp_path / "run"
    with running(run, 1, "play", *REPEATABLE, "--out", run) as process:
        process.kill()
    with running(run, 8, "resume", run) as process:
        process.send_signal(signal.SIGINT)
        assert "tallgrass resume" in process.communicate()[0]
        assert process.returncode == 1
    assert summary_of(run)["outcome"] == "stopped"
    assert_bare_pyboy_agrees(run)
    with running(run, 8, "resume", run) as process:
        process.kill()
    assert not (run / "summary.json").exists()
    assert tallgrass("resume", run).returncode == 0
    assert story_of(run) == unbroken
    assert_bare_pyboy_agrees(run)


def test_two_processes_cannot_write_one_run(tmp_path):
    with running(tmp_path, 0, "play", "--clock", "realtime", "--out", tmp_path) as first:
        wait_until((tmp_path / "run.json").exists, first)
        second = tallgrass("resume", tmp_path)
    assert (second.returncode, "Another process" in second.stderr) == (2, True)


@pytest.mark.ollama
@pytest.mark.skipif("TALLGRASS_TEST_MODEL" not in os.environ, reason="run it with .ci/ollama.sh")
def test_a_real_model_makes_some_decisions(tmp_path):
    def models_choices():
        # The last line may be half written.
        lines = (tmp_path / "events.jsonl").read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event.get("chosen_by") == "planner"]

    planner = f"ollama:{os.environ['TALLGRASS_TEST_MODEL']}"
    with running(tmp_path, 1, "play", "--planner", planner, "--latency", 60, "--out", tmp_path) as process:
        wait_until(lambda: len(models_choices()) >= 3, process)
        process.send_signal(signal.SIGINT)
        process.communicate()
    calls = events_of(tmp_path, "model_call")
    assert sum(call["error"] is None and call["reply_tokens"] > 0 for call in calls) >= 3
    assert summary_of(tmp_path)["model_calls"] == len(calls)
    assert_bare_pyboy_agrees(tmp_path)
