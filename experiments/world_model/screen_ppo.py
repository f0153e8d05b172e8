"""Training the screen-only walker with SB3's PPO, on any ground."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor, nn

from ...bridge.controls import Direction
from ...envs.navigation.screen_goal import FARTHEST, Sights, sight_space
from ...executor.navigation.walkers import SCREEN_FORM, SCREEN_PART
from ...executor.training.policy_file import Weights
from ...world_model.walks import Dynamics, IntArray, Walks, WalkTask

SLOTS, ROLLOUT = 32, 16  # walks at once, and the presses of each between updates
LEARNING_RATE = 1.5e-3  # it falls to zero


class ScreenFeatures(BaseFeaturesExtractor):
    """`executor.walkers.screen_logits` is the same network, with the policy's layers, in numpy."""

    def __init__(self, space: gymnasium.spaces.Dict) -> None:
        shapes = SCREEN_FORM.shapes
        super().__init__(space, shapes["mix.weight"][1])
        (fine, _, patch, _), (coarse, _, span, _) = shapes["fine.weight"], shapes["coarse.weight"]
        self.fine, self.coarse = (
            nn.Conv2d(1, fine, patch, patch // 2),
            nn.Conv2d(fine, coarse, span, span // 2),
        )
        self.scene = nn.Linear(shapes["scene.weight"][1], shapes["scene.weight"][0])

    def forward(self, sight: dict[str, Tensor]) -> Tensor:
        cells = self.coarse(self.fine(2 * sight["still"][SCREEN_PART] - 1).relu()).relu()
        goal = sight["goal"]
        return torch.cat([self.scene(cells.flatten(1)).relu(), goal / FARTHEST, goal.sign()], 1)


class WalksVecEnv(VecEnv):
    """Each slot keeps to one world, so that real ground needs one emulator for it."""

    def __init__(self, dynamics: Dynamics, tasks: Sequence[WalkTask], seed: int) -> None:
        worlds = sorted({task.world for task in tasks})
        self._tasks = [[task for task in tasks if task.world == world] for world in worlds]
        self._walks, self._rng = Walks(dynamics, SLOTS), np.random.default_rng(seed)
        super().__init__(SLOTS, sight_space(), gymnasium.spaces.Discrete(len(Direction)))

    def reset(self) -> Sights:
        for slot in range(SLOTS):
            self._begin(slot)
        return self._walks.see(self._walks.slots)

    def step_async(self, actions: IntArray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        walks = self._walks
        results = walks.step(walks.slots, self._actions)
        over, last = results.terminated | results.truncated, walks.see(walks.slots)
        infos: list[dict[str, Any]] = [{} for _ in range(SLOTS)]
        for slot in np.flatnonzero(over).tolist():
            infos[slot]["terminal_observation"] = {key: batch[slot] for key, batch in last.items()}
            infos[slot]["TimeLimit.truncated"] = results.truncated[slot]
            self._begin(slot)
        return walks.see(walks.slots), results.rewards, over, infos

    def _begin(self, slot: int) -> None:
        tasks = self._tasks[slot % len(self._tasks)]
        self._walks.begin(slot, tasks[self._rng.integers(len(tasks))])

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [None] * SLOTS  # SB3 asks only for the render mode

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * SLOTS

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(attr_name)

    def env_method(
        self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any
    ) -> Any:
        raise AttributeError(method_name)

    def close(self) -> None:
        pass


def train_walker(
    dynamics: Dynamics, tasks: Sequence[WalkTask], presses: int, seed: int, on_step: Callable[[int], None]
) -> PPO:
    """`presses` is a multiple of SLOTS * ROLLOUT."""
    hidden = SCREEN_FORM.shapes["mix.weight"][0]
    network = {"features_extractor_class": ScreenFeatures, "net_arch": [hidden], "activation_fn": nn.ReLU}
    learner = PPO(
        "MultiInputPolicy",
        WalksVecEnv(dynamics, tasks, seed),
        lambda remaining: LEARNING_RATE * remaining,
        n_steps=ROLLOUT,
        batch_size=128,
        n_epochs=3,
        gamma=0.9,
        gae_lambda=0.8,
        ent_coef=0.02,
        policy_kwargs=network,
        seed=seed,
    )
    return learner.learn(presses, lambda *_: on_step(learner.num_timesteps) or True)


def walker_weights(learner: PPO) -> Weights:
    policy = learner.policy
    layers = dict(policy.features_extractor.named_children())
    layers |= {"mix": policy.mlp_extractor.policy_net[0], "action": policy.action_net}
    return {name: tensor.cpu().numpy() for name, tensor in nn.ModuleDict(layers).state_dict().items()}
