"""Training the screen-only walker with SB3's PPO, in the model or on the emulator."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from ...bridge.controls import Direction
from ...envs.navigation.screen_goal import FARTHEST, ScreenObservations, screen_observation_space
from ...executor.navigation.walkers import SCREEN_FORM, SCREEN_PART
from ...executor.training.policy_file import Weights
from ...executor.training.vec_env import SB3VecEnv
from ...world_model.walks import Dynamics, IntArray, Walks, WalkTask

SLOTS, ROLLOUT = 32, 16  # walks at once, and the presses of each between updates
LEARNING_RATE = 1.5e-3  # it falls to zero


class ScreenFeatures(BaseFeaturesExtractor):
    """The walker's convolutional encoder. `screen_logits` is the whole policy again, in numpy."""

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


class WalksVectorEnv(VectorEnv[ScreenObservations, IntArray, Any]):
    """`Walks` as a Gymnasium vector environment. Each slot keeps to one world, and so to one emulator."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(self, dynamics: Dynamics, tasks: Sequence[WalkTask]) -> None:
        worlds = sorted({task.world for task in tasks})
        self._tasks = [[task for task in tasks if task.world == world] for world in worlds]
        self._walks, self.num_envs = Walks(dynamics, SLOTS), SLOTS
        self.single_observation_space = screen_observation_space()
        self.single_action_space = gymnasium.spaces.Discrete(len(Direction))
        self.observation_space = batch_space(self.single_observation_space, SLOTS)
        self.action_space = batch_space(self.single_action_space, SLOTS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ScreenObservations, dict[str, Any]]:
        super().reset(seed=seed)
        for slot in range(SLOTS):
            self._begin(slot)
        return self._walks.see(self._walks.slots), {}

    def step(self, actions: IntArray) -> tuple[ScreenObservations, Any, Any, Any, dict[str, Any]]:
        walks, info = self._walks, {}
        results, last = walks.step(walks.slots, actions), walks.see(walks.slots)
        for slot in np.flatnonzero(results.terminated | results.truncated).tolist():
            final = {key: batch[slot] for key, batch in last.items()}
            info = self._add_info(info, {"final_obs": final}, slot)
            self._begin(slot)
        return walks.see(walks.slots), results.rewards, results.terminated, results.truncated, info

    def _begin(self, slot: int) -> None:
        tasks = self._tasks[slot % len(self._tasks)]
        self._walks.begin(slot, tasks[self.np_random.integers(len(tasks))])


def train_walker(
    dynamics: Dynamics, tasks: Sequence[WalkTask], presses: int, seed: int, on_step: Callable[[int], None]
) -> PPO:
    """Trains a new walker. `presses` is a multiple of SLOTS * ROLLOUT."""
    hidden = SCREEN_FORM.shapes["mix.weight"][0]
    network = {"features_extractor_class": ScreenFeatures, "net_arch": [hidden], "activation_fn": nn.ReLU}
    learner = PPO(
        "MultiInputPolicy",
        SB3VecEnv(WalksVectorEnv(dynamics, tasks)),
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
    """The actor's weights, as a screen walker's policy file holds them."""
    policy = learner.policy
    layers = dict(policy.features_extractor.named_children())
    layers |= {"mix": policy.mlp_extractor.policy_net[0], "action": policy.action_net}
    return {name: tensor.cpu().numpy() for name, tensor in nn.ModuleDict(layers).state_dict().items()}
