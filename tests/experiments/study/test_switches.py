"""Off is really off: the part that a switch names is rigged to raise, and only the run with it on fails."""

import pytest
from support.run_checks import events_of
from tallgrass.behavior_trees.skills.field import ReachTile
from tallgrass.bridge.attribution import charge_failures
from tallgrass.bridge.controls import hold, wait
from tallgrass.bridge.subgoals import Train
from tallgrass.executor.battle.policy_battler import PolicyBattler
from tallgrass.executor.battle.rule_battler import RuleBattler
from tallgrass.executor.navigation.walkers import AStarWalker, PolicyWalker
from tallgrass.experiments import faults
from tallgrass.experiments.api import Settings, play
from tallgrass.games.meadow import MeadowGame
from tallgrass.planner.base import Decision
from tallgrass.planner.scripted.explorer import Explorer


def rigged(*_):
    raise AssertionError("it was used")


def run(folder, **options):
    return play(Settings(**{"max_frames": 3000} | options), folder)


@pytest.mark.parametrize(
    ("part", "method", "on", "off"),
    [
        (Explorer, "decide", {}, {"planner": "random"}),
        (PolicyWalker, "choose", {}, {"executor": "astar"}),
        (PolicyWalker, "choose", {}, {"executor": "random"}),
        (AStarWalker, "choose", {"executor": "random"}, {"no_fallback": True}),
        (PolicyBattler, "choose", {}, {"battle": "random"}),
        (RuleBattler, "choose", {"battle": "rules"}, {"battle": "learned"}),
    ],
)
def test_a_part_that_is_off_is_never_asked(tmp_path, monkeypatch, part, method, on, off):
    monkeypatch.setattr(part, method, rigged)
    assert run(tmp_path / "on", **on).error == "AssertionError: it was used"
    summary = run(tmp_path / "off", **on | off)
    assert summary.outcome == "budget" and summary.steps["policy"] > 0
    if "battle" in off:
        assert events_of(tmp_path / "off", "battle")
    if "no_fallback" in off:
        assert summary.steps["fallback"] == 0


def test_without_reflexes_nothing_is_read_answered_or_fought(tmp_path, monkeypatch):
    for routine in ("advance", "answer", "act", "forget", "dismiss"):
        monkeypatch.setattr(MeadowGame, routine, rigged)
    assert run(tmp_path / "on").outcome == "failed"
    summary = run(tmp_path / "off", no_reflexes=True)
    assert summary.outcome == "budget" and "starter" in summary.milestones
    assert events_of(tmp_path / "off", "dialogue", "answer") == []


def delays(folder):
    return [event["frame"] - event["asked_at"] for event in events_of(folder, "subgoal")]


def test_latency_is_charged_unless_it_is_zero_or_the_clock_is_paused(tmp_path):
    late = run(tmp_path / "late", latency=300)
    assert late.planner_wait_frames >= 300 and min(delays(tmp_path / "late")) >= 300
    paused, prompt = run(tmp_path / "paused", latency=300, clock="pause"), run(tmp_path / "prompt", latency=0)
    assert (paused.planner_wait_frames, set(delays(tmp_path / "paused"))) == (0, {0})
    assert paused.wram_sha256 == prompt.wram_sha256 != late.wram_sha256


def test_faults_at_rate_zero_are_not_there(tmp_path, monkeypatch):
    monkeypatch.setattr(faults.FaultyTreeRunner, "tick", rigged)
    monkeypatch.setattr(faults.WrongPlans, "__call__", rigged)
    assert run(tmp_path).outcome == "budget"


def test_presses_are_dropped_at_their_rate(tmp_path, monkeypatch):
    monkeypatch.setattr(faults.TreeRunner, "tick", lambda self: iter([hold("select", frames=1), wait(1)]))
    run(tmp_path, drop_presses=0.3, max_frames=2000)
    assert (tmp_path / "inputs.csv").read_text().count("select") == pytest.approx(700, abs=50)


def test_a_hunter_that_cannot_move_is_handed_back(tmp_path, monkeypatch):
    decide, pace = Explorer.decide, ReachTile.routine
    monkeypatch.setattr(
        Explorer,
        "decide",
        lambda self, now: Decision(Train(level=40), "") if now.snapshot.party else decide(self, now),
    )

    def walk_on_the_spot(skill, blackboard):
        if skill.segment.pacing:
            monkeypatch.setattr(MeadowGame, "step", lambda self, direction: self.idle(4))
        return pace(skill, blackboard)

    monkeypatch.setattr(ReachTile, "routine", walk_on_the_spot)
    run(tmp_path)
    assert charge_failures(events_of(tmp_path))[0].cause == "stalled"
