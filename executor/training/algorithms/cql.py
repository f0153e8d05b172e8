"""Discrete conservative Q-learning (Kumar et al., 2020)."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from ..demonstrations import Transitions
from .offline import OfflineLearner, masked_logits

DISCOUNT = 0.99


class CQLLearner(OfflineLearner):
    """CQL with the policy's logits as the Q-values, so that its likeliest action is also the greedy one.

    `conservatism` is CQL's alpha: the weight of the penalty on actions that the player did not take.
    """

    def __init__(
        self, policy: Any, data: Transitions, batch: int, learning_rate: float, conservatism: float
    ) -> None:
        super().__init__(policy, data, batch, learning_rate)
        self._conservatism, self._target = conservatism, deepcopy(policy)

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        # The target network is copied at each round's start, so a checkpoint need not hold it.
        self._target.load_state_dict(self._policy.state_dict())
        return super().run_round(number, seed)

    def loss(self, batch: NDArray[np.intp]) -> Tensor:
        data = self._data
        actions, chosen = self._tensor(data.actions[batch])[:, None], self._tensor(data.chosen[batch])
        q_values = masked_logits(self._policy, data, data.rows[batch])
        # CQL's penalty, logsumexp(Q) - Q(action), is the action's negative log-likelihood.
        nll = -q_values.log_softmax(1).gather(1, actions)[:, 0]
        td_loss = smooth_l1_loss(q_values.gather(1, actions)[:, 0], self._td_targets(batch))
        return td_loss + self._conservatism * (nll * chosen).mean()

    @torch.no_grad()
    def _td_targets(self, batch: NDArray[np.intp]) -> Tensor:
        """Double Q-learning: the network picks the next action, and the target network values it."""
        data, next_rows = self._data, self._data.rows[batch] + 1
        best = masked_logits(self._policy, data, next_rows).argmax(1, keepdim=True)
        next_values = masked_logits(self._target, data, next_rows).gather(1, best)[:, 0]
        return self._tensor(data.rewards[batch]) + DISCOUNT * next_values * ~self._tensor(data.ends[batch])
