"""The battle policy's `TaskSpec`: what the trainers need to train it."""

from functools import partial
from typing import Any

from ...envs.battle.environment import BattleSimEnv
from ...envs.battle.invented import InventedOpponents
from ...envs.battle.scenarios import ScenarioSampler
from ..training.curriculum import DAggerStage
from ..training.policy_file import Weights
from ..training.samplers import TaskSampler
from ..training.scores import EpisodeResult
from ..training.task import Learner, StageResources, TaskSpec
from .architecture import FORM
from .dagger import BattleDAggerLearner
from .evaluation import fight
from .imitation import BattleBCLearner
from .network import BattlePolicy


def _evaluate(weights: Weights | None, draw: TaskSampler, seeds: range) -> list[EpisodeResult]:
    env = BattleSimEnv(draw=draw)
    return [fight(weights, env, seed) for seed in seeds]


def _supervised(stage: Any, policy: BattlePolicy, draw: TaskSampler, resources: StageResources) -> Learner:
    if isinstance(stage, DAggerStage):
        return BattleDAggerLearner(stage, policy, draw, resources.folder, resources.workers)
    return BattleBCLearner(stage, policy, draw)


BATTLE = TaskSpec(
    FORM,
    BattlePolicy.untrained,
    partial(BattleSimEnv, effects=True),
    lambda settings, held_out: ScenarioSampler(InventedOpponents(held_out), settings),
    _supervised,
    _evaluate,
    {"vf_coef": 0.5},
)
