"""The battle policy's imitation stage, with the rule battler as the teacher."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import mse_loss

from ...bridge.creatures import ItemRole
from ...bridge.snapshot import BattleAction, UseItem
from ...envs.battle.actions import OtherAction
from ...envs.battle.environment import BattleEnv, BattleSimEnv
from ..training.algorithms.cloning import TeacherBCLearner, label_smoothed, nll_terms
from ..training.algorithms.offline import MASKED
from ..training.curriculum import ImitationStage
from ..training.samplers import TaskSampler
from .network import BattlePolicy
from .rule_battler import RuleBattler

CRITIC_WEIGHT = 0.25
MAX_TURNS = 40  # the rest of a longer battle is the same few turns again


def _number_of(action: BattleAction, env: BattleEnv) -> int | None:
    """The action's index in the environment's action space. None for the rare choice that has none."""
    if isinstance(action, UseItem) and env.scenario.rules.items[action.item].role is ItemRole.CAPTURE:
        return OtherAction.THROW
    return next((number for number, choice in env.choices.items() if choice == action), None)


class BattleBCLearner(TeacherBCLearner):
    """Behaviour cloning from the rule battler. The critic learns its returns, to give PPO a start."""

    def __init__(self, stage: ImitationStage[Any], policy: BattlePolicy, sampler: TaskSampler) -> None:
        super().__init__(stage, policy)
        self._env = BattleSimEnv(draw=sampler, effects=True)

    def collect(self, seed: int, rng: np.random.Generator) -> Sequence[NDArray[Any]]:
        rows = [row for episode in range(self._stage.episodes) for row in self._demonstrate(seed + episode)]
        return [np.array(column) for column in zip(*rows, strict=True)]

    def loss(self, columns: Sequence[Tensor]) -> Tensor:
        observations, allowed, actions, returns = columns
        features = self._policy.features_extractor(observations)
        logits = self._policy.action_net(features).masked_fill(~allowed, MASKED)
        nll, uniform_nll = nll_terms(logits, actions, allowed)
        policy_loss = label_smoothed(nll.mean(), uniform_nll.mean())
        return policy_loss + CRITIC_WEIGHT * mse_loss(self._policy.value_net(features)[:, 0], returns)

    def _demonstrate(self, seed: int) -> list[tuple[Any, ...]]:
        """Plays one battle. For each turn: the observation, the mask, the teacher's action and the return."""
        env, turns, rewards = self._env, [], []
        observation, _ = env.reset(seed=seed)
        teacher, over, out_of_time = RuleBattler(env.scenario.rules), False, False
        while not (over or out_of_time):
            action = teacher.choose(env.arena.snapshot, env.scenario.aim)
            turns.append((observation, env.action_masks(), _number_of(action, env)))
            observation, reward, over, out_of_time, _ = env.play(action)
            rewards.append(reward)
        returns = list(accumulate(reversed(rewards)))[::-1]
        pairs = zip(turns[:MAX_TURNS], returns, strict=False)
        return [(*turn, np.float32(earned)) for turn, earned in pairs if turn[2] is not None]
