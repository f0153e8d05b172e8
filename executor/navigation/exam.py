"""Scoring a walker on generated grids that training never draws."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from ...envs.grid_env import NavigateGridEnv
from ...envs.grid_tasks import GridSettings
from ...envs.observation import WAIT
from ..walkers import Walker

FIRST_SEED = 2**40  # training's seeds are all below 2**32


class Walk(NamedTuple):
    arrived: bool
    cost: int


class Score(BaseModel):
    success_rate: float
    cost_ratio: float | None  # to the yardstick's cost, over the episodes in which both arrived


def sit_exam(walker: Walker, grids: GridSettings, episodes: int) -> list[Walk]:
    env = NavigateGridEnv(**grids.model_dump())
    return [_walk(walker, env, FIRST_SEED + episode) for episode in range(episodes)]


def score(walks: Sequence[Walk], yardstick: Sequence[Walk]) -> Score:
    pairs = zip(walks, yardstick, strict=True)
    costs = [(ours.cost, theirs.cost) for ours, theirs in pairs if ours.arrived and theirs.arrived]
    return Score(
        success_rate=sum(walk.arrived for walk in walks) / len(walks),
        cost_ratio=sum(ours for ours, _ in costs) / sum(theirs for _, theirs in costs) if costs else None,
    )


def _walk(walker: Walker, env: NavigateGridEnv, seed: int) -> Walk:
    env.reset(seed=seed)
    cost = 0
    while True:
        move = walker.choose(env.view)
        _, _, arrived, out_of_time, info = env.step(WAIT if move is None else move)
        cost += info["cost"]
        if arrived or out_of_time:
            return Walk(arrived, cost)
