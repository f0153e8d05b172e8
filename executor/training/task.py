"""The interfaces between the trainers and a kind of policy. See navigation/task.py for an example."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from .policy_file import PolicyFormat, Weights
from .samplers import TaskSampler
from .scores import EpisodeResult


class Learner(Protocol):
    """A learning algorithm, which updates a policy one round at a time.

    A round depends only on its arguments, the policy and the optimizer, so training can resume between any
    two.
    """

    @property
    def optimizer(self) -> torch.optim.Optimizer: ...

    def run_round(self, number: int, seed: int) -> dict[str, float]:
        """Trains for one round, and returns its metrics."""
        ...


class StageResources(NamedTuple):
    """What a stage's learner may use."""

    folder: Path  # for its labels
    workers: int
    cleanup: ExitStack  # closed when the stage ends


class Evaluator(Protocol):
    """Plays one episode for each seed. Without weights, the classical baseline plays: A* or the rules."""

    def __call__(self, weights: Weights | None, draw: TaskSampler, seeds: range) -> list[EpisodeResult]: ...


@dataclass(frozen=True)
class TaskSpec:
    """All that the trainers need to know of one kind of policy."""

    form: PolicyFormat
    untrained: Callable[[], Any]  # an SB3 policy with `adopt` and `export`
    environment: Callable[..., gymnasium.Env[Any, Any]]  # takes a task sampler as `draw`
    tasks: Callable[[Any, bool], TaskSampler]  # a sampler, from a `tasks` table and whether it is held out
    supervised: Callable[[Any, Any, TaskSampler, StageResources], Learner]  # for an imitation or dagger stage
    evaluate: Evaluator
    ppo: dict[str, Any]  # arguments of the algorithm
    algorithm: type[OnPolicyAlgorithm] = MaskablePPO
