"""The world model's file and its training checkpoint: versioned safetensors with a model card."""

from pathlib import Path

import torch
from pydantic import BaseModel
from torch import Tensor

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from ...bridge.io.tensor_file import TensorFormat
from ..data.dataset import CollectionPlan
from .model import WorldModel, best_device
from .presets import Preset

SHIPPED_MODEL = Path(__file__).parents[1] / "small.safetensors"
_VERSIONS = {"format_version": "1"}
MODEL_FORMAT = TensorFormat(
    "tallgrass.world-model",
    _VERSIONS,
    "world model",
    "`tallgrass world-model train` writes model.safetensors.",
)
CHECKPOINT_FORMAT = TensorFormat(
    "tallgrass.world-model-checkpoint", _VERSIONS, "world model checkpoint", "Give another --out."
)


class ModelCard(BaseModel):
    """How a model was made. It is stored in the file's metadata."""

    preset: Preset
    seed: int
    data: CollectionPlan
    transitions: int  # in the training split
    steps_done: int = 0
    processor_seconds: float = 0.0


def write_tensors(path: Path, file_format: TensorFormat, card: ModelCard, tensors: dict[str, Tensor]) -> None:
    arrays = {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
    replace_file(path, file_format.encode(arrays, card=card.model_dump_json()))


def read_tensors(path: Path, file_format: TensorFormat) -> tuple[ModelCard, dict[str, Tensor]]:
    card, arrays = file_format.read_with(path, "card", ModelCard)
    return card, {name: torch.tensor(array) for name, array in arrays.items()}


def save_model(path: Path, model: WorldModel, card: ModelCard) -> None:
    """Writes the weights alone, in float16."""
    halves = {name: tensor.half() for name, tensor in model.state_dict().items()}
    write_tensors(path, MODEL_FORMAT, card, halves)


def load_model(path: Path | None = None) -> tuple[WorldModel, ModelCard]:
    """Reads a model for inference: by default, the shipped one."""
    path = path or SHIPPED_MODEL
    card, tensors = read_tensors(path, MODEL_FORMAT)
    model = WorldModel(card.preset.shape)
    try:
        model.load_state_dict(tensors)
    except RuntimeError:
        raise MODEL_FORMAT.refusal(path, "its tensors do not fit its own shape") from None
    return model.to(best_device()).eval(), card


def require_game(card: ModelCard, game: str) -> None:
    """Raises `BadInput` unless the model was trained on this game."""
    if card.data.game != game:
        raise BadInput(
            f"The model is of {card.data.game}, and this is {game}. Make one with `tallgrass world-model "
            "collect` and `train`, and give it as --model, with the cartridge that it was made from."
        )
