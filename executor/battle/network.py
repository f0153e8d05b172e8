"""The battle network as an SB3 policy."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from ...envs.battle.actions import ACTIONS
from ...envs.battle.observation import observation_space
from ..training.policy_file import Weights
from .architecture import EFFECT_ROWS, SHAPES, SUMMARY, WIDTH, forward


class RowScorer(BaseFeaturesExtractor):
    """The battle network as an SB3 feature extractor. Its output is the logits, then the critic's input."""

    def __init__(self, space: spaces.Box) -> None:
        super().__init__(space, ACTIONS + SUMMARY)
        self.weights = nn.ParameterDict(
            {
                name: torch.randn(shape) * (0.1 if name.endswith("bias") else shape[0] ** -0.5)
                for name, shape in SHAPES.items()
            }
        )
        # A dataset has no effects, and would leave random weights for them untrained.
        for name, rows in EFFECT_ROWS.items():
            self.weights[name].data[-rows:] = 0

    def forward(self, observations: Tensor) -> Tensor:
        return torch.cat(forward(torch, dict(self.weights.items()), observations), 1)


class _Part(nn.Module):
    def __init__(self, columns: slice) -> None:
        super().__init__()
        self._columns = columns

    def forward(self, features: Tensor) -> Tensor:
        return features[:, self._columns]


class BattlePolicy(MaskableActorCriticPolicy):
    """The battle policy for SB3: `RowScorer`'s logits as they are, and a small critic."""

    def __init__(self, *spaces_and_schedule: Any) -> None:
        super().__init__(*spaces_and_schedule, features_extractor_class=RowScorer, net_arch=[])
        self.action_net = _Part(slice(ACTIONS))
        self.value_net = nn.Sequential(
            _Part(slice(ACTIONS, None)), nn.Linear(SUMMARY, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1)
        )
        self.optimizer = self.optimizer_class(self.parameters(), **self.optimizer_kwargs)

    @classmethod
    def untrained(cls) -> "BattlePolicy":
        return cls(observation_space(effects=True), spaces.Discrete(ACTIONS), lambda _: 0.0)

    def export(self) -> Weights:
        """The actor's weights, as a policy file holds them."""
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self._actor().items()}

    def adopt(self, weights: Weights) -> None:
        """Loads the actor's weights from those of a policy file. The critic stays as it is."""
        self._actor().load_state_dict({name: torch.tensor(tensor) for name, tensor in weights.items()})

    def _actor(self) -> nn.ParameterDict:
        assert isinstance(self.features_extractor, RowScorer)
        return self.features_extractor.weights
