"""One process's part of a vector environment. It imports no torch, so that workers start quickly."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array
from numpy.typing import NDArray

from ...bridge.io.signals import ignore_the_terminal


class ShardStep(NamedTuple):
    """What a shard returns from a step or a reset, with a row for each environment."""

    observations: Any
    masks: NDArray[np.bool_]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    finals: list[dict[str, Any]]  # `final_obs` and `final_info`; empty for an episode that goes on


class Shard:
    """Several environments that are stepped in turn. One whose episode ends is reset in the same step."""

    def __init__(self, make: Callable[[], Any], count: int) -> None:
        self._envs = [make() for _ in range(count)]

    def reset(self, seeds: Sequence[int | None]) -> ShardStep:
        observations = [env.reset(seed=seed)[0] for env, seed in zip(self._envs, seeds, strict=True)]
        return self._stack([(observation, 0.0, False, False, {}) for observation in observations])

    def step(self, actions: Sequence[int]) -> ShardStep:
        rows = []
        for env, action in zip(self._envs, actions, strict=True):
            observation, reward, terminated, truncated, info = env.step(action)
            final = {}
            if terminated or truncated:
                final = {"final_obs": observation, "final_info": {"is_success": info["is_success"]}}
                observation, _ = env.reset()
            rows.append((observation, reward, terminated, truncated, final))
        return self._stack(rows)

    def _stack(self, rows: Sequence[tuple[Any, ...]]) -> ShardStep:
        observations, rewards, terminated, truncated, finals = zip(*rows, strict=True)
        space = self._envs[0].observation_space
        return ShardStep(
            concatenate(space, observations, create_empty_array(space, len(rows))),
            np.array([env.action_masks() for env in self._envs]),
            np.array(rewards, np.float32),
            np.array(terminated),
            np.array(truncated),
            list(finals),
        )


def serve(pipe: Connection, make: Callable[[], Any], count: int) -> None:
    """A worker process's main function. It ends when the trainer closes the pipe, or dies."""
    ignore_the_terminal()
    shard = Shard(make, count)
    with suppress(EOFError, ConnectionError):
        while True:
            method, argument = pipe.recv()
            try:
                reply = getattr(shard, method)(argument)
            except Exception as error:
                reply = error
            pipe.send(reply)
