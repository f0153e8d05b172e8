"""Whole studies, through the command."""

import json
import shlex
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.run_checks import TALLGRASS, assert_bare_pyboy_agrees, contents_of, tallgrass, wait_until
from tallgrass.bridge.io.errors import BadInput
from tallgrass.cli.main import app
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.study import folder, running
from tallgrass.experiments.study.design import Study
from tallgrass.experiments.study.jobs import plan_jobs
from tallgrass.experiments.study.materials import code_digest, read_files
from tallgrass.experiments.study.running import run_study
from tallgrass.experiments.study.worker import play_parcel
from typer.testing import CliRunner

MARKUP = "=<img src=x>$^{$"
BASE = {"until": "starter", "max_frames": 2000}
SHORT = "[base]\nuntil = 'starter'\nmax_frames = 2000\n"


def test_a_study_runs_to_a_report_in_which_crashes_are_rows_and_names_are_text(bench, browser):
    (bench.path / MARKUP).mkdir()
    (bench.path / MARKUP / "system.txt").write_text("Win.")
    vary = f"planner = ['explorer', 'explorer', 'mine:Raises', 'mine:Dies']\nprompts = ['{MARKUP}']"
    file = bench.study(f"title = '</title>{MARKUP}'\nseeds = [0, 1]\n{SHORT}[vary]\n{vary}")
    done = tallgrass("study", file, "--out", bench.out, "--workers", 2, "--json", env=bench.env)
    assert done.returncode == 0, done.stderr
    assert [arm["crashed"] for arm in json.loads(done.stdout)["arms"]] == [0, 0, 2, 2, 0]

    rows = bench.rows()
    assert [(row["seed"], row["planner"], row["outcome"], row["cause"]) for row in rows[3:8:2]] == [
        ("1", "explorer", "reached", ""),
        ("1", "mine:Raises", "failed", "ValueError: =1+1 <img src=x>"),
        ("1", "mine:Dies", "failed", "Its process exited with status 7."),
    ]
    assert rows[-1]["prompts"] == f"'{MARKUP}"
    assert_bare_pyboy_agrees(bench.out / "runs" / rows[0]["run"])
    assert len(list(bench.out.glob("figures/*"))) == 6

    page, alone = browser.new_page(), (bench.out / "report.html").rename(bench.path / "alone.html")
    page.goto(alone.as_uri())
    assert page.inner_text("h1") == f"</title>{MARKUP}"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    verdicts = page.locator("#verdicts tr").all_inner_texts()
    assert "No difference" in verdicts[2] and "cannot tell" in verdicts[3] and MARKUP in verdicts[5]
    assert "exited with status 7" in page.inner_text("body")
    assert page.inner_text("h1 + p") == json.loads(done.stdout)["answer"]
    assert {path.suffix for path in bench.out.glob("tables/verdicts.*")} == {".csv", ".md", ".tex"}
    assert r"\textless{}img src=x" in (bench.out / "tables/costs.tex").read_text()

    page.set_viewport_size({"width": 360, "height": 800})
    edges = "[...document.querySelectorAll('body *')].map(node => node.getBoundingClientRect().right)"
    assert max(page.evaluate(edges)) <= 360


def test_an_example_of_a_failure_gives_the_command_that_opens_it(bench, no_workers, serving, page):
    base = {"executor": "astar", "max_frames": 2500, "fail_subgoals": 1}
    run_study(Study("", [0], base), out := bench.path / "it's here")
    page.goto((out / "report.html").as_uri())
    example, command = page.locator("details li").first.inner_text().split("\n")
    with serving(*shlex.split(command)[1:]) as served:
        page.goto(served.view)
        expect(page.locator("#ending")).to_have_class("failure")
        frame = int(page.get_attribute("#clock", "data-frame"))
        assert f"frame {frame:,}: {page.inner_text('#subgoal')}." in example


def test_a_killed_study_repeats_no_finished_run_and_refuses_other_settings(bench, monkeypatch):
    file = bench.study(f"seeds = [0, 1, 2]\n{SHORT}planner = 'mine:Gated'")
    command = ["study", str(file), "--out", str(bench.out), "--workers", "1"]
    process = subprocess.Popen([*TALLGRASS, *command], env=bench.env)
    try:
        wait_until(lambda: len(bench.started()) == 2, process)
    finally:
        process.kill()
        process.wait()
    first = contents_of(bench.out / "runs/00-base-seed0")

    monkeypatch.syspath_prepend(bench.path)
    refused = CliRunner().invoke(app, [*command, "--set", "max_frames=3000"]).exception
    assert isinstance(refused, BadInput) and "base.max_frames was 2000" in str(refused)
    listed = CliRunner().invoke(app, [*command, "--dry-run"]).stdout.splitlines()
    assert ["finished" in line for line in listed] == [True, False, False]

    bench.gate.touch()
    assert tallgrass(*command, env=bench.env).returncode == 0
    assert [seed for seed, *_ in bench.started()] == ["0", "1", "1", "2"]
    assert contents_of(bench.out / "runs/00-base-seed0") == first
    assert [row["outcome"] for row in bench.rows()] == ["reached"] * 3


def test_a_changed_file_is_not_mixed_in(bench):
    (notes := bench.path / "notes").mkdir()
    (notes / "hint.txt").write_text("Go south.")
    study, stop = Study("", [0], {"knowledge": "guide", "guide": "notes"}, home=bench.path), threading.Event()
    stop.set()
    assert run_study(study, bench.out, stop=stop).finished == 0
    (notes / "hint.txt").write_text("Go north.")
    with pytest.raises(BadInput, match="a file that it names"):
        run_study(study, bench.out, stop=stop)


def test_after_a_change_of_code_no_seed_mixes_versions(bench, monkeypatch, no_workers):
    file = bench.study(f"seeds = [0, 1]\n{SHORT}executor = 'astar'\n[vary]\nplanner = ['random']")
    runs, aside = bench.out / "runs", bench.out / "set-aside"

    def study(code, *options):
        monkeypatch.setattr(folder, "code_digest", lambda: code)
        return CliRunner().invoke(app, ["study", str(file), "--out", str(bench.out), *options])

    assert "versions" not in study("old").stderr
    shutil.rmtree(runs / "01-planner-random-seed1")
    finished, partial = (contents_of(runs / f"00-base-seed{seed}") for seed in (0, 1))
    assert "2 still to play" in study("new", "--dry-run").stderr and not aside.exists()
    assert "--reuse" not in str(study("new", "--seed", "0-2").exception)

    done = study("new")
    assert "Played 2 runs" in done.stdout and "2 versions of the code" in done.stderr
    assert "2 versions of the code" in (bench.out / "report.html").read_text()
    assert [(row["seed"], row["code_digest"]) for row in bench.rows()] == [("0", "old"), ("1", "new")] * 2
    assert contents_of(runs / "00-base-seed0") == finished
    assert contents_of(aside / "old/00-base-seed1") == partial
    reusable = folder.StudyFolder(bench.out).finished_runs()
    assert {(key[:3], run.name[-1]) for key, run in reusable.items()} == {("old", "0"), ("new", "1")}

    monkeypatch.setattr(running, "write_report", lambda *_: None)
    assert "Played" not in study("newest").stdout
    for code in ("old", "new"):  # back and forth, so that one run of one version is set aside twice
        shutil.rmtree(runs / "01-planner-random-seed1")
        assert "Played 2 runs" in study(code).stdout
    assert sorted(path.parent.name for path in aside.glob("*/00-base-seed1")) == ["new", "old", "old-2"]
    assert [row["code_digest"] for row in bench.rows()] == ["old", "new"] * 2


def test_runs_that_another_study_has_played_are_copied(bench, no_report):
    run_study(Study("", [0], BASE), bench.path / "first")
    wider = Study("", [0], BASE | {"latency": 100}, {"latency": ["measured"]})
    result = run_study(wider, bench.out, reuse=[bench.path / "first"])
    assert (result.reused, result.played) == (1, 1)
    assert [row["idle_frames"] == "0" for row in bench.rows()] == [False, True]


def test_a_study_starts_where_other_runs_won_a_milestone(bench, no_report):
    earlier = play(Settings(seed=3, until="badge-1"), bench.path / "run-3")
    assert earlier.frames > 7200  # so the start is cut from a keyframe

    def study(seed=3, **base):
        return Study("", [seed], {"state": "run-{seed}@badge-1", "max_frames": 600} | base, home=bench.path)

    run_study(study(), bench.out)
    [row] = bench.rows()
    assert int(row["badge-1"]) < 300 and row["outcome"] == "budget"
    assert_bare_pyboy_agrees(bench.out / "runs" / row["run"])
    for wrong, why in (
        (study(4, state="run-3@badge-1"), "another cartridge or world"),
        (study(4, state=f"out/runs/{row['run']}/start.state"), "another game or world"),
        (study(state="run-3@badge-2"), "did not reach"),
        (study(until="starter"), "already won"),
    ):
        with pytest.raises(BadInput, match=why):
            plan_jobs(wrong)


def test_a_parcel_needs_none_of_the_studys_files(tmp_path):
    at_home = play(Settings(**BASE, seed=5), tmp_path / "run")
    settings = Settings(**BASE, seed=5, cartridge=Path("/nowhere/world.gb"))
    files = play_parcel(settings, code_digest(), cartridge=read_files(tmp_path / "run/cartridge.gb"))
    assert json.loads(files["summary.json"])["wram_sha256"] == at_home.wram_sha256
    assert json.loads(files["run.json"])["settings"]["cartridge"] == "/nowhere/world.gb"
    with pytest.raises(BadInput, match="another version"):
        play_parcel(settings, "older")
