import json
from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from PIL import Image
from stable_baselines3.common import env_checker
from support.drawn_views import drawn
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.frames import HEIGHT, WIDTH
from tallgrass.envs.navigation.screen_goal import screen_observations
from tallgrass.executor.navigation.walkers import SCREEN_FORM, ScreenWalker, screen_logits
from tallgrass.experiments.api import Settings, play, resume
from tallgrass.experiments.world_model.emulator_dynamics import EmulatorDynamics
from tallgrass.experiments.world_model.screen_ppo import train_walker, walker_weights
from tallgrass.experiments.world_model.walkers import arrivals, blind_chooser, policy_chooser
from tallgrass.games.cartridge import load_cartridge
from tallgrass.world_model.models.weights import load_model
from tallgrass.world_model.walks import OFFSETS, ModelDynamics, MoveBatch, Walks, WalkTask

BLANK = np.zeros((HEIGHT, WIDTH), np.uint8)
TASKS = [
    WalkTask(0, None, BLANK, (x, y), abs(x) + abs(y), 0) for x in range(-3, 4) for y in range(-3, 4) if x or y
]


class Plain:
    """Dynamics with nothing in the way, whose only way out is upwards if it has one."""

    def __init__(self, way_out=False):
        self.way_out = way_out

    def begin(self, slot, task):
        pass

    def step(self, slots, directions):
        left = (directions == 0) & self.way_out
        return MoveBatch(BLANK[None].repeat(len(slots), 0), OFFSETS[directions] * ~left[:, None], left)


@pytest.fixture(scope="module")
def learner():
    return train_walker(Plain(), TASKS, 8192, 0, lambda _: None)


def test_a_walk_pays_for_getting_nearer_and_ends_on_the_goal_outside_or_late():
    walks = Walks(Plain(way_out=True), 3)
    for slot in walks.slots:
        walks.begin(slot, WalkTask(0, None, BLANK, (1, 0), 1, 0))
    results = walks.step(walks.slots, np.array([3, 0, 2]))
    assert results.rewards == pytest.approx([1.05, -1.05, -0.15])
    assert (results.arrived.tolist(), results.terminated.tolist()) == ([1, 0, 0], [1, 1, 0])
    assert [walks.step(np.array([2]), np.array([2])).truncated.item() for _ in range(9)] == [0] * 8 + [1]


def test_ppo_learns_to_head_for_the_goal(learner):
    rng = np.random.default_rng(0)
    assert arrivals(Plain(), TASKS, policy_chooser(walker_weights(learner), rng), 32).mean() > 0.9
    assert arrivals(Plain(), TASKS, blind_chooser(1, rng), 32).mean() < 0.4


def test_the_numpy_policy_is_the_trained_one(learner, clips):
    sight = screen_observations(
        clips.stills(np.arange(0, 500, 50)), np.random.default_rng(0).integers(-9, 9, (10, 2))
    )
    with torch.no_grad():
        wanted = learner.policy.get_distribution(learner.policy.obs_to_tensor(sight)[0]).distribution.probs
    assert torch.tensor(screen_logits(walker_weights(learner), sight)).softmax(1) == pytest.approx(
        wanted, abs=1e-4
    )


def test_the_screen_walker_is_blind_to_the_ground_and_gives_up_in_time(learner):
    def choices(view):
        walker = ScreenWalker(walker_weights(learner), 0)
        walker.screen = lambda: Image.new("RGB", (160, 144))
        return [walker.choose(view) for _ in range(walker.PATIENCE + 2)]

    view = drawn("@..X")
    made = choices(view)
    assert made == choices(replace(view, tiles=None, fences=None, people=None))
    assert made.index(None) == ScreenWalker.PATIENCE and made[-1] is not None


def test_a_screen_policy_plays_and_resumes_exactly(tmp_path, learner):
    (policy := tmp_path / "policy").write_bytes(SCREEN_FORM.encode(walker_weights(learner)))
    settings = Settings(planner="walkthrough", executor=str(policy), clock="pause", max_frames=3000)
    whole = play(settings, tmp_path / "whole")
    assert "starter" in whole.milestones and whole.steps["policy"] > 20
    play(settings.model_copy(update={"max_frames": 1500}), tmp_path / "cut")
    assert resume(tmp_path / "cut", max_frames=3000).wram_sha256 == whole.wram_sha256


def test_the_model_and_the_emulator_agree_on_first_steps(clips):
    real, worlds = (
        EmulatorDynamics(partial(load_cartridge, None)),
        clips.plan.held_out_worlds + clips.plan.training_worlds,
    )
    tasks = [
        real.emulator_for(0, world).tasks(world, [start])[0]
        for world in worlds
        for start in clips.starts(world)
    ]
    both, agreed = (real, ModelDynamics(load_model()[0], 1, 1, np.random.default_rng(0))), []
    for task in tasks:
        for direction in range(4):
            moves = [
                dynamics.begin(0, task) or dynamics.step(np.array([0]), np.array([direction]))
                for dynamics in both
            ]
            agreed.append((moves[0].offsets == moves[1].offsets).all() and moves[0].left == moves[1].left)
    assert len(agreed) >= 8 and np.mean(agreed) >= 0.9


def test_the_environment_passes_both_checkers():
    env = gymnasium.make(
        "tallgrass.envs:WorldModel-v0", until="starter", euler_steps=1, render_mode="rgb_array"
    )
    check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)
    env_checker.check_env(env.unwrapped)
    assert env.unwrapped.render().shape == (HEIGHT, WIDTH, 3)


def test_the_table_has_every_arm_and_is_not_made_twice(tmp_path, clips, world_model):
    command = (
        "transfer",
        "--data",
        clips.folder,
        "--presses",
        1,
        "--episodes",
        4,
        "--seeds",
        1,
        "--out",
        tmp_path,
    )
    result = json.loads(world_model(*command, "--json"))
    trials = {trial["arm"]: trial for trial in result["trials"]}
    assert list(trials) == ["model", "emulator", "heading", "random", "astar"]
    assert trials["astar"]["real_success"] == 1 > trials["random"]["real_success"]
    assert SCREEN_FORM.load(tmp_path / "model-0.safetensors")
    assert "model-0.safetensors" in world_model(*command)
    assert json.loads((tmp_path / "transfer.json").read_text()) == result
    with pytest.raises(BadInput, match="other options"):
        world_model(*command, "--seed", 1)
