"""The base of battlers that are told a goal and pick one of the environment's actions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from ...bridge.creatures import ItemRole, Rulebook
from ...bridge.mechanics.matchups import fewest_turns
from ...bridge.mechanics.remedies import carried
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import Aim, BattleAction, Mode, Snapshot, Switch, action_in_words
from ...envs.battle.actions import Choices, choices

RIVALS = 4  # actions that a reason names
MAX_SWITCHES = 4  # in a row; against a foe that does no harm, nothing else would end them
TEDIOUS = 7  # turns to win, at which another wild creature would pay better


class GoalBattler(ABC):
    """A `Battler` that turns the tree's aim into a goal, and picks among the actions of `Battle-v0`."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rules, self._switches = rulebook, 0
        self._last: tuple[Snapshot, Goal, Choices] | None = None

    @property
    def reason(self) -> str:
        """Worded only when it is asked for, since simulated battles never do."""
        if self._last is None:
            return ""
        snapshot, goal, offered = self._last
        names = {number: action_in_words(action, snapshot) for number, action in offered.items()}
        return f"Goal: {goal}. " + (self._explain(names) if len(names) > 1 else "No other action is allowed.")

    @abstractmethod
    def _explain(self, names: Mapping[int, str]) -> str:
        """Why the last pick was made. `names` are of the offered actions, by number."""

    @abstractmethod
    def _pick(self, snapshot: Snapshot, goal: Goal, offered: Choices) -> int:
        """The number of one of the offered actions. There are at least two."""

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        return self.pursue(snapshot, goal_of(snapshot, aim, self._rules))

    def pursue(self, snapshot: Snapshot, goal: Goal) -> BattleAction:
        offered: Choices = choices(snapshot, goal, self._rules)
        free = snapshot.mode is Mode.COMMAND
        if free and self._switches >= MAX_SWITCHES:
            offered = {number: one for number, one in offered.items() if not isinstance(one, Switch)}
        action = offered[self._pick(snapshot, goal, offered) if len(offered) > 1 else min(offered)]
        self._last = snapshot, goal, offered
        self._switches = self._switches + 1 if free and isinstance(action, Switch) else 0
        return action

    def state(self) -> dict[str, Any]:
        return {"switches": self._switches}

    def restore(self, state: dict[str, Any]) -> None:
        self._switches = state.get("switches", 0)


def goal_of(snapshot: Snapshot, aim: Aim, rules: Rulebook) -> Goal:
    """The goal that the tree's aim comes to in this battle."""
    battle = snapshot.battle
    assert battle is not None
    wanted = battle.catchable and battle.foe.species in aim.catch
    if wanted and carried(snapshot.bag, rules, ItemRole.CAPTURE):
        return "catch"
    if battle.wild and battle.can_flee:
        slow = aim.skip_slow_fights and fewest_turns(battle.mine, battle.foe, rules) > TEDIOUS
        if slow or not aim.fight or not battle.can_fight:
            return "flee"
    return "survive" if snapshot.limits else "win"
