"""Learning the rule battler's choices, and what came of them."""

from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from ...bridge.creatures import ItemRole
from ...bridge.snapshot import BattleAction, UseItem
from ...envs.battle.actions import Other
from ...envs.battle.environment import BattleEnv, BattleSimEnv
from ..training.curriculum import ImitationStage
from ..training.samplers import Draw
from .network import BattlePolicy
from .rule_battler import RuleBattler

DOUBT = 0.1  # spread over the other actions, so that PPO still tries what the rules never do
CRITIC_WEIGHT = 0.25
MOST_TURNS = 40  # the rest of a longer battle is the same few turns again


def _number_of(action: BattleAction, env: BattleEnv) -> int | None:
    """None for the rare choice that no action stands for."""
    if isinstance(action, UseItem) and env.scenario.rules.items[action.item].role is ItemRole.CAPTURE:
        return Other.THROW
    return next((number for number, choice in env.choices.items() if choice == action), None)


class BattleBCLearner:
    def __init__(self, stage: ImitationStage[Any], policy: BattlePolicy, draw: Draw) -> None:
        self._stage, self._policy, self._env = stage, policy, BattleSimEnv(draw=draw)
        self.optimizer = torch.optim.Adam(policy.parameters(), betas=(0.9, 0.99))

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        stage, rng, device = self._stage, np.random.default_rng(seed), self._policy.device
        rows = [row for episode in range(stage.episodes) for row in self._watch(seed + episode)]
        lessons = [torch.tensor(np.array(column), device=device) for column in zip(*rows, strict=True)]
        total = 0.0
        for update in range(stage.updates if rows else 0):
            self.optimizer.param_groups[0]["lr"] = stage.rate_at(number, update)
            batch = torch.tensor(rng.integers(len(rows), size=stage.batch), device=device)
            loss = self._loss(*(column[batch] for column in lessons))
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            total += loss.item()
        return {"loss": total / stage.updates}

    def _watch(self, seed: int) -> list[tuple[Any, ...]]:
        """For each turn: the observation, the mask, the rules' action and the return."""
        env, turns, rewards = self._env, [], []
        observation, _ = env.reset(seed=seed)
        teacher, over, out_of_time = RuleBattler(env.scenario.rules), False, False
        while not (over or out_of_time):
            action = teacher.choose(env.arena.snapshot, env.scenario.aim)
            turns.append((observation, env.action_masks(), _number_of(action, env)))
            observation, reward, over, out_of_time, _ = env.play(action)
            rewards.append(reward)
        returns = list(accumulate(reversed(rewards)))[::-1]
        pairs = zip(turns[:MOST_TURNS], returns, strict=False)
        return [(*turn, np.float32(earned)) for turn, earned in pairs if turn[2] is not None]

    def _loss(self, observations: Tensor, allowed: Tensor, actions: Tensor, returns: Tensor) -> Tensor:
        features = self._policy.features_extractor(observations)
        log_probs = self._policy.action_net(features).masked_fill(~allowed, -1e9).log_softmax(1)
        chosen, any_other = (
            log_probs.gather(1, actions[:, None]),
            (log_probs * allowed).sum(1) / allowed.sum(1),
        )
        copying = -(1 - DOUBT) * chosen.mean() - DOUBT * any_other.mean()
        return copying + CRITIC_WEIGHT * mse_loss(self._policy.value_net(features)[:, 0], returns)
