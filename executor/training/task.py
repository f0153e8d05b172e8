"""The interfaces between the trainers and a kind of policy. See navigation/task.py for an example."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import gymnasium
import torch

from .curriculum import ImitationStage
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


class Evaluator(Protocol):
    """Plays one episode for each seed. Without weights, the classical baseline plays: A* or the rules."""

    def __call__(self, weights: Weights | None, draw: TaskSampler, seeds: range) -> list[EpisodeResult]: ...


@dataclass(frozen=True)
class TaskSpec:
    """All that the trainers need to know of one kind of policy."""

    form: PolicyFormat
    policy: Any  # an SB3 policy class with `untrained`, `adopt` and `export`
    environment: Callable[..., gymnasium.Env[Any, Any]]  # takes a task sampler as `draw`
    tasks: Callable[[Any, bool], TaskSampler]  # a sampler, from a `tasks` table and whether it is held out
    imitation: Callable[[ImitationStage[Any], Any, TaskSampler], Learner]
    evaluate: Evaluator
    ppo: dict[str, Any]  # arguments of MaskablePPO
