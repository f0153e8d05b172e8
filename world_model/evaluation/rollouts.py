"""Autoregressive rollouts of the model, under recorded presses."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...envs.frames import WHITE, Frames
from ..data.dataset import ClipDataset, FrameContext, Rows
from ..models.model import EULER_STEPS, WorldModel


class Rollout(NamedTuple):
    """A batch of rollouts beside what really happened. Each field is indexed [start, step]."""

    rows: Rows
    before: Frames  # the last still that the model was given, which is real after a correction
    predicted: Frames
    kinds: NDArray[np.int64]  # as the head said
    real: Frames
    last_real: Frames  # the last real still that the model was given


def roll_out(
    model: WorldModel,
    dataset: ClipDataset,
    starts: Rows,
    length: int,
    rng: Generator,
    interval: int | None = None,
    euler_steps: int = EULER_STEPS,
    one_still: bool = False,
) -> Rollout:
    """Rolls the model out from these rows.

    After every `interval` steps, its context is corrected to the real one. With `one_still`, it sees only its
    last still.
    """
    rows, steps = starts[:, None] + np.arange(length), []
    context = real = dataset.context(starts)
    for step, now in enumerate(rows.T):
        if step and interval and step % interval == 0:
            context = real = dataset.context(now)
        conditioning: FrameContext = context.last_only() if one_still else context
        stills, kinds = model.predict(conditioning, dataset.buttons[now], rng, euler_steps)
        steps.append((context.stills[:, -1], stills, kinds, dataset.stills(now), real.stills[:, -1]))
        context = context.then(dataset.buttons[now], stills)
    return Rollout(rows, *(np.stack(column, 1) for column in zip(*steps, strict=True)))


def with_room_for(dataset: ClipDataset, rows: Rows, length: int) -> Rows:
    """Those of the rows from which the clip goes on for this many presses."""
    return rows[dataset.clip_end[rows] - rows >= length]


def squared_error(first: Frames, second: Frames) -> NDArray[np.float32]:
    """The mean squared error of each still, with black 0 and white 1."""
    return np.square((first.astype(np.float32) - second) / WHITE).mean((-2, -1))
