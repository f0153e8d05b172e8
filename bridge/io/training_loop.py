"""The resumable training loop: lock a folder, restore its checkpoint, then step and save until done."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Generic, TypeVar

from .files import claimed

CHECKPOINT = "checkpoint.safetensors"

Result = TypeVar("Result")


class TrainingJob(ABC, Generic[Result]):
    """What `run_training` runs: training that goes in steps, and can be saved between any two.

    A step must depend only on what `save` stores and on the job's settings, so seed it from its number.
    A job that was stopped then ends exactly as an unbroken one does.
    """

    checkpoint_name = CHECKPOINT
    written_early: tuple[str, ...] = ()  # names that may be in the folder before the first checkpoint is
    save_seconds = 0.0  # the least time between checkpoints; 0 saves after every step

    @abstractmethod
    def restore(self, checkpoint: Path) -> None:
        """Loads an existing checkpoint. Raises `BadInput` if it is damaged, or has other settings."""

    def start(self, checkpoint: Path, resources: ExitStack) -> None:
        """Prepares for the first step, after any `restore`. `resources` is closed however training ends."""

    @property
    @abstractmethod
    def done(self) -> bool:
        """Whether no step is left."""

    @abstractmethod
    def step(self) -> None:
        """Does the next unit of work, such as a gradient step or a round of PPO."""

    @abstractmethod
    def save(self, checkpoint: Path) -> None:
        """Writes the checkpoint atomically, as `replace_file` does."""

    @abstractmethod
    def finish(self, folder: Path) -> Result:
        """Writes any final files, and returns the result. It is also called after a requested stop."""


def run_training(
    job: TrainingJob[Result],
    folder: Path,
    on_progress: Callable[[], object] = lambda: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    """Runs a job in `folder`, from its checkpoint if there is one, until it is done or `should_stop`.

    `on_progress` is called before the first step, and after each step and its save, if one was due. An
    exception, Ctrl-C included, saves nothing, since it may have come in the middle of a step.
    """
    checkpoint = folder / job.checkpoint_name
    with claimed(folder, job.checkpoint_name, early=job.written_early), ExitStack() as resources:
        if checkpoint.exists():
            job.restore(checkpoint)
        job.start(checkpoint, resources)
        on_progress()
        saved_at, unsaved = time.monotonic(), False
        while not (job.done or should_stop()):
            job.step()
            unsaved = time.monotonic() - saved_at < job.save_seconds
            if not unsaved:
                job.save(checkpoint)
                saved_at = time.monotonic()
            on_progress()
        if unsaved:
            job.save(checkpoint)
        return job.finish(folder)
