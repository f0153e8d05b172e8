"""Kills, full disks, closed terminals and code that hangs lose nothing, and shared files name no home."""

import errno
import json
import os
import pty
import shutil
import signal
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support.run_checks import TALLGRASS, tallgrass, wait_until
from tallgrass.bridge.io.home import without_home
from tallgrass.envs.emulator.window import PlayWindow
from tallgrass.experiments.api import Settings, Study, play, replay, resume
from tallgrass.experiments.run.folder import RunFolder
from tallgrass.experiments.study.folder import StudyFolder
from tallgrass.experiments.study.jobs import plan_jobs
from tallgrass.planner.memory.graph import read_edges

QUICK = {"executor": "astar", "battle": "rules"}
OPTIONS = ["--executor", "astar", "--battle", "rules"]
PLANNERS = """
import pathlib, resource, threading
from tallgrass.planner.scripted.explorer import Explorer

class Hangs(Explorer):
    def decide(self, situation):
        if situation.frame > 1000:
            pathlib.Path("hanging").touch()
            threading.Event().wait()
        return super().decide(situation)

class Raises(Explorer):
    def decide(self, situation):
        open(pathlib.Path.home() / "missing")

class FillsTheDisk(Explorer):
    def decide(self, situation):
        if self.briefing.seed == 1 and pathlib.Path("full").exists():
            resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
        return super().decide(situation)
"""
HALF_A_WRITE = """
import os, sqlite3, sys
graph = sqlite3.connect(sys.argv[1])
graph.execute("PRAGMA cache_size = 1")
graph.execute("BEGIN")
graph.execute("CREATE TABLE spill AS SELECT zeroblob(1000000)")
os._exit(9)
"""
NOT_UNIX = """
import multiprocessing, os, signal, sys
sys.modules["resource"] = None
del signal.SIGHUP, signal.pthread_kill, os.nice
context = multiprocessing.get_context
multiprocessing.get_all_start_methods = lambda: ["spawn"]
multiprocessing.get_context = lambda method=None: context({None: "spawn", "spawn": "spawn"}[method])
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user's home, which is the current folder and holds their planners."""
    (folder := tmp_path / "alice").mkdir()
    (folder / "theirs.py").write_text(PLANNERS)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.syspath_prepend(folder)
    return folder


@contextmanager
def started(*arguments, **options):
    heed = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen([*TALLGRASS, *map(str, arguments)], preexec_fn=heed, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("is_new", [False, True])
def test_a_memory_whose_write_was_killed_opens_as_it_was(tmp_path, is_new):
    settings, memory = Settings(**QUICK, until="starter", memory=tmp_path / "memory"), tmp_path / "memory"
    before = [] if is_new else (play(settings, tmp_path / "first") and read_edges(memory))
    subprocess.run([sys.executable, "-c", HALF_A_WRITE, memory], check=False)
    assert (tmp_path / "memory-journal").stat().st_size
    assert play(settings, tmp_path / "second").outcome == "reached"
    assert read_edges(memory)[: len(before)] == before and read_edges(memory)


@pytest.mark.parametrize("cut", [1, 3, 12, 14])
def test_a_cut_file_of_checksums_is_mended(tmp_path, cut):
    play(Settings(**QUICK, max_frames=2500), tmp_path)
    checksums = RunFolder(tmp_path).checksums
    checksums.write_bytes(checksums.read_bytes()[:-cut])
    assert replay(tmp_path).reproduces
    rows = checksums.read_bytes().split(b"\n")
    checksums.write_bytes(b"\n".join(rows[:3])[:-cut])
    assert resume(tmp_path, max_frames=4000).frames == 4000 and replay(tmp_path).reproduces


def test_a_full_disk_stops_a_study_which_then_goes_on(home):
    base = "executor = 'astar'\nbattle = 'rules'\nuntil = 'starter'\nplanner = 'theirs:FillsTheDisk'"
    (home / "study.toml").write_text(f"seeds = [0, 1]\n[base]\n{base}")
    (home / "full").touch()
    stopped = tallgrass("study", "study.toml", "--out", "out", "--workers", 1)
    assert stopped.returncode == 1 and "Writing failed" in stopped.stderr
    assert len([*home.glob("out/runs/*/summary.json"), *home.glob("out/runs/*/crash.json")]) == 1
    (home / "full").unlink()
    result = json.loads(tallgrass("study", "study.toml", "--out", "out", "--json").stdout)
    assert (result["played"], result["arms"][0]["reached"], result["arms"][0]["crashed"]) == (1, 2, 0)


def test_a_full_disk_at_any_write_of_a_run_is_no_failure_of_the_run(tmp_path, monkeypatch):
    settings, fsync = Settings(**QUICK, until="starter"), os.fsync
    whole = play(settings, tmp_path / "whole")
    for failing in range(100):
        syncs, run = iter(range(1000)), tmp_path / str(failing)

        def fail_once(descriptor, syncs=syncs, failing=failing):
            if next(syncs) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            fsync(descriptor)

        monkeypatch.setattr(os, "fsync", fail_once)
        try:
            assert play(settings, run).outcome == "reached"
            break
        except OSError:
            again = resume(run) if (run / "run.json").exists() else play(settings, run)
            assert again.wram_sha256 == whole.wram_sha256 and not list(run.glob(".*.partial"))
    assert 5 < failing < 99


def test_a_full_memory_file_is_a_full_disk(command, monkeypatch):
    connect = sqlite3.connect

    def small(*arguments, **options):
        (graph := connect(*arguments, **options)).execute("PRAGMA max_page_count = 2")
        return graph

    monkeypatch.setattr(sqlite3, "connect", small)
    status, _, said = command("play", *OPTIONS, "--until", "starter")
    assert status == 1 and "disk is full" in said and "Make room" in said


def test_ctrl_c_stops_a_planner_that_hangs(home):
    (home / "heir.py").write_text("from theirs import Hangs\nclass Heir(Hangs): pass")
    with started("play", *OPTIONS, "--planner", "heir:Heir", "--out", "run") as process:
        wait_until((home / "hanging").exists, process)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 1
    summary = RunFolder(home / "run").read_summary()
    assert summary.outcome == "stopped" and "theirs.Hangs.decide" in summary.error
    assert replay(home / "run").reproduces


def test_closing_the_terminal_leaves_a_summary(tmp_path):
    window, terminal = pty.openpty()
    options = (*OPTIONS, "--clock", "realtime", "--show-choices", "--out", tmp_path)
    with started("play", *options, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        wait_until((tmp_path / "checksums.csv").exists, process)
        os.close(window), os.close(terminal)
        process.send_signal(signal.SIGHUP)
        assert process.wait(30) == 1
    assert RunFolder(tmp_path).read_summary().outcome == "stopped"


def test_closing_the_terminal_on_a_study_lets_its_runs_save(home):
    base = "executor = 'astar'\nbattle = 'rules'\nclock = 'realtime'"
    (home / "study.toml").write_text(f"seeds = [0]\n[base]\n{base}")
    with started("study", "study.toml", "--out", "out", start_new_session=True) as process:
        wait_until(lambda: list(home.glob("out/runs/*/checksums.csv")), process)
        os.killpg(process.pid, signal.SIGHUP)
        assert process.wait(60) == 1
    assert [RunFolder(run).read_summary().outcome for run in home.glob("out/runs/*")] == ["stopped"]


def test_a_model_that_is_named_by_a_path_keeps_its_name(home):
    settings = Settings(planner=f"openai:{home}/models/small")
    assert Settings(**without_home(settings.model_dump())) == settings
    assert without_home(f"{home.as_uri()}/x, {home}2, /a{home}") == f"~/x, {home}2, /a{home}"


def naming_home(folder):
    for packed in list(folder.rglob("*.zip")):
        shutil.unpack_archive(packed, packed.with_suffix(""))
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    return [one for one in files if b"alice" in one.read_bytes() + bytes(one.relative_to(folder))]


def test_a_run_names_no_home_and_still_resumes(home):
    (home / "commands.txt").write_text("press up\n" * 300)
    files = {"memory": "memory.sqlite", "planner": "commands:commands.txt"}
    play(Settings(**QUICK, **files, max_frames=900), home / "runs/first")
    assert resume(home / "runs/first", max_frames=1200).frames == 1200
    failed = play(Settings(**QUICK, planner="theirs:Raises", state="runs/first"), home / "runs/second")
    assert "~/missing" in failed.error and not naming_home(home / "runs")


def study_with_paths(home):
    (home / "commands.txt").write_text("press up")
    planners = ["theirs:Raises", f"commands:{home}/commands.txt"]
    return Study("Paths", [0], QUICK | {"planner": planners[0], "max_frames": 900}, {"planner": planners})


def test_a_study_names_no_home(home):
    """It is run as a command, since this process's fork server may know another home."""
    study = study_with_paths(home)
    base = "\n".join(f"{key} = {value!r}" for key, value in study.base.items())
    (home / "study.toml").write_text(
        f"seeds = [0]\n[base]\n{base}\n[vary]\nplanner = {study.vary['planner']}"
    )
    assert tallgrass("study", home / "study.toml", "--out", home / "out").returncode == 0
    assert (home / "out/report.html").exists() and not naming_home(home / "out")


def test_a_study_that_began_with_whole_paths_keeps_its_names(home):
    study, folder = study_with_paths(home), StudyFolder(home / "out")
    older = plan_jobs(Study(**vars(study) | {"full_paths": True}))
    with folder.opened(study, older):
        stored = json.loads((manifest := home / "out/study.json").read_text())
        del stored["short_paths"]
        manifest.write_text(json.dumps(stored))
    names = [job.name for job in plan_jobs(folder.as_begun(study))]
    assert names == list(stored["recipes"]) != [job.name for job in plan_jobs(study)]


def test_a_study_and_a_benchmark_need_nothing_that_only_unix_has(home):
    (home / "sitecustomize.py").write_text(NOT_UNIX)
    (home / "study.toml").write_text(
        "seeds = [0]\n[base]\nexecutor = 'astar'\nbattle = 'rules'\nuntil = 'starter'"
    )
    done = tallgrass("study", "study.toml", "--out", "out", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["arms"][0]["reached"] == 1
    bench = "from tallgrass.experiments.evaluation.bench import _peak_memory_mb as peak; assert peak() == 0"
    subprocess.run([sys.executable, "-c", bench], check=True)


def test_it_installs_beside_another_torch():
    root = Path(__file__).parents[2]
    needed = map(Requirement, tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"])
    allowed = next(one.specifier for one in needed if one.name == "torch")
    assert (
        "2.9.1" in allowed and "2.14.0" in allowed and "torch==" in (root / "requirements.lock").read_text()
    )


def test_a_window_shows_the_same_run_and_closing_it_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = []

    def show(window, screen):
        shown.append(screen.tobytes())
        window.hurrying, window.closed = len(shown) > 3, len(shown) > 8

    monkeypatch.setattr(PlayWindow, "show", show)
    stopped = play(Settings(**QUICK, window=True, until="badge-1"), tmp_path / "shown")
    assert stopped.outcome == "stopped" and len(set(shown)) > 1
    unseen = play(Settings(**QUICK, until="badge-1", max_frames=stopped.frames), tmp_path / "unseen")
    assert (
        unseen.wram_sha256 == stopped.wram_sha256
        and "window" not in (tmp_path / "shown/run.json").read_text()
    )
