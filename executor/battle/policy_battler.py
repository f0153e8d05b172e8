"""The learned policy as a battler. Nothing here imports torch."""

from typing import Any

import numpy as np

from ...bridge.creatures import ItemRole, Rulebook
from ...bridge.mechanics.remedies import carried
from ...bridge.snapshot import Aim, BattleAction, Mode, Snapshot, Switch
from ...envs.battle.actions import choices
from ...envs.battle.observation import ObservationEncoder
from ...envs.battle.scenarios import Goal
from ..training.policy_file import Weights
from .architecture import forward

MAX_SWITCHES = 4  # in a row; against a foe that does no harm, nothing else would end them


class PolicyBattler:
    """A `Battler` that takes the learned policy's likeliest allowed action."""

    def __init__(self, weights: Weights, rulebook: Rulebook) -> None:
        self._weights, self._rules, self._observer = weights, rulebook, ObservationEncoder(rulebook)
        self._switches = 0

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        battle = snapshot.battle
        assert battle is not None
        wanted = battle.catchable and battle.foe.species in aim.catch
        if wanted and carried(snapshot.bag, self._rules, ItemRole.CAPTURE):
            return self.pursue(snapshot, "catch")
        return self.pursue(snapshot, "win" if aim.fight or not battle.wild else "flee")

    def pursue(self, snapshot: Snapshot, goal: Goal) -> BattleAction:
        """Chooses an action for one of the goals that the policy was trained on."""
        offered = choices(snapshot, goal, self._rules)
        logits = forward(np, self._weights, self._observer.observe(snapshot, goal, offered)[None])[0][0]
        free = snapshot.mode is Mode.COMMAND
        if free and self._switches >= MAX_SWITCHES:
            offered = {number: one for number, one in offered.items() if not isinstance(one, Switch)}
        action = offered[max(offered, key=logits.item)]
        self._switches = self._switches + 1 if free and isinstance(action, Switch) else 0
        return action

    def state(self) -> dict[str, Any]:
        return {"switches": self._switches}

    def restore(self, state: dict[str, Any]) -> None:
        self._switches = state["switches"]
