"""Several environments stepped together, here or in a worker process. Nothing here imports torch."""

import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array
from numpy.typing import NDArray


class StepResults(NamedTuple):
    observations: Any
    masks: NDArray[np.bool_]
    rewards: NDArray[np.float32]
    endings: list[dict[str, Any]]  # SB3's `infos`; empty for an episode that goes on


class Shard:
    def __init__(self, make: Callable[[], Any], count: int) -> None:
        self._envs = [make() for _ in range(count)]

    def reset(self, seeds: Sequence[int | None]) -> StepResults:
        observations = [env.reset(seed=seed)[0] for env, seed in zip(self._envs, seeds, strict=True)]
        return self._batch(observations, [0.0] * len(seeds), [{} for _ in seeds])

    def step(self, actions: Sequence[int]) -> StepResults:
        observations, rewards, endings = [], [], []
        for env, action in zip(self._envs, actions, strict=True):
            observation, reward, terminated, truncated, info = env.step(action)
            ending = {"is_success": info["is_success"]} if terminated or truncated else {}
            if truncated:
                ending |= {"TimeLimit.truncated": True, "terminal_observation": observation}
            observations.append(env.reset()[0] if ending else observation)
            rewards.append(reward)
            endings.append(ending)
        return self._batch(observations, rewards, endings)

    def _batch(
        self, observations: list[Any], rewards: list[float], endings: list[dict[str, Any]]
    ) -> StepResults:
        space = self._envs[0].observation_space
        stacked = concatenate(space, observations, create_empty_array(space, len(observations)))
        masks = np.array([env.action_masks() for env in self._envs])
        return StepResults(stacked, masks, np.array(rewards, np.float32), endings)


def serve(pipe: Connection, make: Callable[[], Any], count: int) -> None:
    """A worker's life. It ends when the trainer closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    shard = Shard(make, count)
    with suppress(EOFError, ConnectionError):
        while True:
            method, argument = pipe.recv()
            try:
                reply = getattr(shard, method)(argument)
            except Exception as error:
                reply = error
            pipe.send(reply)
