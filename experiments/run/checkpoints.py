"""When a run is saved: checkpoints to resume from, and keyframes to seek from."""

import time
from collections.abc import Callable
from typing import Any

from ...envs.emulator.machine import Emulator
from ..agent import Agent
from .folder import RunFolder
from .keyframes import next_keyframe
from .logs import RunLogs

CHECKPOINT_SECONDS = 5.0  # saving takes 1% of this
PACED_CHECKPOINT_SECONDS = 30.0  # each one makes two or three frames late
NEAR_BUDGET = 600  # frames; a checkpoint here lets a run that spent its budget go on from close to its end


class Checkpointer:
    """Saves a run. Call it only between rounds, since a routine that is under way cannot be stored.

    `counters` gives the fields of a `Checkpoint` that neither the logs nor the agent have.
    """

    def __init__(
        self,
        folder: RunFolder,
        logs: RunLogs,
        emulator: Emulator,
        agent: Agent,
        counters: Callable[[], dict[str, Any]],
        *,
        max_frames: int,
        is_paced: bool,
    ) -> None:
        self._folder, self._logs, self._emulator, self._agent = folder, logs, emulator, agent
        self._counters, self._max_frames = counters, max_frames
        self._interval = PACED_CHECKPOINT_SECONDS if is_paced else CHECKPOINT_SECONDS
        self._due_time, self._due_frame = time.monotonic() + self._interval, max_frames - NEAR_BUDGET
        self._keyframe_at = next_keyframe(emulator.frame)
        self._cached_state = (-1, b"")

    def save_if_due(self) -> None:
        frame = self._emulator.frame
        if frame >= self._keyframe_at:
            self._logs.keep_keyframe(self._agent.game.state(), self._emulator_state())
            self._keyframe_at = next_keyframe(frame)
            if self._due_time - time.monotonic() < self._interval / 2:
                self._due_time = 0  # a checkpoint that is nearly due can share the state
        if frame >= self._due_frame or time.monotonic() >= self._due_time:
            self.save()
            self._due_time = time.monotonic() + self._interval
            if frame >= self._due_frame:
                self._due_frame = self._max_frames

    def save(self) -> None:
        """Writes a checkpoint, unless a model has failed a request that is not due yet."""
        if self._agent.planner_runner.request_failed:
            return  # resumed from here, the run would ask again on a later frame than an unbroken one
        checkpoint = self._logs.checkpoint(**self._counters(), agent=self._agent.state())
        self._folder.write_checkpoint(checkpoint, self._emulator_state())

    def _emulator_state(self) -> bytes:
        if self._cached_state[0] != self._emulator.frame:
            self._cached_state = self._emulator.frame, self._emulator.save_state()
        return self._cached_state[1]
