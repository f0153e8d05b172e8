"""Behaviour cloning and discrete CQL (Kumar et al., 2020), for either policy's own network."""

from copy import deepcopy
from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from ..demonstrations import WHOLE, Transitions

Method: TypeAlias = Literal["cloning", "cql"]

UPDATES = 50  # in a round
DOUBT = 0.1  # spread over the other actions, so that PPO can still try what the player never did
DISCOUNT = 0.99
MASKED = -1e9
JUDGED_AT_ONCE = 512


def action_scores(policy: Any, data: Transitions, rows: NDArray[np.intp]) -> Tensor:
    """The logits, masked. CQL takes them for Q-values, so the likeliest action is also the best."""
    parts = {
        name: torch.as_tensor(column[rows], device=policy.device)
        for name, column in data.observations.items()
    }
    features = policy.extract_features(parts.get(WHOLE, parts), policy.features_extractor)
    scores = policy.action_net(policy.mlp_extractor.forward_actor(features))
    return scores.masked_fill(~torch.as_tensor(data.masks[rows], device=policy.device), MASKED)


@torch.no_grad()
def agreement(policy: Any, data: Transitions) -> float | None:
    """How often the policy does as the player did, where there was a choice."""
    places = np.flatnonzero(data.chosen & (data.masks[data.rows].sum(1) > 1))
    same = 0
    for start in range(0, len(places), JUDGED_AT_ONCE):
        batch = places[start : start + JUDGED_AT_ONCE]
        same += (
            action_scores(policy, data, data.rows[batch]).argmax(1).cpu().numpy() == data.actions[batch]
        ).sum()
    return float(same / len(places)) if len(places) else None


class OfflineLearner:
    """A `Learner`. `conservatism` weighs CQL's penalty on actions that the player did not take."""

    def __init__(
        self,
        method: Method,
        policy: Any,
        data: Transitions,
        batch: int,
        learning_rate: float,
        conservatism: float,
    ) -> None:
        self._method, self._policy, self._data = method, policy, data
        self._batch, self._conservatism = batch, conservatism
        self._target = deepcopy(policy)
        self.optimizer = torch.optim.Adam(policy.parameters(), learning_rate, betas=(0.9, 0.99))

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        """CQL's target is the network as the round found it, so that a round needs only the checkpoint."""
        rng, total = np.random.default_rng(seed), 0.0
        self._target.load_state_dict(self._policy.state_dict())
        for _ in range(UPDATES):
            loss = self._loss(rng.integers(len(self._data), size=self._batch))
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            total += loss.item()
        return {"loss": total / UPDATES}

    def _loss(self, batch: NDArray[np.intp]) -> Tensor:
        data, rows = self._data, self._data.rows[batch]
        actions, chosen = self._tensor(data.actions[batch])[:, None], self._tensor(data.chosen[batch])
        scores = action_scores(self._policy, data, rows)
        log_probs = scores.log_softmax(1)
        surprise = -log_probs.gather(1, actions)[:, 0]
        if self._method == "cloning":
            allowed = self._tensor(data.masks[rows])
            any_other = -(log_probs * allowed).sum(1) / allowed.sum(1)
            return (((1 - DOUBT) * surprise + DOUBT * any_other) * chosen).mean()
        # The penalty, logsumexp(Q) - Q(action), is the same number as the surprise.
        error = smooth_l1_loss(scores.gather(1, actions)[:, 0], self._returns(batch))
        return error + self._conservatism * (surprise * chosen).mean()

    @torch.no_grad()
    def _returns(self, batch: NDArray[np.intp]) -> Tensor:
        """Double Q-learning: the network picks the next action, and the target values it."""
        data, following = self._data, self._data.rows[batch] + 1
        best = action_scores(self._policy, data, following).argmax(1, keepdim=True)
        later = action_scores(self._target, data, following).gather(1, best)[:, 0]
        return self._tensor(data.rewards[batch]) + DISCOUNT * later * ~self._tensor(data.ends[batch])

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self._policy.device)
