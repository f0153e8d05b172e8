"""The model's file and training's checkpoint: safetensors, with versions and a checksum in the metadata."""

import hashlib
from pathlib import Path

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from ..data.dataset import CollectionPlan
from .model import WorldModel, best_device
from .presets import Preset

SHIPPED_MODEL = Path(__file__).parents[1] / "small.safetensors"
MODEL, CHECKPOINT = "tallgrass.world-model", "tallgrass.world-model-checkpoint"
FORMAT_VERSION = "1"


class ModelCard(BaseModel):
    """How a model was made."""

    preset: Preset
    seed: int
    data: CollectionPlan
    transitions: int  # that it could be trained on
    steps_done: int = 0
    processor_seconds: float = 0.0


def write_tensors(path: Path, kind: str, card: ModelCard, tensors: dict[str, Tensor]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    notes = {"kind": kind, "format_version": FORMAT_VERSION, "card": card.model_dump_json()}
    replace_file(path, save(plain, notes | {"sha256": _checksum(plain)}))


def read_tensors(path: Path, kind: str) -> tuple[ModelCard, dict[str, Tensor]]:
    if not path.is_file():
        raise _refusal(path, "there is no such file")
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata() or {}
            if notes.get("kind") != kind:
                raise _refusal(path, f"it holds {notes.get('kind', 'the weights of some other model')}")
            if (found := notes.get("format_version")) != FORMAT_VERSION:
                raise _refusal(
                    path, f"its format version is {found}, and this Tallgrass reads {FORMAT_VERSION}"
                )
            card = ModelCard.model_validate_json(notes.get("card", ""))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, ValidationError):
        raise _refusal(path, "it is unreadable, truncated, damaged or not safetensors") from None
    if notes.get("sha256") != _checksum(tensors):
        raise _refusal(path, "it is damaged: its tensors do not match its checksum")
    return card, tensors


def save_model(path: Path, model: WorldModel, card: ModelCard) -> None:
    write_tensors(path, MODEL, card, {name: tensor.half() for name, tensor in model.state_dict().items()})


def load_model(path: Path | None = None) -> tuple[WorldModel, ModelCard]:
    """By default, the shipped one."""
    path = path or SHIPPED_MODEL
    card, tensors = read_tensors(path, MODEL)
    model = WorldModel(card.preset.shape)
    try:
        model.load_state_dict(tensors)
    except RuntimeError:
        raise _refusal(path, "its tensors do not fit its own shape") from None
    return model.to(best_device()).eval(), card


def require_game(card: ModelCard, game: str) -> None:
    if card.data.game != game:
        raise BadInput(
            f"The model is of {card.data.game}, and this is {game}. Make one with `tallgrass world-model "
            "collect` and `train`, and give it as --model, with the cartridge that it was made from."
        )


def _checksum(tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _refusal(path: Path, cause: str) -> BadInput:
    return BadInput(
        f"{path} cannot be used: {cause}. `tallgrass world-model train` writes model.safetensors."
    )
