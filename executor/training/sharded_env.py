"""An SB3 `VecEnv` with many environments in each process.

SB3's own has a process for each environment, and its messages cost more than a simulator's step.
"""

import multiprocessing
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from .shards import Shard, StepResults, serve


class ShardedEnv(VecEnv):
    """This process is one of the `workers`. Their number changes no result."""

    def __init__(self, make: Callable[[], Any], count: int, workers: int) -> None:
        bounds = np.linspace(0, count, min(workers, count) + 1).astype(int).tolist()
        self._spans = [slice(*span) for span in pairwise(bounds)]
        self._sample, self._own = make(), Shard(make, bounds[1])
        self._pipes, self._processes = [], []
        context = multiprocessing.get_context("spawn")
        for span in self._spans[1:]:
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(theirs, make, span.stop - span.start), daemon=True)
            process.start()
            theirs.close()
            self._pipes.append(ours)
            self._processes.append(process)
        self.successes: list[bool] = []  # of the episodes that have ended since the last reset
        super().__init__(count, self._sample.observation_space, self._sample.action_space)

    def reset(self) -> VecEnvObs:
        self.successes = []
        batch = self._ask("reset", self._seeds)
        self._reset_seeds()
        return batch.observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions.tolist()

    def step_wait(self) -> VecEnvStepReturn:
        batch = self._ask("step", self._actions)
        self.successes += [ending["is_success"] for ending in batch.endings if ending]
        return batch.observations, batch.rewards, np.array(list(map(bool, batch.endings))), batch.endings

    def close(self) -> None:
        for pipe in self._pipes:
            pipe.close()
        for process in self._processes:
            process.join()

    def env_method(self, method_name: str, *_: Any, **__: Any) -> Any:
        if method_name != "action_masks":
            raise AttributeError(method_name)
        return self._masks

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._sample, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(attr_name)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def _ask(self, method: str, arguments: Sequence[Any]) -> StepResults:
        for pipe, span in zip(self._pipes, self._spans[1:], strict=True):
            pipe.send((method, arguments[span]))
        replies = [
            getattr(self._own, method)(arguments[self._spans[0]]),
            *(pipe.recv() for pipe in self._pipes),
        ]
        for reply in replies:
            if isinstance(reply, Exception):
                raise reply
        observations, masks, rewards, endings = zip(*replies, strict=True)
        self._masks = np.concatenate(masks)
        if isinstance(observations[0], dict):
            joined = {key: np.concatenate([part[key] for part in observations]) for key in observations[0]}
        else:
            joined = np.concatenate(observations)
        return StepResults(
            joined, self._masks, np.concatenate(rewards), [one for part in endings for one in part]
        )
