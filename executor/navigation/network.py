"""A value-iteration network (Tamar et al., 2016) as the feature extractor of an SB3 policy.

Unlike the published network, it has fixed one-tile shifts in place of a learned kernel, and no fixed depth:
a way inside one window can be 126 steps long.
"""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from ...envs.navigation.grid_rules import CELLS
from ...envs.navigation.observation import ACTIONS, observation_space
from ..training.policy_file import Weights
from .architecture import AHEAD, FAR, FEATURES, INSIDE, LOG_FAR, MAX_LOG_COST, SHAPES, SWEEPS_PER_CHECK


class ValueIteration(BaseFeaturesExtractor):
    """Learns what each move costs from the two tiles it joins, and spreads that from the waypoint.

    Nothing tells it what a wall, a ledge or a person is. The map that it makes does not depend on
    where the player stands, so one map serves every step to a waypoint.
    """

    ahead: Tensor
    inside: Tensor

    def __init__(self, observation_space: spaces.Dict) -> None:
        super().__init__(observation_space, FEATURES)
        self.pair_weight = nn.Parameter(0.3 * torch.randn(SHAPES["pair_weight"]))
        self.pair_bias = nn.Parameter(torch.zeros(SHAPES["pair_bias"]))
        self.cost_weight = nn.Parameter(0.1 * torch.randn(SHAPES["cost_weight"]))
        self.cost_bias = nn.Parameter(torch.zeros(SHAPES["cost_bias"]))
        self.register_buffer("ahead", torch.tensor(AHEAD), persistent=False)
        self.register_buffer("inside", torch.tensor(INSIDE), persistent=False)

    def forward(self, observations: dict[str, Tensor]) -> Tensor:
        # SB3 hands over the two cell indices one-hot.
        player, waypoint = (observations[key].flatten(1).argmax(1) for key in ("player", "waypoint"))
        totals = self.costs_to_waypoint(observations["terrain"], waypoint)
        return self.features(totals[torch.arange(len(player)), player])

    def costs_to_waypoint(self, terrain: Tensor, waypoint: Tensor) -> Tensor:
        """The predicted cost to go after choosing a move, indexed [window, cell index, direction]."""
        costs = self._move_costs(terrain)
        ceiling = FAR * (torch.arange(CELLS, device=waypoint.device)[:, None] != waypoint)
        values = ceiling
        for _ in range(0, CELLS, SWEEPS_PER_CHECK):
            before = values
            for _ in range(SWEEPS_PER_CHECK):
                values = torch.minimum((costs + self._look_ahead(values)).amin(0), ceiling)
            if torch.equal(values, before):
                break
        return (costs + self._look_ahead(values)).permute(2, 1, 0)

    @staticmethod
    def features(totals: Tensor) -> Tensor:
        """The heads' input, from the four moves' costs to go. See FEATURES."""
        best = totals.amin(-1, keepdim=True)
        distance = best.clamp(max=FAR)
        return torch.cat([torch.exp(best - totals), distance / FAR, distance.log1p() / LOG_FAR], -1)

    def _move_costs(self, terrain: Tensor) -> Tensor:
        """Indexed [direction, cell index, window]: with windows last, a sweep copies whole rows."""
        cells = terrain.flatten(2).permute(2, 0, 1).contiguous()
        ahead = self._look_ahead(cells) * self.inside[..., None]
        pairs = torch.cat([cells.expand_as(ahead), ahead], -1).flatten(1, 2)
        hidden = torch.relu(pairs @ self.pair_weight + self.pair_bias)
        log_costs = hidden @ self.cost_weight + self.cost_bias
        return log_costs.clamp(max=MAX_LOG_COST).exp().view(ahead.shape[:3])

    def _look_ahead(self, by_cell: Tensor) -> Tensor:
        return by_cell.index_select(0, self.ahead.flatten()).unflatten(0, self.ahead.shape)


class NavigationPolicy(MaskableMultiInputActorCriticPolicy):
    """The walking policy for SB3: a linear action head and a small critic on `ValueIteration`."""

    def __init__(self, *spaces_and_schedule: Any) -> None:
        heads = {"pi": [], "vf": [32]}
        super().__init__(*spaces_and_schedule, features_extractor_class=ValueIteration, net_arch=heads)

    @classmethod
    def untrained(cls) -> "NavigationPolicy":
        return cls(observation_space(), spaces.Discrete(ACTIONS), lambda _: 0.0)

    @property
    def value_iteration(self) -> ValueIteration:
        assert isinstance(self.features_extractor, ValueIteration)
        return self.features_extractor

    def export(self) -> Weights:
        """The actor's weights, as a policy file holds them."""
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self._actor().items()}

    def adopt(self, weights: Weights) -> None:
        """Loads the actor's weights from those of a policy file. The critic stays as it is."""
        with torch.no_grad():
            for name, tensor in self._actor().items():
                tensor.copy_(torch.tensor(weights[name]))

    def _actor(self) -> dict[str, nn.Parameter]:
        head = {f"action_{name}": tensor for name, tensor in self.action_net.named_parameters()}
        return dict(self.value_iteration.named_parameters()) | head
