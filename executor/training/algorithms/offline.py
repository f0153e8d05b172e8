"""What behaviour cloning and CQL share: minibatches from a dataset, for either policy's own network."""

from abc import ABC, abstractmethod
from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..demonstrations import FLAT_OBSERVATION, Transitions

Method: TypeAlias = Literal["cloning", "cql"]

UPDATES = 50  # in a round
ADAM_BETAS = (0.9, 0.99)
MASKED = -1e9  # the logit of an action that is not allowed
EVALUATION_BATCH = 512


class OfflineLearner(ABC):
    """A `Learner` that minimises a loss on random minibatches of fixed transitions, with Adam."""

    def __init__(self, policy: Any, data: Transitions, batch: int, learning_rate: float) -> None:
        self._policy, self._data, self._batch = policy, data, batch
        self.optimizer = torch.optim.Adam(policy.parameters(), learning_rate, betas=ADAM_BETAS)

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        rng, total = np.random.default_rng(seed), 0.0
        for _ in range(UPDATES):
            total += gradient_step(self.optimizer, self.loss(rng.integers(len(self._data), size=self._batch)))
        return {"loss": total / UPDATES}

    @abstractmethod
    def loss(self, batch: NDArray[np.intp]) -> Tensor:
        """The loss on the transitions with these indices."""

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self._policy.device)


def gradient_step(optimizer: torch.optim.Optimizer, loss: Tensor) -> float:
    """Takes one step down the loss, and returns its value."""
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


def masked_logits(policy: Any, data: Transitions, rows: NDArray[np.intp]) -> Tensor:
    """The policy's logits for these rows of the data, indexed [row, action]."""
    parts = {
        name: torch.as_tensor(column[rows], device=policy.device)
        for name, column in data.observations.items()
    }
    features = policy.extract_features(parts.get(FLAT_OBSERVATION, parts), policy.features_extractor)
    logits = policy.action_net(policy.mlp_extractor.forward_actor(features))
    return logits.masked_fill(~torch.as_tensor(data.masks[rows], device=policy.device), MASKED)


@torch.no_grad()
def agreement(policy: Any, data: Transitions) -> float | None:
    """The share of the player's real choices in which the policy's likeliest action is the same."""
    choices = np.flatnonzero(data.chosen & (data.masks[data.rows].sum(1) > 1))
    same = 0
    for start in range(0, len(choices), EVALUATION_BATCH):
        batch = choices[start : start + EVALUATION_BATCH]
        likeliest = masked_logits(policy, data, data.rows[batch]).argmax(1).cpu().numpy()
        same += (likeliest == data.actions[batch]).sum()
    return float(same / len(choices)) if len(choices) else None
