"""The navigation policy's `TaskSpec`: what the trainers need to train it."""

from functools import partial

from ...envs.navigation.grid_env import NavigateGridEnv
from ...envs.navigation.grid_tasks import sample_task
from ..training.policy_file import Weights
from ..training.samplers import TaskSampler
from ..training.scores import EpisodeResult
from ..training.task import TaskSpec
from .evaluation import walk
from .imitation import NavigationBCLearner
from .network import NavigationPolicy
from .walkers import AStarWalker, PolicyWalker
from .weights import FORM


def _evaluate(weights: Weights | None, draw: TaskSampler, seeds: range) -> list[EpisodeResult]:
    walker, env = PolicyWalker(weights) if weights else AStarWalker(), NavigateGridEnv(draw=draw)
    return [walk(walker, env, seed) for seed in seeds]


NAVIGATE = TaskSpec(
    FORM,
    NavigationPolicy.untrained,
    NavigateGridEnv,
    lambda settings, _: partial(sample_task, settings=settings),  # other seeds already give held-out grids
    lambda stage, policy, draw, _: NavigationBCLearner(stage, policy, draw),
    _evaluate,
    {"vf_coef": 0.05},  # small, since the critic's loss also reaches the learned move costs
)
