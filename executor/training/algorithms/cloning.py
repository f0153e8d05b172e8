"""Behaviour cloning: supervised learning of a player's actions, or of a scripted teacher's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..curriculum import ImitationStage
from .offline import ADAM_BETAS, OfflineLearner, gradient_step, masked_logits

LABEL_SMOOTHING = 0.1  # so that PPO can later still try what was never demonstrated


def nll_terms(logits: Tensor, actions: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """For each row, the negative log-likelihood of its action, and the mean of that over allowed actions."""
    log_probs = logits.log_softmax(1)
    return -log_probs.gather(1, actions[:, None])[:, 0], -(log_probs * allowed).sum(1) / allowed.sum(1)


def label_smoothed(nll: Tensor, uniform_nll: Tensor) -> Tensor:
    """The cross-entropy with label smoothing, from `nll_terms` or their means."""
    return (1 - LABEL_SMOOTHING) * nll + LABEL_SMOOTHING * uniform_nll


class BCLearner(OfflineLearner):
    """Behaviour cloning from a dataset. Actions that the game forced are not copied."""

    def loss(self, batch: NDArray[np.intp]) -> Tensor:
        data, rows = self._data, self._data.rows[batch]
        logits = masked_logits(self._policy, data, rows)
        terms = nll_terms(logits, self._tensor(data.actions[batch]), self._tensor(data.masks[rows]))
        return (label_smoothed(*terms) * self._tensor(data.chosen[batch])).mean()


class TeacherBCLearner(ABC):
    """Behaviour cloning from a scripted teacher, which labels fresh episodes in each round.

    It runs a curriculum's `imitation` stage. Each kind of policy gives its own teacher and loss.
    """

    def __init__(self, stage: ImitationStage[Any], policy: Any) -> None:
        self._stage, self._policy = stage, policy
        self.optimizer = torch.optim.Adam(policy.parameters(), betas=ADAM_BETAS)

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        stage, rng, device, total = self._stage, np.random.default_rng(seed), self._policy.device, 0.0
        columns = [torch.tensor(column, device=device) for column in self.collect(seed, rng)]
        for update in range(stage.updates if columns else 0):
            self.optimizer.param_groups[0]["lr"] = stage.rate_at(number, update)
            batch = torch.tensor(rng.integers(len(columns[0]), size=stage.batch), device=device)
            total += gradient_step(self.optimizer, self.loss([column[batch] for column in columns]))
        return {"loss": total / stage.updates}

    @abstractmethod
    def collect(self, seed: int, rng: np.random.Generator) -> Sequence[NDArray[Any]]:
        """A round's labelled examples, as columns of equal length. No columns means no examples."""

    @abstractmethod
    def loss(self, columns: Sequence[Tensor]) -> Tensor:
        """The loss on a minibatch of the columns from `collect`."""
