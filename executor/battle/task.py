"""The battle policy's `TaskSpec`: what the trainers need to train it."""

from ...envs.battle.environment import BattleSimEnv
from ...envs.battle.invented import InventedRoster
from ...envs.battle.scenarios import Scenarios
from ..training.policy_file import Weights
from ..training.samplers import Draw
from ..training.scores import EpisodeResult
from ..training.task import TaskSpec
from .architecture import FORM
from .evaluation import fight
from .imitation import BattleBCLearner
from .network import BattlePolicy


def _evaluate(weights: Weights | None, draw: Draw, seeds: range) -> list[EpisodeResult]:
    env = BattleSimEnv(draw=draw)
    return [fight(weights, env, seed) for seed in seeds]


BATTLE = TaskSpec(
    FORM,
    BattlePolicy,
    BattleSimEnv,
    lambda settings, held_out: Scenarios(InventedRoster(held_out), settings),
    BattleBCLearner,
    _evaluate,
    {"vf_coef": 0.5},
)
