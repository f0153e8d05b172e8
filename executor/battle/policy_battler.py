"""The learned policy as a battler. Nothing here imports torch."""

from collections.abc import Mapping

import numpy as np

from ...bridge.creatures import Rulebook
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import Snapshot
from ...envs.battle.actions import Choices
from ...envs.battle.observation import ObservationEncoder
from ..training.policy_file import Weights
from .architecture import forward
from .goal_battler import RIVALS, GoalBattler


class PolicyBattler(GoalBattler):
    """A `Battler` that takes the learned policy's likeliest allowed action."""

    def __init__(self, weights: Weights, rulebook: Rulebook) -> None:
        super().__init__(rulebook)
        self._weights, self._observer = weights, ObservationEncoder(rulebook, effects=True)
        self._logits = np.zeros(0)

    def _pick(self, snapshot: Snapshot, goal: Goal, offered: Choices) -> int:
        logits = forward(np, self._weights, self._observer.observe(snapshot, goal, offered)[None])[0][0]
        self._logits = logits
        return max(offered, key=logits.item)

    def _explain(self, names: Mapping[int, str]) -> str:
        ranked = sorted(names, key=self._logits.item, reverse=True)
        odds = np.exp(self._logits[ranked] - self._logits[ranked[0]])
        shares = zip(ranked[:RIVALS], odds / odds.sum(), strict=False)
        return f"The policy gives {', '.join(f'{names[number]} {share:.0%}' for number, share in shares)}."
