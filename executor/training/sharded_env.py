"""A Gymnasium vector environment with many environments in each process.

Gymnasium's and SB3's own have a process for each environment, and their messages cost more than a
simulator's step.
"""

import multiprocessing
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .shards import Shard, ShardStep, serve


class ShardedVectorEnv(VectorEnv[Any, NDArray[np.int64], Any]):
    """`count` environments with action masks, shared out among `workers` processes, this one included.

    The number of workers changes no result.
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(self, make: Callable[[], Any], count: int, workers: int) -> None:
        sample, self.num_envs = make(), count
        self.single_observation_space, self.single_action_space = (
            sample.observation_space,
            sample.action_space,
        )
        self.observation_space = batch_space(sample.observation_space, count)
        self.action_space = batch_space(sample.action_space, count)
        bounds = np.linspace(0, count, min(workers, count) + 1).astype(int).tolist()
        self._spans = [slice(*span) for span in pairwise(bounds)]
        self._own, self._pipes, self._processes = Shard(make, bounds[1]), [], []
        context = multiprocessing.get_context("spawn")
        for span in self._spans[1:]:
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(theirs, make, span.stop - span.start), daemon=True)
            process.start()
            theirs.close()
            self._pipes.append(ours)
            self._processes.append(process)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        seeds = [None if seed is None else seed + index for index in range(self.num_envs)]
        return self._call("reset", seeds).observations, {}

    def step(self, actions: NDArray[np.int64]) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        step, info = self._call("step", actions.tolist()), {}
        for index, final in enumerate(step.finals):
            if final:
                info = self._add_info(info, final, index)
        return step.observations, step.rewards, step.terminated, step.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The allowed actions, indexed [environment, action]."""
        return self._masks

    def close_extras(self, **_: Any) -> None:
        for pipe in self._pipes:
            pipe.close()
        for process in self._processes:
            process.join()

    def _call(self, method: str, arguments: Sequence[Any]) -> ShardStep:
        """Calls a method of every shard, each with its part of `arguments`, and joins the replies."""
        for pipe, span in zip(self._pipes, self._spans[1:], strict=True):
            pipe.send((method, arguments[span]))
        replies = [
            getattr(self._own, method)(arguments[self._spans[0]]),
            *(pipe.recv() for pipe in self._pipes),
        ]
        for reply in replies:
            if isinstance(reply, Exception):
                raise reply
        step = ShardStep._make(map(_join, zip(*replies, strict=True)))
        self._masks = step.masks
        return step


def _join(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], dict):
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    if isinstance(parts[0], list):
        return [item for part in parts for item in part]
    return np.concatenate(parts)
