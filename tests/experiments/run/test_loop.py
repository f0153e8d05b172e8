"""The main loop's ways to end, and that every user of it ends when the tree is stuck."""

from contextlib import closing

import pytest
from tallgrass.behavior_trees.runner import TreeRunner
from tallgrass.bridge.controls import wait
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.evaluation.quiz_making import make_questions
from tallgrass.experiments.run.loop import main_loop
from tallgrass.experiments.start_states import start_states
from tallgrass.experiments.world_model.filming import film_playthrough
from tallgrass.games.cartridge import load_cartridge


class Idler:
    stuck = None

    def plan(self, frame):
        pass

    def presses(self):
        return [wait(3), wait(4)]


def test_the_budget_cuts_a_press_short_and_a_hook_ends_the_loop_between_rounds():
    with closing(Emulator(load_cartridge(None, 0).image)) as emulator:
        ends = []
        assert main_loop(Idler(), emulator, 19, after_round=lambda: ends.append(emulator.frame)) == "budget"
        assert (ends, emulator.frame) == ([7, 14], 19)
        assert main_loop(Idler(), emulator, 99, after_round=lambda: "reached") == "reached"
        assert emulator.frame == 26


@pytest.mark.parametrize(
    "use",
    [
        lambda folder: play(Settings(executor="astar"), folder / "run"),
        lambda _: start_states(load_cartridge(None, 0)),
        lambda _: film_playthrough(load_cartridge(None, 0), "champion", 0),
        lambda _: make_questions(0),
    ],
    ids=["play", "start states", "filming", "quiz"],
)
def test_no_round_is_played_once_the_watchdog_gives_up(use, tmp_path, monkeypatch):
    rounds = []

    def stall(tree):
        assert not rounds
        rounds.append(tree)
        tree.blackboard.state.stuck = "Nothing moves."
        return [wait(1)]

    monkeypatch.setenv("TALLGRASS_CACHE", str(tmp_path))
    monkeypatch.setattr(TreeRunner, "tick", stall)
    result = use(tmp_path)
    assert len(rounds) == 1 and getattr(result, "outcome", "stuck") == "stuck"
