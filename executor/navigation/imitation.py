"""Learning from exact search: its choice and its costs, for a player on every cell of a window."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from ...envs.navigation.grid_distances import costs_to_waypoint
from ...envs.navigation.grid_env import REWARD_PER_STEP
from ...envs.navigation.grid_rules import index_of, landings
from ...envs.navigation.observation import allowed_actions, terrain_planes
from ..training.curriculum import ImitationStage
from ..training.samplers import Draw
from .architecture import FAR
from .network import NavigationPolicy

BLOCKED = 2 * FAR  # what a hopeless move should be believed to cost, at least


class SearchBatch(NamedTuple):
    terrain: Tensor
    waypoint: Tensor
    totals: Tensor  # [window, cell index, direction]
    allowed: Tensor  # [window, cell index, action]


class NavigationBCLearner:
    def __init__(self, stage: ImitationStage[Any], policy: NavigationPolicy, draw: Draw) -> None:
        self.stage, self.policy, self._draw = stage, policy, draw
        self.optimizer = torch.optim.Adam(policy.parameters(), betas=(0.9, 0.99))

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        stage, rng = self.stage, np.random.default_rng(seed)
        lessons = self._draw_lessons(rng)
        total = 0.0
        for update in range(stage.updates):
            self.optimizer.param_groups[0]["lr"] = stage.rate_at(number, update)
            batch = torch.tensor(rng.integers(stage.episodes, size=stage.batch), device=self.policy.device)
            loss = self._loss(SearchBatch(*(column[batch] for column in lessons)))
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            total += loss.item()
        return {"loss": total / stage.updates}

    def _draw_lessons(self, rng: np.random.Generator) -> SearchBatch:
        views = [self._draw(rng).view for _ in range(self.stage.episodes)]
        columns = (
            np.array([terrain_planes(view) for view in views], np.float32),
            np.array([index_of(view.waypoint) for view in views]),
            np.array([costs_to_waypoint(view) for view in views], np.float32),
            np.array([allowed_actions(landings(view)) for view in views]),
        )
        return SearchBatch(*(torch.tensor(column, device=self.policy.device) for column in columns))

    def _loss(self, lessons: SearchBatch) -> Tensor:
        network = self.policy.value_iteration
        totals = network.costs_to_waypoint(lessons.terrain, lessons.waypoint)
        # The heads learn to read the map, but do not bend it: its costs have a teacher of their own.
        features = network.features(totals.detach())
        return (
            _cost_loss(totals, lessons.totals)
            + _action_loss(self.policy.action_net(features), lessons)
            + _critic_loss(self.policy.value_net(self.policy.mlp_extractor.forward_critic(features)), lessons)
        )


def _cost_loss(believed: Tensor, true: Tensor) -> Tensor:
    error = believed.log1p() - true.clamp(max=BLOCKED).log1p()
    error = torch.where(true.isinf(), error.clamp(max=0), error)
    return smooth_l1_loss(error, torch.zeros_like(error), beta=0.1)


def _action_loss(logits: Tensor, lessons: SearchBatch) -> Tensor:
    """Any cheapest move is right. Where there is no way, waiting is."""
    best = lessons.totals.amin(-1, keepdim=True)
    right = torch.cat([(lessons.totals == best) & best.isfinite(), best.isinf()], -1)
    log_probs = logits.masked_fill(~lessons.allowed, -math.inf).log_softmax(-1)
    return -log_probs.masked_fill(~right, -math.inf).logsumexp(-1).mean()


def _critic_loss(values: Tensor, lessons: SearchBatch) -> Tensor:
    """So that PPO's first advantages mean something."""
    best = lessons.totals.amin(-1, keepdim=True)
    return smooth_l1_loss(values[best.isfinite()], REWARD_PER_STEP * best[best.isfinite()])
