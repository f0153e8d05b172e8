"""Where a stage's episodes come from. Each of these can be sent to a worker process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.random import Generator

Draw: TypeAlias = Callable[[Generator], Any]


@dataclass(frozen=True)
class ListSampler:
    tasks: Sequence[Any]

    def __call__(self, rng: Generator) -> Any:
        return self.tasks[int(rng.integers(len(self.tasks)))]


@dataclass(frozen=True)
class RehearsalSampler:
    """Draws from any earlier stage for a share of the episodes."""

    own: Draw
    earlier: Sequence[Draw]
    share: float

    def __call__(self, rng: Generator) -> Any:
        if self.earlier and rng.random() < self.share:
            return self.earlier[int(rng.integers(len(self.earlier)))](rng)
        return self.own(rng)
