"""A stand-in agent that mashes buttons, so that the run's machinery is tested apart from the layers."""

import random
from types import SimpleNamespace

import pytest
from tallgrass.behavior_trees.frame_account import FrameAccount
from tallgrass.bridge.controls import BUTTONS, hold, wait
from tallgrass.bridge.events import Answered
from tallgrass.experiments.run import playthrough
from tallgrass.planner.config import ModelOptions
from tallgrass.planner.llm.pool import ModelPool


class Masher:
    """Game, tree runner and planner runner in one. It earns a starter at frame 1000 and a badge at 2000."""

    def __init__(self, machine, record, hooks):
        self.game = self.tree = self.planner_runner = self
        self.machine, self.record, self.hooks = machine, record, hooks
        self.ticks = self.wait_frames = self.model_calls = 0
        self.decisions, self.stuck, self.nuzlocke_game = {}, None, None
        self.request_failed, self.presses, self.client, self.tool_calls = False, None, None, {}
        self.finished, self.awaits_client, self.skill_endings = None, False, {}
        self.commands, self.failed_lines, self.frames = {}, [], FrameAccount()
        self.log_to = lambda file: None
        self.models = ModelPool(ModelOptions())
        self.usage, self.rungs, self.battle_planner = self.models.tracker.usage, {}, None

    @property
    def steps(self):
        return {"policy": 3 * self.ticks, "fallback": self.ticks, "puzzle": 7}

    def step(self, tree, frame):
        self.hooks.step(self)

    def tick(self):
        self.ticks += 1
        luck = random.Random(self.ticks)
        self.record(Answered(question="é?\n", choice=str(self.ticks)))
        yield hold(luck.choice(BUTTONS), frames=luck.randint(1, 20))
        self.hooks.mid_tick(self)
        yield wait(luck.randint(1, 9))
        yield hold("a", frames=2)  # still held when a checkpoint is taken

    def snapshot(self):
        return SimpleNamespace(milestones=("starter", "badge-1")[: self.machine.frame // 1000])

    def state(self):
        return {"ticks": self.ticks}

    def restore(self, state):
        self.ticks = state["ticks"]

    def write_knowledge(self, folder):
        pass

    def close(self):
        pass


@pytest.fixture
def masher(monkeypatch):
    """Runs are played by a Masher, which calls the hooks that a test sets on this."""
    hooks = SimpleNamespace(step=lambda agent: None, mid_tick=lambda agent: None)

    def assemble(settings, cartridge, machine, record, interrupted):
        return Masher(machine, record, hooks)

    monkeypatch.setattr(playthrough, "assemble_agent", assemble)
    return hooks
