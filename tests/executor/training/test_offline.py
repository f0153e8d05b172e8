import numpy as np
import pytest
import torch
from tallgrass.envs.battle.environment import BattleSimEnv
from tallgrass.executor.battle.network import BattlePolicy
from tallgrass.executor.training.algorithms.offline import masked_logits
from tallgrass.executor.training.demonstrations import Demonstration, Transitions
from tallgrass.executor.training.offline_trainer import OfflineConfig, make_learner


@pytest.fixture(scope="module")
def fork():
    """The player mostly takes the action that leads to a loss, which only shows a step later."""
    env = BattleSimEnv(goals=("flee",))
    start, bad, good = ((env.reset(seed=seed)[0], env.action_masks()) for seed in range(3))
    usual, rare = np.flatnonzero(start[1])[[0, -1]]

    def episode(action, middle, reward):
        steps = [(action, 0.0, False), (np.flatnonzero(middle[1])[0], reward, False)]
        return Demonstration.of([start, middle, start], steps, terminated=True)

    return Transitions([episode(usual, bad, -1.0)] * 3 + [episode(rare, good, 1.0)]), usual, rare


@pytest.mark.parametrize("method", ["cloning", "cql"])
def test_cloning_follows_the_habit_and_cql_the_reward(fork, method):
    data, usual, rare = fork
    torch.manual_seed(0)
    policy = BattlePolicy.untrained()
    config = OfflineConfig(policy="battle", method=method, learning_rate=0.002, conservatism=0.1)
    learner = make_learner(config, data, policy)
    for number in range(3):
        learner.run_round(number, number)
    assert masked_logits(policy, data, data.rows[:1]).argmax() == (usual if method == "cloning" else rare)
