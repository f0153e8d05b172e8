"""Evaluating a battler in one battle."""

from collections.abc import Callable
from functools import partial

from ...bridge.snapshot import BattleAction, Snapshot
from ...envs.battle.environment import BattleEnv
from ...envs.battle.scenarios import Scenario
from ..training.policy_file import Weights
from ..training.scores import EpisodeResult
from .battlers import make_battler
from .goal_battler import GoalBattler
from .policy_battler import PolicyBattler


def _chooser(player: Weights | str | None, scenario: Scenario) -> Callable[[Snapshot], BattleAction]:
    if isinstance(player, dict):
        battler = PolicyBattler(player, scenario.rules)
    else:
        battler = make_battler(player or "rules", scenario.rules, 0)
    if isinstance(battler, GoalBattler):
        return partial(battler.pursue, goal=scenario.goal)
    return partial(battler.choose, aim=scenario.aim)


def fight(
    player: Weights | str | None, env: BattleEnv, seed: int, scenario: Scenario | None = None
) -> EpisodeResult:
    """Plays one battle with a policy's weights, a `--battle` value, or for None the rules.

    Without a scenario, the seed samples one.
    """
    env.reset(seed=seed, options={"scenario": scenario})
    choose, turns = _chooser(player, env.scenario), 0
    while True:
        _, _, over, out_of_time, info = env.play(choose(env.arena.snapshot))
        turns += 1
        if over or out_of_time:
            return EpisodeResult(info["is_success"], turns)
