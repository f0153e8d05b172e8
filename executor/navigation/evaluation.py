"""Evaluating a walker on a generated grid."""

from ...envs.navigation.grid_env import NavigateGridEnv
from ...envs.navigation.observation import WAIT
from ..training.scores import EpisodeResult
from .walkers import Walker


def walk(walker: Walker, env: NavigateGridEnv, seed: int) -> EpisodeResult:
    """Plays the episode that the seed gives."""
    env.reset(seed=seed)
    cost = 0
    while True:
        move = walker.choose(env.view)
        _, _, arrived, out_of_time, info = env.step(WAIT if move is None else move)
        cost += info["cost"]
        if arrived or out_of_time:
            return EpisodeResult(arrived, cost)
