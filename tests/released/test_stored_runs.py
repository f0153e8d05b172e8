"""Runs and knowledge graphs that release 1 stored open, and go on from where they stood."""

import hashlib
import json
from pathlib import Path

import minari
import numpy as np
import pytest
from tallgrass.executor.battle.architecture import FORM, forward
from tallgrass.experiments.api import replay

MODEL_RUNS = ["model", "retried", "fell-back", "battle-model"]
FLAT_RUN = "studies/finished/runs/01-planner-flat-ollama-tiny-latest-seed0"
# Release 1 always had the explorer behind a model. Today that takes an option.
FALLBACK = {"fell-back": "--planner-fallback explorer"}


def summary_of(run):
    return json.loads(Path(run, "summary.json").read_text())


def events_of(run):
    return [json.loads(line) for line in Path(run, "events.jsonl").read_text().splitlines()]


def assert_same_play(run, wanted):
    summary = summary_of(run)
    assert hashlib.sha256(Path(run, "inputs.csv").read_bytes()).hexdigest() == wanted["inputs_sha256"]
    for key in ("frames", "wram_sha256", "model_calls"):
        assert summary[key] == wanted[key], key
    for key in ("decisions", "attacks"):
        assert summary[key].items() >= wanted[key].items(), key


def edges(graph):
    """Without any keys that were added since."""
    keys = ("world", "subject", "relation", "object", "source")
    return {tuple(edge[key] for key in keys) for edge in graph["edges"]}


@pytest.mark.parametrize(
    "run", [*(f"runs/{name}" for name in ["explorer", "from-state", *MODEL_RUNS]), FLAT_RUN]
)
def test_a_run_replays_to_the_same_memory(run):
    stored, verdict = summary_of(run), replay(Path(run))
    assert verdict.reproduces
    assert (verdict.frames, verdict.wram_sha256) == (stored["frames"], stored["wram_sha256"])


@pytest.mark.parametrize("name", ["explorer", "from-state", *MODEL_RUNS])
def test_a_resumed_run_goes_on_from_where_it_stood(name, tallgrass, expected, model_server):
    run, unbroken = Path("runs", name), expected["unbroken"][name]
    stored = events_of(run)
    tallgrass(f"resume {run} --until champion --max-frames {unbroken['frames']} {FALLBACK.get(name, '')}", 1)
    # Today's planners choose otherwise from here on, so the presses are not those of the unbroken run.
    assert summary_of(run)["frames"] == unbroken["frames"] and replay(run).reproduces
    if name in MODEL_RUNS:
        assert summary_of(run)["model_calls"] > sum(event["event"] == "model_call" for event in stored)
    else:
        done = [
            event["outcome"]["cause"]
            for event in events_of(run)[len(stored) :]
            if event["event"] == "outcome"
        ]
        assert "done" in done
    # A run that started over would have the same inputs too.
    events = events_of(run)
    kept = [event["event"] for event in events].index("resumed")
    assert events[kept]["frame"] > 0 and events[:kept] == stored[:kept]


@pytest.mark.parametrize("name", MODEL_RUNS)
def test_logged_replies_play_the_same_run_without_a_server(name, tallgrass):
    run = Path("runs", name)
    stored, battle = summary_of(run), json.loads((run / "run.json").read_text())["settings"]["battle"]
    options = f"--latency 40 --battle {battle} --max-frames {stored['frames']} {FALLBACK.get(name, '')}"
    summary = tallgrass(f"play --planner replay:{run} {options} --out again --json", 1)
    assert Path("again/inputs.csv").read_bytes() == (run / "inputs.csv").read_bytes()
    for key in ("decisions", "attacks"):
        assert summary[key].items() >= stored[key].items(), key


@pytest.mark.parametrize("path", ["memory.sqlite", "runs/explorer"])
def test_a_knowledge_graph_has_every_entry(path, tallgrass, expected):
    assert edges(tallgrass(f"knowledge {path} --json")) == edges(expected["knowledge"][path])


def test_a_memory_file_guides_the_next_run_and_grows(tallgrass, expected):
    options = "--knowledge none --battle rules --latency 0 --max-frames 5000"
    tallgrass(f"play {options} --memory memory.sqlite --out next", 1)
    assert_same_play("next", expected["second_run_with_memory"])
    assert edges(tallgrass("knowledge memory.sqlite --json")) > edges(expected["knowledge"]["memory.sqlite"])


def test_policy_files_play_and_compute_what_they_did(tallgrass):
    policies = "--executor navigate.safetensors --battle battle.safetensors"
    tallgrass(f"play {policies} --seed 2 --latency 0 --max-frames 5000 --out run", 1)
    assert {event["result"] for event in events_of("run") if event["event"] == "battle"} == {"won"}
    episodes = minari.MinariDataset("dataset/battle-train-v0/data")
    observations = np.concatenate([one.observations[:-1] for one in episodes])
    logits = forward(np, FORM.load(Path("battle.safetensors")), observations)[0]
    assert logits[:, :2].sum(0) == pytest.approx([-1.2097, 13.6779], abs=1e-3)  # by release 1's own code


def test_runs_become_a_dataset(tallgrass):
    report = tallgrass("dataset runs/from-state runs/retried --test-share 0 --out new --json")
    assert [(run["frames"], run["drift"]) for run in report["runs"]] == [(1500, None), (3000, None)]
    assert all(run["transitions"]["navigate"] for run in report["runs"])
