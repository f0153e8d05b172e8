import numpy as np
import pytest
import torch
from tallgrass.bridge.controls import Direction
from tallgrass.envs.navigation.grid_env import NavigateGridEnv
from tallgrass.envs.navigation.grid_rules import index_of
from tallgrass.executor.navigation.evaluation import walk
from tallgrass.executor.navigation.inference import action_logits
from tallgrass.executor.navigation.network import NavigationPolicy
from tallgrass.executor.navigation.walkers import SHIPPED_POLICY, PolicyWalker
from tallgrass.executor.navigation.weights import load_weights
from tallgrass.executor.training.scores import FIRST_EXAM_SEED

torch.set_num_threads(1)  # on a busy machine, more threads only wait for each other


@pytest.fixture
def policy():
    torch.manual_seed(0)
    return NavigationPolicy.untrained()


@pytest.mark.parametrize("trained", [False, True])
def test_numpy_computes_what_torch_does(policy, trained):
    if trained:
        policy.adopt(load_weights(SHIPPED_POLICY))
    weights, env = policy.export(), NavigateGridEnv()
    for seed in range(30):
        observation, _ = env.reset(seed=seed)
        with torch.no_grad():
            logits = policy.action_net(policy.extract_features(policy.obs_to_tensor(observation)[0]))
        ours = action_logits(weights, env.view)[index_of(env.view.player)]
        np.testing.assert_allclose(ours, logits[0], rtol=1e-3, atol=1e-3 if trained else 1e-6)


def test_the_walker_acts_as_sb3_predicts(policy):
    weights, env = load_weights(SHIPPED_POLICY), NavigateGridEnv()
    policy.adopt(weights)
    walker = PolicyWalker(weights)
    for seed in range(30):
        observation, _ = env.reset(seed=seed)
        action, _ = policy.predict(observation, deterministic=True, action_masks=env.action_masks())
        assert walker.choose(env.view) == Direction(action)


def test_the_architecture_alone_does_not_find_the_way(policy):
    """Even with the trained action head: what blocks a move has to be learned."""
    head = {name: tensor for name, tensor in load_weights(SHIPPED_POLICY).items() if "action" in name}
    walker, env = PolicyWalker(policy.export() | head), NavigateGridEnv(layouts=["maze"], crowd=0)
    assert sum(walk(walker, env, FIRST_EXAM_SEED + episode).succeeded for episode in range(30)) < 15
