"""`--battle search`: the battler that looks ahead in the simulator."""

from collections.abc import Mapping

from ...bridge.creatures import Rulebook
from ...bridge.simulation.battle import BattleStart, SimulatedBattle
from ...bridge.simulation.luck import Luck
from ...bridge.simulation.rollout import Goal
from ...bridge.simulation.stats import shared_pool
from ...bridge.snapshot import Aim, BattleAction, Snapshot
from ...envs.battle.actions import Choices, OtherAction
from ..memoryless import Memoryless
from .goal_battler import RIVALS, GoalBattler, goal_of
from .search import NODES, TurnSearch, rollout_policy


class SearchBattler(GoalBattler):
    """A `Battler` that takes the action with the best rollouts. Under Nuzlocke rules a faint is a death."""

    def __init__(self, rulebook: Rulebook, nodes: int = NODES) -> None:
        super().__init__(rulebook)
        self._nodes = nodes
        self._search: TurnSearch | None = None

    def _pick(self, snapshot: Snapshot, goal: Goal, offered: Choices) -> int:
        assert snapshot.battle is not None
        if not snapshot.battle.can_fight:  # the simulator has no such battles
            self._search = None
            return OtherAction.THROW if OtherAction.THROW in offered else min(offered)
        self._search = TurnSearch(snapshot, goal, offered, self._rules)
        return self._search.best(self._nodes)

    def _explain(self, names: Mapping[int, str]) -> str:
        if self._search is None:
            return "This creature cannot be fought."
        means = list(self._search.means().items())[:RIVALS]
        told = ", ".join(f"{names[number]} {mean:.2f}" for number, mean in means)
        return f"Mean utility of the rollouts: {told}. Among near equals, the rollout policy's own stands."


class RolloutBattler(Memoryless):
    """Search's rollout policy on its own, as a baseline: it shows what the looking ahead adds."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rules = rulebook

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        start, goal = (
            BattleStart.of_turn(snapshot, shared_pool(self._rules)),
            goal_of(snapshot, aim, self._rules),
        )
        return rollout_policy(snapshot, goal, self._rules).choose(SimulatedBattle(start, Luck(0)))
