"""The settings of a tuning job, and its record. This imports no torch."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from ...planner.local.spec import BaseSpec


class TuningSettings(BaseModel):
    """The options of `tallgrass tune`. With the defaults and no files, they make the shipped adapter."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    base: BaseSpec = BaseSpec()
    rounds: int = Field(default=3, ge=1, le=100)  # of DAgger, or passes over the files
    examples: int = Field(default=1000, ge=1, le=100_000)  # in a round of DAgger
    held_out: int = Field(default=100, ge=1, le=10_000)  # examples; of files, at most a fifth
    batch: int = Field(default=4, ge=1, le=1024)
    learning_rate: float = Field(default=1e-3, gt=0, le=1)  # falls to zero over all rounds
    seed: NonNegativeInt = 0


class TuningRound(BaseModel):
    """The result of one round."""

    examples: int
    loss: float
    accuracy: float  # of the model's top choice, on the held-out examples


class TuningRecord(BaseModel):
    """How far a job has come. A checkpoint stores it, and it is the report once the job is done."""

    format_version: Literal[1] = 1
    settings: TuningSettings
    files: list[str] = []  # the SHA-256 of each
    start: str | None = None  # that of the adapter which it began from
    skipped: int = 0  # lines whose reply is not on their menu
    held_out: int = 0
    chance: float = 0.0  # the accuracy of a uniform pick
    hints: float = 0.0  # that of the `hints` planner
    before: float | None = None  # that of the adapter which it began from
    rounds: list[TuningRound] = []
    trained: int = 0  # examples of the current round
    loss_sum: float = 0.0


def default_out(files: list[Path], seed: int) -> Path:
    return Path("runs", f"tune-{files[0].stem if files else 'dagger'}-{seed}")
