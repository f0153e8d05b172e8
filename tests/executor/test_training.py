import numpy as np
import pytest
import torch
from drawn_views import drawn
from filelock import FileLock
from scipy.special import softmax
from tallgrass.bridge.errors import BadInput
from tallgrass.envs.grid_rules import index_of
from tallgrass.executor.navigation.curriculum import Curriculum, PPOStage, load_curriculum
from tallgrass.executor.navigation.inference import action_logits
from tallgrass.executor.navigation.network import NavigationPolicy
from tallgrass.executor.navigation.reinforcement import Reinforcement
from tallgrass.executor.navigation.training import CHECKPOINT, LOCK, POLICY, train_policy
from tallgrass.executor.navigation.weights import load_weights
from tallgrass.executor.walkers import SHIPPED_POLICY

torch.set_num_threads(1)  # on a busy machine, more threads only wait for each other

TINY = Curriculum(
    policy="navigate",
    stages=[
        {"name": "copy", "method": "imitation", "rounds": 2, "windows": 4, "updates": 2, "batch": 2},
        {"name": "walk", "method": "ppo", "rounds": 2, "envs": 2, "steps": 4, "batch": 8},
    ],
    exam={"episodes": 1, "grids": {"crowd": 0}},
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
    stage = {"name": "copy", "method": "imitation", "rounds": 1, "windows": 64, "updates": 200, "batch": 4}
    exam = {"episodes": 30, "success_rate": 0.95, "grids": mazes}
    stages = [stage | {"grids": mazes, "learning_rate": 0.05}]
    report = train_policy(Curriculum(policy="navigate", stages=stages, exam=exam), tmp_path)
    assert report.passed
    assert report.learned.cost_ratio < 1.05


def test_ppo_makes_a_hesitant_policy_surer_of_the_right_move():
    torch.manual_seed(0)
    policy, weights = NavigationPolicy.untrained(), load_weights(SHIPPED_POLICY)
    policy.adopt(weights | {name: 0.1 * weights[name] for name in ("action_weight", "action_bias")})
    # The rate that moves the action head this quickly would wreck the costs.
    policy.value_iteration.requires_grad_(False)
    settings = {"envs": 16, "steps": 32, "batch": 64, "learning_rate": 0.02, "grids": {"layouts": ["town"]}}
    learner = Reinforcement(PPOStage(name="", method="ppo", rounds=4, **settings), policy)

    def chance_of_the_right_move():
        # Along a lane in each direction, in the order of the actions.
        views = map(drawn, ["X . . @ .", ". @ . . X", "X..@.", ".@..X"])
        logits = [action_logits(policy.export(), view)[index_of(view.player)] for view in views]
        return softmax(logits, axis=1).diagonal().mean()

    before = chance_of_the_right_move()
    for number in range(4):
        assert learner.run_round(number, seed=100 * number)["arrivals"] > 0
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

    train_policy(TINY.model_copy(update={"seed": 1}), tmp_path / "other")
    assert not same_weights(tmp_path / "whole", tmp_path / "other")


def test_other_settings_or_a_damaged_checkpoint_are_refused(tmp_path):
    train_policy(TINY, tmp_path)
    with pytest.raises(BadInput, match=r"other settings \(seed\)"):
        train_policy(TINY.model_copy(update={"seed": 1}), tmp_path)
    (tmp_path / CHECKPOINT).write_bytes((tmp_path / CHECKPOINT).read_bytes()[:-9])
    with pytest.raises(BadInput, match="damaged"):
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
        ('policy = "navigate"\nstages = []', "stages: .*at least 1"),
        (STAGE + "epocs = 2", r"mistakes:\n  stages\.0\.ppo\.epocs: [^\n]*$"),
        (STAGE + "learning_rate = nan", "learning_rate"),
        (STAGE + 'grids = { layouts = ["moon"] }', "layouts.0: .*'town'"),
        (STAGE.replace("ppo", "dqn"), "'dqn'.*'imitation', 'ppo'"),
    ],
)
def test_a_mistake_in_a_curriculum_names_the_key(tmp_path, text, cause):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        load_curriculum(tmp_path / "plan.toml")
