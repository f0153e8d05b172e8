"""The navigation policy's imitation stage. Exact search labels every cell of each sampled window."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from ...envs.navigation.grid_distances import costs_to_waypoint
from ...envs.navigation.grid_env import REWARD_PER_STEP
from ...envs.navigation.grid_rules import index_of, move_destinations
from ...envs.navigation.observation import allowed_actions, terrain_planes
from ..training.algorithms.cloning import TeacherBCLearner
from ..training.curriculum import ImitationStage
from ..training.samplers import TaskSampler
from .architecture import FAR
from .network import NavigationPolicy

BLOCKED = 2 * FAR  # the least that a move with no way to the waypoint should be predicted to cost


class SearchBatch(NamedTuple):
    """Windows of terrain, and what exact search found in them."""

    terrain: Tensor
    waypoint: Tensor
    totals: Tensor  # [window, cell index, direction]: the exact cost to go, that move included
    allowed: Tensor  # [window, cell index, action]


class NavigationBCLearner(TeacherBCLearner):
    """Behaviour cloning from exact search, with losses on the costs to go, the action and the value."""

    _policy: NavigationPolicy

    def __init__(self, stage: ImitationStage[Any], policy: NavigationPolicy, sampler: TaskSampler) -> None:
        super().__init__(stage, policy)
        self._sampler = sampler

    def collect(self, seed: int, rng: np.random.Generator) -> Sequence[NDArray[Any]]:
        views = [self._sampler(rng).view for _ in range(self._stage.episodes)]
        return (
            np.array([terrain_planes(view) for view in views], np.float32),
            np.array([index_of(view.waypoint) for view in views]),
            np.array([costs_to_waypoint(view) for view in views], np.float32),
            np.array([allowed_actions(move_destinations(view)) for view in views]),
        )

    def loss(self, columns: Sequence[Tensor]) -> Tensor:
        batch, network = SearchBatch(*columns), self._policy.value_iteration
        totals = network.costs_to_waypoint(batch.terrain, batch.waypoint)
        # Detached: the costs have their own loss, which the heads' losses should not disturb.
        features = network.features(totals.detach())
        return (
            _cost_loss(totals, batch.totals)
            + _action_loss(self._policy.action_net(features), batch)
            + _critic_loss(self._policy.value_net(self._policy.mlp_extractor.forward_critic(features)), batch)
        )


def _cost_loss(predicted: Tensor, true: Tensor) -> Tensor:
    """Huber loss on log costs to go. Where there is no way, only too low a prediction counts."""
    error = predicted.log1p() - true.clamp(max=BLOCKED).log1p()
    error = torch.where(true.isinf(), error.clamp(max=0), error)
    return smooth_l1_loss(error, torch.zeros_like(error), beta=0.1)


def _action_loss(logits: Tensor, batch: SearchBatch) -> Tensor:
    """The negative log-probability of acting optimally: any cheapest move, or waiting if there is no way."""
    best = batch.totals.amin(-1, keepdim=True)
    right = torch.cat([(batch.totals == best) & best.isfinite(), best.isinf()], -1)
    log_probs = logits.masked_fill(~batch.allowed, -math.inf).log_softmax(-1)
    return -log_probs.masked_fill(~right, -math.inf).logsumexp(-1).mean()


def _critic_loss(values: Tensor, batch: SearchBatch) -> Tensor:
    """Huber loss on the optimal return, so that PPO's first advantages mean something."""
    best = batch.totals.amin(-1, keepdim=True)
    return smooth_l1_loss(values[best.isfinite()], REWARD_PER_STEP * best[best.isfinite()])
