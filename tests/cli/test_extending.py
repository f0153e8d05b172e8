"""A user's own layers: the examples, and modules with the usual mistakes."""

import json
import re
import runpy
import subprocess
import sys
from importlib import invalidate_caches
from pathlib import Path
from shutil import copyfile

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.executor.navigation.walkers import SHIPPED_POLICY
from tallgrass.experiments.api import Settings, Study, load_study, play, resume
from tallgrass.experiments.study.jobs import plan_jobs
from tallgrass.experiments.study.worker import code_identity, play_parcel
from tallgrass.experiments.user_modules import load_additions

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
EVERYTHING = {
    "planner": "my_planner:NearestFirst",
    "executor": "my_walker:TinyWalker",
    "battle": "my_battler:HardestHit",
    "extend": ["my_node", "my_skill", "my_subgoal"],
}
WALKER = """
from tallgrass.executor.navigation.walkers import AStarWalker
class Mine:
    def choose(self, view):
        return AStarWalker().choose(view)
"""
BRANCH = "from tallgrass.behavior_trees.extensions import *\n@branch('free')\ndef mine(blackboard):\n    "
KIND = """
from tallgrass.behavior_trees.extensions import subgoal_kind
from tallgrass.behavior_trees.nodes import wait
from tallgrass.bridge.subgoals import CustomSubgoal
class Base(CustomSubgoal):
    kind: str = "own_base"
    def carried_out(self, evidence): return True
class Scout(Base):
    kind: str = "own_scout"
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a module that can be imported, as are the examples."""
    folder = tmp_path / "code"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def module(source, name="own"):
        (folder / f"{name}.py").write_text(source)
        sys.modules.pop(name, None)
        invalidate_caches()

    yield module
    for path in folder.glob("*.py"):
        sys.modules.pop(path.stem, None)


def events(run, kind):
    lines = (run / "events.jsonl").read_text().splitlines()
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def manifest(run):
    return json.loads((run / "run.json").read_text())


def test_the_page_shows_the_examples_as_they_are():
    shown = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S))
    assert shown and shown == {
        name: (EXAMPLES / name).read_text().split("\n", 1)[1].lstrip() for name in shown
    }
    page = (ROOT / "docs/extending.md").read_text()
    assert all(path.name in page for path in (*EXAMPLES.glob("*.py"), *EXAMPLES.glob("*.toml")))


def test_the_examples_play_together_resume_exactly_and_replay_without_their_modules(write, tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    summary = play(Settings(**EVERYTHING, until="badge-1", max_frames=60_000), whole)
    assert summary.outcome == "reached" and summary.steps["policy"] > summary.steps["fallback"]
    greetings = [one for one in events(whole, "outcome") if one["outcome"]["subgoal"]["kind"] == "greet"]
    assert "done" in {one["outcome"]["cause"] for one in greetings}
    rests = [one["area"] for one in events(whole, "rested")]
    assert len(rests) == len(set(rests)) > 1
    assert set(manifest(whole)["code_sha256"]) == {path.stem for path in EXAMPLES.glob("*.py")} - {
        "my_policy"
    }

    in_a_greeting = max(greetings, key=lambda one: one["outcome"]["frames"])["frame"] - 20
    play(Settings(**EVERYTHING, until="badge-1", max_frames=in_a_greeting), broken)
    resume(broken, max_frames=60_000)
    assert (broken / "inputs.csv").read_text() == (whole / "inputs.csv").read_text()

    video = ["--video", tmp_path / "run.gif", "--to-frame", "600"]
    subprocess.run([sys.executable, "-m", "tallgrass.cli", "replay", whole, *video], check=True, cwd=tmp_path)


def test_the_example_skill_policy_trains_and_presses(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["my_policy.py", "1"])
    runpy.run_path(str(EXAMPLES / "my_policy.py"), run_name="__main__")
    summary = play(Settings(executor="my_policy:Trained", max_frames=3000), tmp_path / "run")
    assert summary.outcome == "budget" and summary.presses["policy"] and summary.skill_endings


def test_the_example_node_changes_the_play(write, tmp_path):
    usual = play(Settings(until="badge-2"), tmp_path / "usual")
    extended = play(Settings(until="badge-2", extend=["my_node"]), tmp_path / "extended")
    assert extended.outcome == "reached" and extended.wram_sha256 != usual.wram_sha256


def test_the_example_study_has_an_arm_for_each_example(write):
    jobs = plan_jobs(load_study(EXAMPLES / "compare.toml", seeds=[0]))
    assert [job.arm.label for job in jobs][-2:] == ["extend=my_node", "extend=my_subgoal"]
    assert len({job.recipe for job in jobs}) == len(jobs) == 6


def test_a_study_compares_an_extension_with_none(write, command, tmp_path):
    text = 'seeds = [0]\n[base]\nuntil = "starter"\nextend = ["my_skill"]\n[vary]\nextend = ["none"]'
    (tmp_path / "s.toml").write_text(text)
    status, out, _ = command("study", "s.toml", "--out", "out", "--workers", 1, "--json")
    arms = [(arm["label"], arm["reached"]) for arm in json.loads(out)["arms"]]
    assert (status, arms) == (0, [("base", 1), ("extend=none", 1)])


@pytest.mark.parametrize(
    ("source", "option", "words"),
    [
        ("", "--executor=absent:Mine", "PYTHONPATH"),
        ("\n1 / 0", "--executor=own:Mine", "ZeroDivisionError: division by zero, at own.py:2"),
        ("raise SystemExit", "--extend=own", "SystemExit"),
        ("", "--battle=own:Mine", "no attribute 'Mine'"),
        ("class Mine: ...", "--executor=own:Mine", "lacks choose"),
        (WALKER, "--battle=own:Mine", "choose(self, snapshot, aim)"),
        (WALKER + "    def __init__(self, path): ...", "--executor=own:Mine", "can only be given seed"),
        (WALKER + "    def __init__(self): open('w.pt')", "--executor=own:Mine", "FileNotFoundError"),
        (WALKER + "    def state(self): ...", "--executor=own:Mine", "both state and restore"),
        (WALKER + "    state = restore = lambda self: {1}", "--executor=own:Mine", "JSON"),
        (WALKER + "    state = restore = lambda self: {1: 2}", "--executor=own:Mine", "has the key 1"),
        ("", "--extend=own", "adds nothing"),
        (KIND + "from my_node import *", "--extend=own", "@subgoal_kind(Scout)"),
        ("from my_subgoal import Greet, greetings", "--extend=own", "@subgoal_kind(Greet)"),
        ("", "--extend=own.py", "module's name"),
        (BRANCH + "pass", "--extend=own", "own.mine must return a node"),
        (BRANCH + "blackboard.absent", "--extend=own", "at own.py:4"),
    ],
)
def test_faulty_code_is_refused_before_the_run(write, command, tmp_path, source, option, words):
    write(source)
    status, _, error = command("play", option, "--out", "run")
    assert status == 2 and words in error and not (tmp_path / "run").exists()


@pytest.mark.parametrize("marked", ["Base", "Scout"])
def test_a_base_needs_no_subtree_and_lends_its_own(write, marked):
    write(f"{KIND}from my_subgoal import Greet\nmine = subgoal_kind({marked})(lambda board: wait(board, 1))")
    assert len(load_additions(["own"]).tree.kinds) == 1


def test_evaluate_calls_a_users_walker_by_its_name(write, command):
    write(WALKER)
    status, out, _ = command("evaluate", "navigate", "--policy", "own:Mine", "--episodes", 2)
    assert status == 0 and "Mine" in out and "learned" not in out


def test_doctor_checks_each_of_the_user_s_layers(write, command):
    write(BRANCH + "pass")
    status, out, _ = command("doctor", "--battle", EVERYTHING["battle"], "--extend", "own", "--json")
    found = {check["part"]: check["ok"] for check in json.loads(out)["checks"]}
    assert (status, found["battle"], found["extend"]) == (2, True, False)


@pytest.mark.parametrize(
    ("option", "method", "words"),
    [
        ("executor", "choose(self, view): return 'up'", "must return a Direction"),
        ("battle", "choose(self, snapshot, aim): return 0", "must return a Fight"),
        ("battle", "choose(self, snapshot, aim): return Fight(7)", "moves that can be used"),
        ("planner", "decide(self, situation): return Decision('go', '')", "Decision(subgoal, reason)"),
    ],
)
def test_a_wrong_return_value_fails_the_run_with_what_was_wanted(write, tmp_path, option, method, words):
    base = "NearestFirst" if option == "planner" else "object"
    write(f"from my_planner import *\nfrom my_battler import *\nclass Mine({base}):\n    def {method}")
    summary = play(Settings(**{option: "own:Mine"}, until="badge-1"), tmp_path / "run")
    assert summary.outcome == "failed" and "own:Mine" in summary.error and words in summary.error


@pytest.mark.parametrize("name", ["own:Mine", "best:v2.safetensors"])
def test_a_policy_file_may_have_a_colon_in_its_name(command, tmp_path, name):
    copyfile(SHIPPED_POLICY, tmp_path / name)
    status, out, _ = command("doctor", "--executor", name)
    assert status == 0 and f"{tmp_path / name} loads" in out


def test_resume_refuses_changed_code_unless_it_is_allowed(write, command, tmp_path):
    write("import helper" + WALKER)
    write("", "helper")
    play(Settings(executor="own:Mine", max_frames=500), run := tmp_path / "run")
    before = manifest(run)["code_sha256"]
    write("# changed", "helper")
    status, _, error = command("resume", run, "--max-frames", 900)
    assert status == 2 and "source of helper has changed" in error
    command("resume", run, "--max-frames", 900, "--allow-changed-code")
    [change] = manifest(run)["code_changes"]
    assert (change["module"], change["sha256_before"]) == ("helper", before["helper"])
    assert resume(run, max_frames=1200).frames == 1200


def test_a_failed_run_goes_on_once_its_bug_is_fixed(write, tmp_path):
    write(WALKER.replace("AStarWalker().choose(view)", "1 / 0"))
    assert play(Settings(executor="own:Mine", until="starter"), run := tmp_path / "run").outcome == "failed"
    write(WALKER)
    assert resume(run).outcome == "reached" and len(manifest(run)["code_changes"]) == 1


@pytest.mark.parametrize("options", [{"executor": "own:Mine"}, {"extend": ["own"]}])
def test_a_change_to_an_imported_module_changes_the_recipe_and_is_refused_by_a_node(write, options):
    write("import helper\nfrom my_node import *" + WALKER)
    write("", "helper")
    study = Study("t", [0], vary={key: [value] for key, value in options.items()})
    base, own = plan_jobs(study)
    sent = code_identity(own.settings)
    write("# changed", "helper")
    assert [job.recipe in (base.recipe, own.recipe) for job in plan_jobs(study)] == [True, False]
    with pytest.raises(BadInput, match="another version of your own code"):
        play_parcel(own.settings, sent)


def test_help_lists_every_option_of_a_run_under_its_layer(command):
    _, out, _ = command("play", "--help")
    assert all(f"--{name.replace('_', '-')} " in out for name in Settings.model_fields.keys() - {"cartridge"})
    assert re.search(r"Behaviour tree.*:\n +--extend MODULE", out)
