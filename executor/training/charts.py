"""Learning curves: for TensorBoard during training, and as one picture at the end."""

import io
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from .checkpoint import StageRecord


def _points(stages: Sequence[StageRecord]) -> Iterator[tuple[int, str, str, float]]:
    """Each metric as (the round, counted over all stages; the stage; the metric's name; its value)."""
    number = 0
    for stage in stages:
        for measures in stage.rounds:
            number += 1
            yield from ((number, stage.name, name, value) for name, value in measures.items())
        if stage.exam:
            yield number, stage.name, "exam", stage.exam.success_rate


class TensorBoardLog:
    """Writes the stages' metrics for TensorBoard.

    It empties its folder and starts from the checkpoint's record, so resuming doubles or drops no round.
    """

    def __init__(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self._writer, self._written = SummaryWriter(str(folder)), 0

    def update(self, stages: Sequence[StageRecord]) -> None:
        """Writes the points that are new since the last call."""
        points = list(_points(stages))
        for number, _, name, value in points[self._written :]:
            self._writer.add_scalar(name, value, number)
        self._written = len(points)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()


def plot_curves(stages: Sequence[StageRecord], classical: float) -> bytes:
    """A PNG of success rates and imitation loss by round. `classical` is the baseline's success rate."""
    points, figure = list(_points(stages)), Figure(figsize=(11, 4), layout="constrained")
    success, loss = figure.subplots(1, 2)
    curves = ((success, "success_rate", "-", "training episodes"), (success, "trial", ".", "trials"))
    curves += ((success, "exam", "o", "exams"), (loss, "loss", ".-", "imitation loss"))
    for axes, wanted, style, label in curves:
        if found := [(number, value) for number, _, name, value in points if name == wanted]:
            axes.plot(*zip(*found, strict=True), style, label=label)
    success.axhline(classical, color="grey", linestyle="--", label="classical policy's exam")
    success.set(xlabel="round", ylabel="success rate")
    loss.set(xlabel="round", ylabel="imitation loss")
    success.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
