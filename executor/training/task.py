"""What the trainer needs to know of a kind of policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import gymnasium
import torch

from .curriculum import ImitationStage
from .policy_file import PolicyForm, Weights
from .samplers import Draw
from .scores import EpisodeResult


class Learner(Protocol):
    """One stage's method. A round depends only on its arguments, the policy and the optimizer."""

    @property
    def optimizer(self) -> torch.optim.Optimizer: ...

    def run_round(self, number: int, seed: int) -> dict[str, float]: ...


class Evaluator(Protocol):
    def __call__(self, weights: Weights | None, draw: Draw, seeds: range) -> list[EpisodeResult]:
        """Without weights, the classical policy plays."""
        ...


@dataclass(frozen=True)
class TaskSpec:
    form: PolicyForm
    policy: Any  # an SB3 policy class with `untrained` and `export`
    environment: Callable[..., gymnasium.Env[Any, Any]]  # takes `draw`
    tasks: Callable[[Any, bool], Draw]  # from a `tasks` table, and whether they are for an exam
    imitation: Callable[[ImitationStage[Any], Any, Draw], Learner]
    sit: Evaluator
    ppo: dict[str, Any]  # arguments of MaskablePPO
