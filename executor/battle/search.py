"""Monte Carlo search over a turn's actions, in the simulator.

Each action is tried, and the rollout policy plays the battle out. The actions meet the same seeds, and the
poor ones are dropped as the evidence comes in. Effort is counted in nodes, so that a run repeats.
"""

from collections.abc import Collection
from math import sqrt

from ...bridge.creatures import ItemRole, Rulebook, Volatile
from ...bridge.simulation.battle import BattleStart, SimulatedBattle
from ...bridge.simulation.luck import Luck
from ...bridge.simulation.rollout import Goal, RolloutPolicy
from ...bridge.simulation.stats import shared_pool
from ...bridge.snapshot import BattleAction, Snapshot, UseItem
from ...envs.battle.actions import Choices
from .utility import Utility

NODES = 12_000  # simulated turns for one decision, past which it stops
HORIZON = 50  # turns of a rollout
SETUP_NODES = 3  # what starting a rollout counts as
BATCH = 8  # rollouts of each action between two comparisons
CAREFUL_BATCH = 48  # for the goal `survive`, where a rare faint matters
LABEL_ROLLOUTS = 4, 12  # the fewest and the most of each action, for a label
CONFIDENCE = 2.5  # standard errors by which an action must trail to be dropped
PREFERENCE = 0.7  # standard errors by which an action must beat the rollout policy's own
NEGLIGIBLE = 0.002  # a difference in utility that is not worth more rollouts
REPEATS = 3  # an item that raises a stat is also tried this many times in a row: one alone may not pay


def rollout_policy(now: Snapshot, goal: Goal, rules: Rulebook) -> RolloutPolicy:
    """The rule that plays on from this turn. A ban on switching is taken to last, unless a binding is why."""
    assert now.battle is not None
    switches = now.battle.can_switch or Volatile.BOUND in now.battle.mine.volatiles
    return RolloutPolicy(now.bag, rules, goal, switches=switches)


class _Arm:
    """An action, how often it is repeated, and the utility of each of its rollouts."""

    def __init__(self, number: int, action: BattleAction, repeats: int) -> None:
        self.number, self.action, self.repeats = number, action, repeats
        self.utilities: list[float] = []

    @property
    def mean(self) -> float:
        return sum(self.utilities) / len(self.utilities)

    def lead(self, other: "_Arm", errors: float) -> float:
        """Its mean lead over the other on their common rollouts, plus this many standard errors."""
        gaps = [ours - theirs for ours, theirs in zip(self.utilities, other.utilities, strict=False)]
        mean = sum(gaps) / len(gaps)
        return mean + errors * sqrt(sum([(gap - mean) ** 2 for gap in gaps])) / len(gaps)


class TurnSearch:
    """The search for one decision. Under Nuzlocke rules a faint is a death, whatever the goal."""

    def __init__(self, now: Snapshot, goal: Goal, offered: Choices, rules: Rulebook, seed: int = 0) -> None:
        self._start, self._seed = BattleStart.of_turn(now, shared_pool(rules)), seed
        careful = now.limits is not None
        self._careful = careful or goal == "survive"
        self._policy = rollout_policy(now, "survive" if careful and goal == "win" else goal, rules)
        self._utility = Utility(self._start, goal, self._careful)
        self._arms = [_Arm(number, action, 1) for number, action in offered.items()]
        self._arms += [
            _Arm(one.number, one.action, REPEATS) for one in self._arms if self._stacks(one.action)
        ]
        self.nodes = 0

    def best(self, nodes: int = NODES) -> int:
        """The number of the best action, by racing and successive halving."""
        arms, halvings = self._arms, 1
        while len({one.number for one in arms}) > 1 and self.nodes < nodes:
            for _ in range(CAREFUL_BATCH if self._careful and arms is self._arms else BATCH):
                if self.nodes < nodes:
                    self._sample(arms)
            leader, *others = sorted(arms, key=lambda one: -one.mean)
            arms = [leader, *(one for one in others if one.lead(leader, CONFIDENCE) > NEGLIGIBLE)]
            if self.nodes > halvings * nodes / 4:
                arms, halvings = arms[: max(2, (len(arms) + 1) // 2)], halvings + 1
        # Picking by noise among near equals would dither: a wasted turn costs less than luck does.
        usual = self.default_action()
        default = next((one for one in self._arms if one.number == usual and one.utilities), None)
        return (default if default and arms[0].lead(default, -PREFERENCE) <= 0 else arms[0]).number

    def means(self) -> dict[int, float]:
        """The mean utility of each action that `best` tried, the highest first."""
        found: dict[int, float] = {}
        for arm in sorted((one for one in self._arms if one.utilities), key=lambda one: -one.mean):
            found.setdefault(arm.number, arm.mean)
        return found

    def default_action(self) -> int | None:
        """The number of the rollout policy's own choice, if that is offered."""
        action = self._policy.choose(SimulatedBattle(self._start, Luck(0)))
        return next((int(one.number) for one in self._arms if one.action == action), None)

    def is_contested(self, rollouts: int) -> bool:
        """Whether the rollout policy's battles from here end in more than one way."""
        results = set()
        for number in range(rollouts):
            battle = SimulatedBattle(self._start, Luck(~self._seed << 20 | number))
            self._policy.play_out(battle, HORIZON)
            results.add(battle.result)
            if len(results) > 1:
                return True
        return False

    def values(self, numbers: Collection[int], nodes: int) -> dict[int, float]:
        """The mean utility of each of these actions over the same rollouts, as a teacher's label."""
        arms, (fewest, most) = [one for one in self._arms if one.number in numbers], LABEL_ROLLOUTS
        while (done := len(arms[0].utilities)) < fewest or (done < most and self.nodes < nodes):
            self._sample(arms)
        return {one.number: one.mean for one in sorted(arms, key=lambda one: one.mean)}

    def _stacks(self, action: BattleAction) -> bool:
        if not isinstance(action, UseItem):
            return False
        return (
            self._start.pool.rules.items[action.item].role is ItemRole.BOOST
            and self._start.bag[action.item] > 1
        )

    def _sample(self, arms: list[_Arm]) -> None:
        """One more rollout of each arm, all with the same luck."""
        seed = self._seed << 20 | len(arms[0].utilities)
        for arm in arms:
            battle = SimulatedBattle(self._start, Luck(seed))
            battle.act(arm.action)
            for _ in range(arm.repeats - 1):
                if not _can_repeat(battle, arm.action):
                    break
                battle.act(arm.action)
            self._policy.play_out(battle, HORIZON)
            arm.utilities.append(self._utility(battle))
            self.nodes += battle.turns + SETUP_NODES


def _can_repeat(battle: SimulatedBattle, action: BattleAction) -> bool:
    fit = not battle.result and 2 * battle.mine.hp >= battle.mine.max_hp
    return fit and isinstance(action, UseItem) and action.item in battle.bag
