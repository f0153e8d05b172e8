import itertools
import json
import os
import threading

import pytest
from support.run_checks import assert_bare_pyboy_agrees, contents_of, events_of, story_of, summary_of
from tallgrass.experiments.api import BadInput, Settings, bench, play, resume
from tallgrass.experiments.run import checkpoints
from tallgrass.experiments.run.folder import RunFolder
from tallgrass.games.cartridge import load_cartridge

pytestmark = pytest.mark.usefixtures("masher")

TO_BADGE = Settings(executor="astar", until="badge-1")


def changed(**options):
    return TO_BADGE.model_copy(update=options)


@pytest.fixture
def run(tmp_path):
    return tmp_path / "a run" / "é"


@pytest.fixture
def unbroken(tmp_path, masher):
    play(TO_BADGE, tmp_path / "unbroken")
    return story_of(tmp_path / "unbroken")


@pytest.fixture
def spent(run, masher):
    play(changed(max_frames=1500), run)
    return run


def test_a_run_folder_holds_what_happened(run):
    summary = play(changed(seed=4), run)
    assert_bare_pyboy_agrees(run)
    assert summary_of(run) == summary.model_dump()
    assert (summary.outcome, summary.policy_share, summary.on_time_share) == ("reached", 0.75, None)
    assert 1000 <= summary.milestones["starter"] < 1200
    assert {event["name"]: event["frame"] for event in events_of(run, "milestone")} == summary.milestones
    assert events_of(run)[0] == {"event": "answer", "frame": 0, "question": "é?\n", "choice": "1"}
    manifest = json.loads((run / "run.json").read_text())
    assert Settings(**manifest["settings"]) == changed(seed=4)
    assert manifest["cartridge_sha1"] == load_cartridge(None, 4).sha1 != load_cartridge(None, 0).sha1


def test_runs_without_a_folder_each_get_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        play(changed(max_frames=10))
    assert len(list(tmp_path.glob("runs/*-meadow-seed0-*/summary.json"))) == 2


def test_the_budget_is_exact_and_can_be_raised(spent, unbroken):
    assert (summary_of(spent)["outcome"], summary_of(spent)["frames"]) == ("budget", 1500)
    assert_bare_pyboy_agrees(spent)
    before = contents_of(spent)
    resume(spent)
    with pytest.raises(BadInput, match="counts from the run's start"):
        resume(spent, max_frames=100)
    assert contents_of(spent) == before
    resume(spent, max_frames=9000)
    assert story_of(spent) == unbroken
    assert events_of(spent, "resumed")[0]["frame"] >= 1500 - checkpoints.NEAR_BUDGET


def test_a_finished_run_is_left_alone_unless_its_goal_moves(run, unbroken):
    play(changed(until="starter"), run)
    before = contents_of(run)
    assert resume(run).outcome == "reached"
    assert contents_of(run) == before
    resume(run, until="badge-1")
    assert story_of(run) == unbroken


@pytest.mark.parametrize("moment", ["step", "mid_tick"])
def test_a_stopped_run_replays_and_goes_on_as_if_unbroken(run, unbroken, masher, moment):
    stop = threading.Event()
    setattr(masher, moment, lambda agent: agent.ticks == 40 and stop.set())
    stopped = play(TO_BADGE, run, stop=stop)
    assert stopped.outcome == "stopped"
    assert_bare_pyboy_agrees(run)
    resume(run)
    assert story_of(run) == unbroken
    if moment == "mid_tick":
        assert [event["frame"] for event in events_of(run, "resumed")] == [stopped.frames]


def test_a_fault_in_a_layer_ends_the_run_in_order(run, unbroken, masher):
    masher.mid_tick = lambda agent: 1 / (agent.ticks - 40)
    summary = play(TO_BADGE, run)
    assert (summary.outcome, summary.error) == ("failed", "ZeroDivisionError: division by zero")
    assert "test_runs.py" in events_of(run)[-1]["traceback"]
    assert_bare_pyboy_agrees(run)
    masher.mid_tick = lambda agent: None
    resume(run)
    assert story_of(run) == unbroken


def test_a_stuck_run_says_why(run, masher):
    masher.step = lambda agent: setattr(agent, "stuck", "No way on." if agent.ticks == 5 else None)
    summary = play(TO_BADGE, run)
    assert (summary.outcome, summary.error) == ("stuck", "No way on.")


def test_a_tree_that_runs_no_frames_does_not_hang(run, masher):
    masher.step = lambda agent: setattr(agent, "tick", tuple)
    assert "without running a frame" in play(TO_BADGE, run).error


class Killed(BaseException):
    pass


def test_a_run_killed_at_any_write_goes_on_as_if_unbroken(tmp_path, monkeypatch):
    settings = changed(until="starter", max_frames=1400)  # one checkpoint on the way, and one at the end
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 1e9)
    play(settings, tmp_path / "unbroken")
    for fatal in itertools.count():
        run, writes = tmp_path / str(fatal), itertools.count()

        def die_before_syncing(descriptor, writes=writes, fatal=fatal):
            if next(writes) == fatal:
                os.write(descriptor, b"torn")
                raise Killed

        monkeypatch.setattr(os, "fsync", die_before_syncing)
        try:
            play(settings, run)
            break
        except Killed:
            resume(run) if (run / "run.json").exists() else play(settings, run)
        assert story_of(run) == story_of(tmp_path / "unbroken"), f"killed at write {fatal}"
        assert (run / "cartridge.gb").exists()
    assert fatal > 10


def test_nothing_that_exists_is_overwritten(spent, tmp_path):
    before = contents_of(spent)
    for out, complaint in (
        (spent, "already holds a run"),
        (tmp_path, "not empty"),
        (spent / "run.json", "folder"),
    ):
        with pytest.raises(BadInput, match=complaint):
            play(TO_BADGE, out)
    assert contents_of(spent) == before


def test_a_moved_cartridge_must_be_the_same_one(spent, tmp_path):
    moved = (spent / "cartridge.gb").rename(tmp_path / "moved.gb")
    (tmp_path / "other.gb").write_bytes(load_cartridge(None, 1).image)
    with pytest.raises(BadInput, match="not what this run played"):
        resume(spent, cartridge=tmp_path / "other.gb", max_frames=9000)
    assert resume(spent, cartridge=moved, max_frames=9000).outcome == "reached"


def test_a_run_goes_on_with_a_shipped_policy_that_an_upgrade_replaced_and_notes_it(run):
    play(changed(battle="learned", max_frames=1500), run)
    frame = RunFolder(run).read_checkpoint()[0].frame
    stored = json.loads((run / "run.json").read_text())
    hashes = stored["policy_sha256"]
    (run / "run.json").write_text(json.dumps(stored | {"policy_sha256": hashes | {"battle": "older"}}))
    assert frame and resume(run, max_frames=1600).frames == 1600
    resume(run, max_frames=1700)
    stored = json.loads((run / "run.json").read_text())
    assert stored["policy_sha256"] == hashes
    assert stored["code_changes"] == [
        {"frame": frame, "module": "--battle learned", "sha256_before": "older"}
    ]


def test_a_changed_policy_is_not_resumed(run, tmp_path):
    policy = tmp_path / "policy"
    policy.write_bytes(b"one")
    play(changed(executor=str(policy), max_frames=100), run)
    policy.write_bytes(b"another")
    with pytest.raises(BadInput, match="has changed"):
        resume(run, max_frames=200)


@pytest.mark.parametrize(
    ("name", "damage", "complaint"),
    [
        ("run.json", lambda data: data[:50], "not JSON"),
        ("run.json", lambda data: data.replace(b'format_version": 1', b'format_version": 2'), "version is 2"),
        ("run.json", lambda data: data.replace(b'"2.8.1"', b'"2.6.0"'), "played on PyBoy 2.6.0"),
        ("checkpoint.zip", lambda data: data[:-100], "damaged"),
        ("inputs.csv", lambda data: data[:50], "shorter"),
    ],
)
def test_a_damaged_run_is_refused_and_not_changed(spent, name, damage, complaint):
    (spent / name).write_bytes(damage((spent / name).read_bytes()))
    before = contents_of(spent)
    with pytest.raises(BadInput, match=complaint):
        resume(spent, max_frames=9000)
    assert contents_of(spent) == before


def test_a_checkpoint_of_another_agent_is_refused(spent):
    folder = RunFolder(spent)
    checkpoint, state = folder.read_checkpoint()
    folder.write_checkpoint(checkpoint.model_copy(update={"agent": {}}), state)
    with pytest.raises(BadInput, match="does not fit this agent"):
        resume(spent, max_frames=9000)


def test_the_realtime_clock_presses_the_same_and_reports_its_share(run, tmp_path):
    play(changed(max_frames=45), tmp_path / "fast")
    summary = play(changed(max_frames=45, clock="realtime"), run)
    assert summary.on_time_share is not None
    assert story_of(run)[1:] == story_of(tmp_path / "fast")[1:]
    assert_bare_pyboy_agrees(run)


def test_a_benchmark_replays_the_run_that_it_times(run):
    result = bench(TO_BADGE, run)
    assert result.reproduces
    assert result.frames == summary_of(run)["frames"]
    assert list(result.environments) == [
        "Navigate-v0",
        "Battle-v0",
        "Play-v0",
        "Subgoal-v0",
        "NavigateGrid-v0",
    ]
    assert 10 < result.halfway_memory_mb <= result.peak_memory_mb
