"""Watching a run, and looking back on it, without a server."""

import json
import shutil
import sys
from collections import deque
from types import SimpleNamespace

import pytest
from support.run_checks import assert_bare_pyboy_agrees, events_of, story_of
from tallgrass.bridge.events import CommandEnded, Observed, PlanChosen, SkillStalled, ToolCalled
from tallgrass.bridge.subgoals import CustomSubgoal, GoTo
from tallgrass.console.commands import complete_command
from tallgrass.console.orders import CommandOrder, ModeOrder, Speed, StepOrder
from tallgrass.console.past.decisions import calls_behind, describe_agent, find_decision
from tallgrass.console.past.history import History
from tallgrass.console.past.knowledge import edges_of
from tallgrass.console.past.tree_log import TreeLog
from tallgrass.console.run_index import RunIndex
from tallgrass.console.scenes import describe_scene
from tallgrass.console.watch import ConsoleController
from tallgrass.experiments.api import BadInput, Settings, play, resume
from tallgrass.experiments.replay import seeker
from tallgrass.experiments.replay.seeker import ReplaySeeker
from tallgrass.experiments.run.folder import RunFolder
from tallgrass.experiments.run.viewer import is_assisted
from tallgrass.planner.base import Decision
from tallgrass.planner.commands.grammar import parse
from tallgrass.planner.scripted.explorer import Explorer

SETTINGS = Settings(executor="astar", max_frames=9000)


class ScriptedViewer:
    """Gives one order at each hundredth look for one, and at once if the run is waiting."""

    speed = None

    def __init__(self, *orders):
        self.orders, self.statuses, self.looks = deque(orders), [], 0
        self.open = self.show_screen = lambda _: None
        self.show_status = self.statuses.append

    def attach(self, run):
        return ConsoleController(self, run)

    def next_order(self, timeout):
        self.looks += 1
        return self.orders.popleft() if self.orders and (timeout or self.looks % 100 == 0) else None


def scene_at(replayer, frame):
    moment = replayer.moment(frame)
    return describe_scene(moment.snapshot, moment.place, replayer.game.atlas)


@pytest.fixture(scope="module")
def unwatched(tmp_path_factory):
    run = tmp_path_factory.mktemp("unwatched")
    play(SETTINGS, run)
    return run


def test_watching_and_pausing_change_no_button(unwatched, tmp_path, monkeypatch):
    monkeypatch.setattr("tallgrass.console.watch.STATUS_SECONDS", 1e-9)
    monkeypatch.setattr("tallgrass.console.watch.PICTURE_SECONDS", 1e-9)
    orders = ModeOrder(order="pause"), StepOrder(frames=7), Speed(times=None), ModeOrder(order="play")
    viewer = ScriptedViewer(*orders)
    summary = play(SETTINGS, tmp_path, viewer=viewer)
    assert story_of(tmp_path)[1] == story_of(unwatched)[1]
    assert (summary.assisted, sum(summary.interventions.values())) == (False, 4)
    assert is_assisted(summary.interventions, "realtime")
    first, second = sorted({status["frame"] for status in viewer.statuses if status.get("paused")})
    assert second - first == 7
    scenes = [status["scene"] for status in viewer.statuses if status.get("scene")]
    assert any(scene.get("waypoint") in scene.get("route", ()) for scene in scenes)
    # The log has the tree and the presser that were shown live, while the frame before ran.
    (log := TreeLog(tmp_path / "tree.log")).catch_up()
    playing = [status for status in viewer.statuses if status.get("frame") and not status["paused"]]
    assert {status["presser"] for status in playing} == {"opening", "tree", "policy"}
    for status in playing[::20]:
        assert log.at(status["frame"] - 1, True) == {key: status[key] for key in ("tree", "presser")}


def test_a_resumed_run_logs_the_tree_of_an_unbroken_one(unwatched, tmp_path):
    play(SETTINGS.model_copy(update={"max_frames": 3000}), tmp_path)
    resume(tmp_path, max_frames=5000)
    whole, parts = (TreeLog(run / "tree.log") for run in (unwatched, tmp_path))
    whole.catch_up()
    parts.catch_up()
    frames = range(0, 5000, 37)
    assert [parts.at(frame, True) for frame in frames] == [whole.at(frame, True) for frame in frames]
    assert whole.at(9000, False)["tree"] is None  # a run that is going may not have written the latest


def test_help_is_still_counted_after_a_resume(tmp_path):
    play(
        SETTINGS.model_copy(update={"max_frames": 3000}),
        tmp_path,
        viewer=ScriptedViewer(CommandOrder(subgoal=GoTo(area="no"))),
    )
    summary = resume(tmp_path, max_frames=3100)
    assert (summary.assisted, summary.interventions) == (True, {"command": 1})
    assert "invalid" in [event["outcome"]["cause"] for event in events_of(tmp_path, "outcome")]
    assert_bare_pyboy_agrees(tmp_path)


def test_a_keyframe_gives_the_moment_that_a_whole_replay_does(unwatched, tmp_path, monkeypatch):
    shutil.copytree(unwatched, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("keyframes.bin"))
    expected = ReplaySeeker(RunFolder(tmp_path)).moment(8500)
    monkeypatch.setattr(seeker, "MAX_REPLAY_FRAMES", 2000)
    with pytest.raises(BadInput, match="no keyframe"):
        ReplaySeeker(RunFolder(tmp_path)).moment(8500)
    replayer = ReplaySeeker(RunFolder(unwatched))
    for frame in (8900, 8000, 8500):  # back, and then on from where it stands
        found = replayer.moment(frame)
    assert (found.screen.tobytes(), found.snapshot) == (expected.screen.tobytes(), expected.snapshot)


def test_commands_are_completed_from_names_and_numbers(unwatched):
    replayer = ReplaySeeker(RunFolder(unwatched))
    game = replayer.game
    scene = scene_at(replayer, 8000)
    area = list(game.atlas.areas.values())[-1]
    assert complete_command(f"go {area.name.upper()}", game, scene)[0] == f"Go to {area.name}"
    assert parse(complete_command("tra 42", game, scene)[0]).level == 42
    assert parse(complete_command("buy 7", game, scene)[0]).count == 7
    assert complete_command("zzz", game, scene) == []


def test_a_typed_command_is_run_and_one_that_comes_to_nothing_says_why(unwatched, tmp_path):
    shutil.copytree(unwatched, tmp_path, dirs_exist_ok=True)
    replayer = ReplaySeeker(RunFolder(unwatched))
    scene = scene_at(replayer, 9000)
    line = complete_command("talk", replayer.game, scene)[0]
    viewer = ScriptedViewer(CommandOrder(text="go to Atlantis"))
    resume(tmp_path, max_frames=11_000, viewer=viewer)
    viewer = ScriptedViewer(CommandOrder(text=line))
    resume(tmp_path, max_frames=15_000, viewer=viewer)
    ends = [(event["command"], event["status"]) for event in events_of(tmp_path, "command")]
    assert ends == [("go to Atlantis", "refused"), (line, "done")]
    (history := History(tmp_path / "events.jsonl")).catch_up()
    refused, done = history.order_log.orders
    assert refused.detail.startswith("There is no place") and (done.text, done.status) == (line, "done")


def test_a_clients_plan_is_shown_and_leads_to_each_of_its_subgoals(tmp_path):
    chosen = {"event": "subgoal", "label": "Heal", "reason": "Tired.", "chosen_by": "planner"}
    events = [
        Observed(text="You are at home.").model_dump(),
        ToolCalled(tool="act", arguments="{}", result="Nothing was done.", refused=True).model_dump(),
        PlanChosen(commands=("heal", "go to Mars"), reason="Tired.", chosen_by="planner").model_dump(),
        chosen,
        chosen | {"chosen_by": "forced"},
        CommandEnded(command="heal", status="done", detail="").model_dump(),
        CommandEnded(command="go to Mars", status="refused", detail="No such place.").model_dump(),
    ]
    (path := tmp_path / "events.jsonl").write_text(
        "".join(json.dumps({"frame": frame, **event}) + "\n" for frame, event in enumerate(events))
    )
    history = History(path)
    history.catch_up()
    entries = reversed(history.page(len(history), [], "").entries)
    assert [(entry.topic, entry.text) for entry in entries if entry.topic != "subgoal"] == [
        ("tool", "The client was shown: You are at home."),
        ("tool", "act {} → refused: Nothing was done."),
        ("plan", "heal; go to Mars. Tired."),
        ("command", "heal: done."),
        ("failure", "go to Mars: refused. No such place."),
    ]
    for end in (4, 5, 7):
        assert [call["frame"] for call in calls_behind(history, find_decision(history, end))] == [0, 1]
    progress = [[row["status"] for row in describe_agent(history, end)["plan"]] for end in (3, 4, 6, 7)]
    assert progress == [["", ""], ["running", ""], ["done", ""], ["done", "refused"]]


def test_a_history_follows_its_file(tmp_path):
    def ended(frame, cause):
        outcome = {"cause": cause, "detail": "", "frames": 10}
        return json.dumps({"event": "outcome", "frame": frame, "outcome": outcome, "layer": None}) + "\n"

    path = tmp_path / "events.jsonl"
    history = History(path)
    causes = ["blocked", "done", "blocked", "no route", "blocked", "blocked", "done"]
    path.write_text("".join(ended(100 * n, cause) for n, cause in enumerate(causes, 1)) + '{"event": "half')
    history.catch_up()
    assert (len(history), list(history.spells)) == (7, [(290, 600)])
    assert [entry.frame for entry in history.page(history.line_after(550), ["failure"], "BLOCK").entries] == [
        500,
        300,
        100,
    ]
    path.write_text(ended(100, "done"))  # as a resume does
    history.catch_up()
    assert (len(history), history.marks, history.rewrites) == (1, [], 1)


def test_a_stalled_skill_is_a_failure_in_plain_words(tmp_path):
    stall = SkillStalled(skill="read on", frames=3600, screen="text in town at (1, 2): Hello")
    (path := tmp_path / "events.jsonl").write_text(json.dumps({"frame": 9, **stall.model_dump()}) + "\n")
    history = History(path)
    history.catch_up()
    [mark] = history.marks
    assert mark.topic == "failure"
    assert "'read on' after 3,600 frames without progress" in mark.text and mark.text.endswith("Hello")


class Dance(CustomSubgoal):
    kind: str = "console_dance"
    turns: int


class Dancer(Explorer):
    has_danced = False

    def decide(self, situation):
        if self.has_danced:
            return super().decide(situation)
        self.has_danced = True
        return Decision(Dance(turns=3), "For joy.")


def test_a_users_own_kind_of_subgoal_is_shown_live_and_without_its_module(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "dancing", SimpleNamespace(Dancer=Dancer))
    viewer = ScriptedViewer()
    play(Settings(planner="dancing:Dancer", executor="astar", max_frames=1500), tmp_path, viewer=viewer)

    monkeypatch.setattr("tallgrass.bridge.subgoals._CUSTOM_KINDS", {})
    (tmp_path / "summary.json").unlink()  # so the graph is read from the checkpoint's journal
    index = RunIndex(tmp_path)
    run = index.open(index.cards()[0]["id"])
    with run.history() as history:
        assert history.page(len(history), ["subgoal"], "console dance").entries
    assert "console_dance" in json.dumps(run.folder.read_checkpoint()[0].agent)
    assert edges_of(run)[0]
