"""The skill policy's `TaskSpec`: what the trainer needs to train it."""

from contextlib import closing
from functools import partial
from typing import Any, cast

import gymnasium
from numpy.random import Generator
from stable_baselines3 import PPO

from ...envs.skills.environment import SubgoalEnv
from ...envs.skills.observation import ObservationKind
from ...envs.skills.settings import SkillSettings
from ..training.curriculum import Curriculum, DAggerStage, SupervisedStage
from ..training.policy_file import Weights
from ..training.samplers import ListSampler, TaskSampler
from ..training.scores import EpisodeResult
from ..training.task import Learner, StageResources, TaskSpec
from .dagger import SkillLearner
from .evaluation import play_episode
from .network import SkillNetwork
from .policies import FORM, NetworkPolicy

GAMMA = 0.95  # the reward is for the goal alone, so only the discount makes a short way better


def _make_env(observation: ObservationKind, draw: TaskSampler) -> SubgoalEnv:
    # By its id, since a higher layer opens the games.
    made = gymnasium.make(
        "tallgrass.envs:Subgoal-v0", observation=observation, draw=draw, disable_env_checker=True
    )
    return cast(SubgoalEnv, made.unwrapped)


def _sampler(settings: SkillSettings, held_out: bool) -> TaskSampler:
    """An exam that names no split of its own has the held-out areas and trainers."""
    is_open = held_out and "split" not in settings.model_fields_set
    return ListSampler([settings.model_copy(update={"split": "test"}) if is_open else settings])


def _one_skill(draw: TaskSampler, rng: Generator) -> SkillSettings:
    """Settings with a single goal. With several, the walks and texts on the way would crowd out the rest."""
    settings: SkillSettings = draw(rng)
    return settings.model_copy(update={"goals": (settings.goals[rng.integers(len(settings.goals))],)})


def skill_task(curriculum: Curriculum[Any]) -> TaskSpec:
    """The spec for a curriculum's observation and feature extractor."""
    observation, extractor = curriculum.observation or "pixels", curriculum.extractor
    make_env = partial(_make_env, observation)
    student = partial(NetworkPolicy, observation=observation, extractor=extractor)

    def supervised(
        stage: SupervisedStage[Any], policy: Any, draw: TaskSampler, resources: StageResources
    ) -> Learner:
        player = student if isinstance(stage, DAggerStage) else None
        return SkillLearner(stage, policy, partial(make_env, draw), player, *resources)

    def evaluate(weights: Weights | None, draw: TaskSampler, seeds: range) -> list[EpisodeResult]:
        policy = student(weights) if weights else None
        with closing(make_env(partial(_one_skill, draw))) as env:
            return [play_episode(policy, env, seed) for seed in seeds]

    untrained = partial(SkillNetwork.untrained, observation, extractor)
    return TaskSpec(FORM, untrained, make_env, _sampler, supervised, evaluate, {"gamma": GAMMA}, PPO)
