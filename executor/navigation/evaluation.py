"""Scoring a walker on generated grids that training never draws."""

from ...envs.navigation.grid_env import NavigateGridEnv
from ...envs.navigation.grid_tasks import GridSettings
from ...envs.navigation.observation import WAIT
from ..training.scores import FIRST_EXAM_SEED, EpisodeResult
from .walkers import Walker


def sit_exam(walker: Walker, grids: GridSettings, episodes: int) -> list[EpisodeResult]:
    env = NavigateGridEnv(**grids.model_dump())
    return [walk(walker, env, FIRST_EXAM_SEED + episode) for episode in range(episodes)]


def walk(walker: Walker, env: NavigateGridEnv, seed: int) -> EpisodeResult:
    env.reset(seed=seed)
    cost = 0
    while True:
        move = walker.choose(env.view)
        _, _, arrived, out_of_time, info = env.step(WAIT if move is None else move)
        cost += info["cost"]
        if arrived or out_of_time:
            return EpisodeResult(arrived, cost)
