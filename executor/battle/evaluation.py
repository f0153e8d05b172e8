"""Evaluating the learned policy, or the rules, in one battle."""

from collections.abc import Callable

from ...bridge.snapshot import BattleAction, Snapshot
from ...envs.battle.environment import BattleEnv
from ...envs.battle.scenarios import Scenario
from ..training.policy_file import Weights
from ..training.scores import EpisodeResult
from .battlers import UserBattler
from .policy_battler import PolicyBattler
from .rule_battler import RuleBattler


def _chooser(weights: Weights | str | None, scenario: Scenario) -> Callable[[Snapshot], BattleAction]:
    if isinstance(weights, str):  # a user's MODULE:CLASS
        own = UserBattler(weights, scenario.rules, 0)
        return lambda snapshot: own.choose(snapshot, scenario.aim)
    if weights is None:
        rules = RuleBattler(scenario.rules)
        return lambda snapshot: rules.choose(snapshot, scenario.aim)
    policy = PolicyBattler(weights, scenario.rules)
    return lambda snapshot: policy.pursue(snapshot, scenario.goal)


def fight(
    weights: Weights | str | None, env: BattleEnv, seed: int, scenario: Scenario | None = None
) -> EpisodeResult:
    """Plays one battle. Without weights, the rules fight. Without a scenario, the seed samples one."""
    env.reset(seed=seed, options={"scenario": scenario})
    choose, turns = _chooser(weights, env.scenario), 0
    while True:
        _, _, over, out_of_time, info = env.play(choose(env.arena.snapshot))
        turns += 1
        if over or out_of_time:
            return EpisodeResult(info["is_success"], turns)
