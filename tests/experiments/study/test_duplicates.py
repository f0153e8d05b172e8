"""Runs that are identical count as one sample."""

import pytest
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.run import launch
from tallgrass.experiments.run.folder import RunFolder
from tallgrass.experiments.run.records import Manifest
from tallgrass.experiments.study.analysis.duplicates import mark_duplicates
from tallgrass.experiments.study.design import Arm, Study
from tallgrass.experiments.study.folder import StudyFolder
from tallgrass.experiments.study.rows import Row
from tallgrass.experiments.study.running import run_study

BUDGET = 100
GAME = "10,a 12, 40,up 50,up+b 60, 95,a"


def logged(folder, seed, log, outcome="budget", frames=BUDGET, cartridge="red", state=b"lab"):
    (run := RunFolder(folder.run(str(seed)))).path.mkdir(parents=True)
    facts = {"started": "", "game": "", "policy_sha256": {}, "libraries": {}}
    run.write(run.manifest, Manifest(settings=Settings(), cartridge_sha1=cartridge, **facts))
    run.write(run.start_state, state)
    run.inputs.write_text("\n".join(["frame,buttons", *log.split(), f"{frames},"]))
    return Row(str(seed), Arm("", {}), seed, outcome, frames, "", {}, "", [], {}, None)


@pytest.mark.parametrize(
    ("log", "facts", "same"),
    [
        (GAME, {}, True),
        ("0,a 2, 30,up 40,up+b 50, 85,a 96,b", {}, True),  # it began sooner, and so got further
        ("30,a 32, 60,up 70,up+b 80,", {}, True),
        ("30,a 32, 60,up 80,", {}, False),
        ("10,a 12, 41,up 50,up+b 60, 95,a", {}, False),
        ("10,a 12, 40,up", {"outcome": "failed", "frames": 45}, False),
        (GAME, {"cartridge": "blue"}, False),
        (GAME, {"state": b"gym"}, False),
    ],
)
def test_identical_runs_have_one_start_and_the_same_presses_from_the_first(tmp_path, log, facts, same):
    folder = StudyFolder(tmp_path)
    rows = mark_duplicates([logged(folder, 3, GAME), logged(folder, 4, log, **facts)], folder, BUDGET)
    assert [row.duplicate_of for row in rows] == [None, 3 if same else None]


@pytest.fixture
def from_one_state(tmp_path, no_workers):
    """A base for any seeds from one state on Meadow."""
    play(Settings(executor="astar", max_frames=240), tmp_path / "start")
    return {"state": "start", "cartridge": "start/cartridge.gb", "executor": "astar"}


def test_six_seeds_that_play_one_game_are_one_sample(bench, from_one_state, monkeypatch):
    monkeypatch.setattr(launch, "START_WAITS", 1)  # the seed no longer changes the luck
    base = from_one_state | {"planner": "walkthrough", "until": "starter", "max_frames": 4000}
    study = Study("", range(6), base, {"latency": [300]}, home=bench.path)
    first, late = run_study(study, bench.out).arms
    assert (first.reached, first.samples, late.samples, late.against_base.samples) == (6, 1, 1, 1)
    assert (late.against_base.p_value, late.against_base.distinct) == (1, False)
    assert "6 seeds whose runs differ" in late.against_base.verdict
    assert [row["duplicate_of_seed"] for row in bench.rows()] == ["", *"00000"] * 2
    assert "which leaves 1 of 6" in (bench.out / "report.html").read_text()


def test_six_seeds_from_one_state_play_six_games(bench, from_one_state, no_report):
    base = from_one_state | {"planner": "walkthrough", "max_frames": 4000}
    [arm] = run_study(Study("", range(6), base, home=bench.path), bench.out).arms
    assert (arm.samples, arm.crashed) == (6, 0)
