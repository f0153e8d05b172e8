"""The battle policy's `TaskSpec`: what the trainers need to train it."""

from functools import partial

from ...envs.battle.environment import BattleSimEnv
from ...envs.battle.invented import InventedOpponents
from ...envs.battle.scenarios import ScenarioSampler
from ..training.policy_file import Weights
from ..training.samplers import TaskSampler
from ..training.scores import EpisodeResult
from ..training.task import TaskSpec
from .architecture import FORM
from .evaluation import fight
from .imitation import BattleBCLearner
from .network import BattlePolicy


def _evaluate(weights: Weights | None, draw: TaskSampler, seeds: range) -> list[EpisodeResult]:
    env = BattleSimEnv(draw=draw)
    return [fight(weights, env, seed) for seed in seeds]


BATTLE = TaskSpec(
    FORM,
    BattlePolicy,
    partial(BattleSimEnv, effects=True),
    lambda settings, held_out: ScenarioSampler(InventedOpponents(held_out), settings),
    BattleBCLearner,
    _evaluate,
    {"vf_coef": 0.5},
)
