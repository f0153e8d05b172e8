"""The navigation policy, as the trainer sees it."""

from functools import partial

from ...envs.grid_env import NavigateGridEnv
from ...envs.grid_tasks import draw_task
from ..training.draws import Draw
from ..training.policy_file import Weights
from ..training.scores import Episode
from ..training.subject import Subject
from ..walkers import AStarWalker, PolicyWalker
from .exam import walk
from .imitation import Imitation
from .network import NavigationPolicy
from .weights import FORM


def _sit(weights: Weights | None, draw: Draw, seeds: range) -> list[Episode]:
    walker, env = PolicyWalker(weights) if weights else AStarWalker(), NavigateGridEnv(draw=draw)
    return [walk(walker, env, seed) for seed in seeds]


NAVIGATE = Subject(
    FORM,
    NavigationPolicy,
    NavigateGridEnv,
    lambda settings, _: partial(draw_task, settings=settings),  # each seed makes ground of its own
    Imitation,
    _sit,
    {"vf_coef": 0.05},  # the critic shares the map, and should not bend it to suit itself
)
