from functools import partial

import numpy as np
import pytest
import torch
from filelock import FileLock
from PIL import Image
from scipy.special import softmax
from support.drawn_views import drawn
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.io.files import LOCK
from tallgrass.bridge.io.training_loop import CHECKPOINT
from tallgrass.envs.navigation.grid_env import NavigateGridEnv
from tallgrass.envs.navigation.grid_rules import index_of
from tallgrass.executor.navigation.inference import action_logits
from tallgrass.executor.navigation.network import NavigationPolicy
from tallgrass.executor.navigation.walkers import SHIPPED_POLICY
from tallgrass.executor.navigation.weights import load_weights
from tallgrass.executor.training.algorithms.ppo import PPOLearner
from tallgrass.executor.training.curriculum import RewardStage, load_curriculum, parse_curriculum
from tallgrass.executor.training.samplers import ListSampler, RehearsalSampler
from tallgrass.executor.training.sharded_env import ShardedVectorEnv
from tallgrass.executor.training.trainer import BOARD, PLOT, POLICY, train_policy
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

torch.set_num_threads(1)  # on a busy machine, more threads only wait for each other


def curriculum(**table):
    return parse_curriculum(table)


TINY = curriculum(
    policy="navigate",
    stages=[
        {"name": "copy", "method": "imitation", "rounds": 2, "episodes": 4, "updates": 2, "batch": 2},
        {"name": "walk", "method": "ppo", "rounds": 2, "envs": 2, "steps": 4, "batch": 8},
    ],
    exam={"episodes": 1, "tasks": {"crowd": 0}},
)


@pytest.fixture(autouse=True)
def on_the_processor(monkeypatch):
    """A GPU adds in no fixed order, so its results do not repeat exactly."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


def same_weights(first, second):
    first, second = load_weights(first / POLICY), load_weights(second / POLICY)
    return all(np.array_equal(first[name], second[name]) for name in first)


def test_imitation_learns_mazes(tmp_path):
    mazes = {"layouts": ["maze"], "crowd": 0}
    stage = {"name": "copy", "method": "imitation", "rounds": 1, "episodes": 64, "updates": 200, "batch": 4}
    exam = {"episodes": 30, "success_rate": 0.95, "tasks": mazes}
    stages = [stage | {"tasks": mazes, "learning_rate": 0.05}]
    report = train_policy(curriculum(policy="navigate", stages=stages, exam=exam), tmp_path)
    assert report.passed
    assert report.learned.cost_ratio < 1.05


def test_ppo_makes_a_hesitant_policy_surer_of_the_right_move():
    torch.manual_seed(0)
    policy, weights = NavigationPolicy.untrained(), load_weights(SHIPPED_POLICY)
    policy.adopt(weights | {name: 0.1 * weights[name] for name in ("action_weight", "action_bias")})
    # The rate that moves the action head this quickly would wreck the costs.
    policy.value_iteration.requires_grad_(False)
    settings = {"envs": 16, "steps": 32, "batch": 64, "learning_rate": 0.02}
    env = ShardedVectorEnv(partial(NavigateGridEnv, layouts=["town"]), 16, workers=1)
    learner = PPOLearner(RewardStage(name="", rounds=4, **settings), policy, env, vf_coef=0.05)

    def chance_of_the_right_move():
        # Along a lane in each direction, in the order of the actions.
        views = map(drawn, ["X . . @ .", ". @ . . X", "X..@.", ".@..X"])
        logits = [action_logits(policy.export(), view)[index_of(view.player)] for view in views]
        return softmax(logits, axis=1).diagonal().mean()

    before = chance_of_the_right_move()
    for number in range(4):
        assert learner.run_round(number, seed=100 * number)["success_rate"] > 0
    assert chance_of_the_right_move() > before + 0.05


def test_training_stopped_after_every_round_ends_with_the_same_weights(tmp_path):
    whole = train_policy(TINY, tmp_path / "whole")
    for rounds in range(1, 5):

        def stop(stages, rounds=rounds):
            if sum(len(stage.rounds) for stage in stages) == rounds:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            train_policy(TINY, tmp_path / "pieces", stop)
    assert train_policy(TINY, tmp_path / "pieces").stages == whole.stages
    assert same_weights(tmp_path / "whole", tmp_path / "pieces")

    board = EventAccumulator(str(tmp_path / "pieces" / BOARD)).Reload()
    assert [[point.step for point in board.Scalars(name)] for name in ("loss", "exam")] == [[1, 2], [2, 4]]
    assert Image.open(tmp_path / "pieces" / PLOT).format == "PNG"

    train_policy(TINY, tmp_path / "shared out", workers=2)
    assert same_weights(tmp_path / "whole", tmp_path / "shared out")
    train_policy(TINY.model_copy(update={"seed": 1}), tmp_path / "other")
    assert not same_weights(tmp_path / "whole", tmp_path / "other")


def test_a_stage_ends_on_success_and_holds_back_those_after_it(tmp_path):
    stage = TINY.stages[0].model_dump() | {
        "rounds": 2,
        "trial": 10,
        "tasks": {"layouts": ["maze"], "crowd": 0},
    }
    stages = [stage | {"promote_at": 0}, stage | {"promote_at": 1}, stage]
    report = train_policy(curriculum(**TINY.model_dump() | {"stages": stages}), tmp_path)
    assert [(len(stage.rounds), stage.held_back) for stage in report.stages] == [
        (1, False),
        (2, True),
        (0, False),
    ]
    assert not report.passed


def test_rehearsal_takes_its_share_from_all_earlier_stages():
    draw, rng = (
        RehearsalSampler(ListSampler("c"), [ListSampler("a"), ListSampler("b")], 0.4),
        np.random.default_rng(0),
    )
    drawn = [draw(rng) for _ in range(2000)]
    assert [drawn.count(task) / 2000 for task in "abc"] == pytest.approx([0.2, 0.2, 0.6], abs=0.04)


def test_other_settings_or_a_damaged_checkpoint_are_refused(tmp_path):
    train_policy(TINY, tmp_path)
    with pytest.raises(BadInput, match=r"other settings \(seed\)"):
        train_policy(TINY.model_copy(update={"seed": 1}), tmp_path)
    good = (tmp_path / CHECKPOINT).read_bytes()
    for content, cause in [
        (good[:-9], "truncated"),
        (good[:-1] + bytes([good[-1] ^ 1]), "checksum"),
        ((tmp_path / POLICY).read_bytes(), "its record is missing"),
    ]:
        (tmp_path / CHECKPOINT).write_bytes(content)
        with pytest.raises(BadInput, match=cause):
            train_policy(TINY, tmp_path)


def test_a_folder_in_other_use_is_left_alone(tmp_path):
    with FileLock(tmp_path / LOCK), pytest.raises(BadInput, match="Another process"):
        train_policy(TINY, tmp_path)
    (tmp_path / POLICY).write_text("mine")
    with pytest.raises(BadInput, match="not empty"):
        train_policy(TINY, tmp_path)
    with pytest.raises(BadInput, match="Cannot write"):
        train_policy(TINY, tmp_path / POLICY)
    assert (tmp_path / POLICY).read_text() == "mine"


STAGE = 'policy = "navigate"\n[[stages]]\nname = "a"\nmethod = "ppo"\nrounds = 1\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "policy: Field required"),
        ("policy = ", "not TOML"),
        ('seed = 1\npolicy =\u00a0"battle"', r"line 2.*\n  'policy =.xa0"),
        (STAGE.replace("navigate", "Battle") + "tasks = { wild = 0 }", r"mistakes:\n  policy: [^\n]*$"),
        (STAGE + "envs = 4000\nsteps = 4000", "envs times steps"),
        pytest.param("seed = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 200_000, "over 100,000 characters", id="long"),
        ('policy = "navigate"\nstages = []', "stages: .*at least 1"),
        (STAGE + "epocs = 2", r"mistakes:\n  stages\.0\.ppo\.epocs: [^\n]*$"),
        (STAGE + "learning_rate = nan", "learning_rate"),
        (STAGE + 'tasks = { layouts = ["moon"] }', "layouts.0: .*'town'"),
        (STAGE + "tasks = { distance = [9, 2] }", "tasks.distance: .*smaller number first"),
        (STAGE + "tasks = { goals = ['win'] }", "tasks.goals: Extra"),
        (STAGE.replace("navigate", "battle") + "tasks = { goals = ['dance'] }", "goals.0: .*'win'"),
        (STAGE.replace("ppo", "drill"), "runs: Field required"),
        ("format_version = 2\n" + STAGE, "format_version"),
        (STAGE.replace("ppo", "dqn"), "'dqn'.*'imitation', 'dagger', 'ppo'"),
    ],
)
def test_a_mistake_in_a_curriculum_names_the_key(tmp_path, text, cause):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        load_curriculum(tmp_path / "plan.toml")
