"""The planner benchmark, and the results that are shipped with it."""

import json
from dataclasses import replace

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.cli.main import app
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.study.benchmark import definition
from tallgrass.experiments.study.benchmark.definition import benchmark_study, shipped_scores
from tallgrass.experiments.study.benchmark.scores import benchmark_table
from tallgrass.planner.local.spec import weights_sha256
from tallgrass.planner.options.listing import MENU_VERSION
from typer.testing import CliRunner

STALE = "Play the benchmark again: make results PLAY=benchmark"


def command(*arguments):
    return CliRunner().invoke(app, ["study", "benchmark", *map(str, arguments)], catch_exceptions=False)


def test_the_shipped_results_are_of_todays_menu_adapter_and_play(tmp_path):
    study, shipped = benchmark_study("explorer", {}), {one.planner: one for one in shipped_scores()}
    for planner, scores in shipped.items():
        assert [run.seed for run in scores.runs] == study.seeds
        assert (scores.menu_version, scores.weights_sha256) == (MENU_VERSION, weights_sha256(planner)), STALE
    shortest = min(shipped["explorer"].runs, key=lambda run: run.frames)
    assert play(Settings(**study.base, seed=shortest.seed), tmp_path).frames == shortest.frames, STALE


def test_a_dry_run_says_the_cost_and_calls_nothing(serve, tmp_path):
    server = serve()
    done = command("--planner", server.spec, "--dry-run", "--json", "--out", tmp_path / "out")
    calls = json.loads(done.stdout)["calls"]
    assert 0 < calls["like_local"] < calls["like_random"] < calls["most"] == 12_000
    assert "at most 12,000 model calls" in done.stderr
    assert not server.requests and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "needs --planner"),
        (("--planner", "hints", "--seed", 1), "its own seeds"),
        (("--planner", "hints", "--set", "knowledge=backbone"), "cannot change knowledge"),
        (("--planner", "hints", "--set", "max_calls=5"), "cannot change max_calls"),
    ],
)
def test_it_cannot_be_changed(arguments, words):
    with pytest.raises(BadInput, match=words):
        command(*arguments)


def test_a_models_row_stands_beside_the_shipped_ones(serve, no_workers, monkeypatch, tmp_path):
    def brief(planner, options):
        return replace(study := benchmark_study(planner, options), base={**study.base, "max_calls": 1})

    monkeypatch.setattr(definition, "benchmark_study", brief)
    options = ("--set", "interface=menu", "--json", "--out", tmp_path)
    *others, own = json.loads(command("--planner", serve().spec, *options).stdout)["benchmark"]
    assert [row["planner"] for row in others] == list(definition.SHIPPED)
    assert own["planner"] == "ollama:tiny:latest, interface=menu"
    # A run that a cap ended early must not look fast.
    assert (own["reached"], own["calls"], own["frames"]) == (0, 1, 120_000) and own["tokens"] > 0
    assert own["frames_minus_control"] == pytest.approx(120_000 - others[2]["frames"])
    assert own["planner"] in (tmp_path / "tables/benchmark.md").read_text()


def test_a_row_says_when_another_decided():
    scores = shipped_scores()[0]
    runs = [run.model_copy(update={"decisions": {"planner": 3, "fallback": 1}}) for run in scores.runs]
    [row] = benchmark_table([scores.model_copy(update={"runs": runs})]).rows
    assert row["planner"] == "random (made only 75% of the decisions)"
