"""The sizes of the model, and how each is trained."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

PresetName: TypeAlias = Literal["small", "full"]
Width = Annotated[int, Field(ge=16, le=1024, multiple_of=16)]


class NetworkShape(BaseModel):
    """The network's architecture. The limits keep a damaged file from asking for all of the memory."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    fold: Literal[2, 4, 8]  # so many pixels a side become the channels of one cell
    widths: Annotated[tuple[Width, ...], Field(min_length=2, max_length=4)]  # each level halves the cells
    blocks: Annotated[int, Field(ge=1, le=4)]  # a level, on the way down and again on the way up
    second_kernel: Literal[1, 3]  # of a block's two convolutions
    condition: Width
    head: Width


class Preset(BaseModel):
    """An architecture and its training hyperparameters."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    shape: NetworkShape
    steps: int
    batch: int
    head_batch: int
    learning_rate: float


PRESETS: dict[PresetName, Preset] = {
    "small": Preset(
        shape=NetworkShape(fold=8, widths=(96, 144), blocks=2, second_kernel=1, condition=64, head=48),
        steps=11_000,
        batch=24,
        head_batch=48,
        learning_rate=3e-3,
    ),
    "full": Preset(
        shape=NetworkShape(
            fold=2, widths=(96, 192, 256, 320), blocks=2, second_kernel=3, condition=208, head=80
        ),
        steps=200_000,
        batch=32,
        head_batch=64,
        learning_rate=5e-4,
    ),
}
