"""Collecting the expert's labels on Subgoal-v0. It imports no torch, unless a student plays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.skills.environment import SubgoalEnv
from ...envs.skills.episode import ACTIONS
from .policies import SkillPolicy

# The share that is kept of the states that only call for waiting, which are most of a battle.
LABELLED_WAITS = 0.3


class SkillLabels(NamedTuple):
    """Labelled states, as columns."""

    observation: NDArray[Any]
    achieved_goal: NDArray[Any]
    desired_goal: NDArray[Any]
    best: NDArray[Any]  # by action


class LabelledPlay(NamedTuple):
    """The labels of some episodes, and how those went."""

    labels: SkillLabels
    successes: list[bool]  # of each episode that was not interrupted
    actions: int


def label_episodes(env: SubgoalEnv, student: SkillPolicy | None, episodes: int, seed: int) -> LabelledPlay:
    """Plays episodes in a row with the student, or else the expert."""
    rng, rows, successes, actions = np.random.default_rng(seed), [], [], 0
    for number in range(episodes):
        observation, _ = env.reset(seed=None if number else seed)
        while not env.episode.ending:
            best = np.zeros(len(ACTIONS), np.bool_)
            best[list(expert := env.expert_actions())] = True
            action = (
                student.act(observation, int(rng.integers(1 << 62))) if student else int(rng.choice(expert))
            )
            if not (rows and best[-1] and best[action]) or rng.random() < LABELLED_WAITS:
                goals = (observation[key].astype(np.float16) for key in ("achieved_goal", "desired_goal"))
                rows.append((observation["observation"], *goals, best))
            observation, actions = env.step(action)[0], actions + 1
        if env.episode.ending != "interrupted":
            successes.append(env.episode.ending == "done")
    return LabelledPlay(SkillLabels(*map(np.array, zip(*rows, strict=True))), successes, actions)
