"""`--battle search`: the battler that looks ahead in the simulator."""

from ...bridge.creatures import Rulebook
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import Snapshot
from ...envs.battle.actions import Choices, OtherAction
from .goal_battler import GoalBattler
from .search import NODES, TurnSearch


class SearchBattler(GoalBattler):
    """A `Battler` that takes the action with the best rollouts. Under Nuzlocke rules a faint is a death."""

    def __init__(self, rulebook: Rulebook, nodes: int = NODES) -> None:
        super().__init__(rulebook)
        self._nodes = nodes

    def _pick(self, snapshot: Snapshot, goal: Goal, offered: Choices) -> int:
        assert snapshot.battle is not None
        if not snapshot.battle.can_fight:  # the simulator has no such battles
            return OtherAction.THROW if OtherAction.THROW in offered else min(offered)
        return TurnSearch(snapshot, goal, offered, self._rules, snapshot.limits is not None).best(self._nodes)
