"""Task samplers: functions from a random generator to an episode's task. Each can be pickled for a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.random import Generator

TaskSampler: TypeAlias = Callable[[Generator], Any]


@dataclass(frozen=True)
class ListSampler:
    """Samples uniformly from a fixed list of tasks."""

    tasks: Sequence[Any]

    def __call__(self, rng: Generator) -> Any:
        return self.tasks[int(rng.integers(len(self.tasks)))]


@dataclass(frozen=True)
class RehearsalSampler:
    """Samples a share of the tasks from earlier stages, so that the policy does not forget them."""

    own: TaskSampler
    earlier: Sequence[TaskSampler]
    share: float

    def __call__(self, rng: Generator) -> Any:
        if self.earlier and rng.random() < self.share:
            return self.earlier[int(rng.integers(len(self.earlier)))](rng)
        return self.own(rng)
