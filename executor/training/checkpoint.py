"""A policy's training checkpoint: the network, the optimizer and the progress so far, in one file."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from pydantic import BaseModel
from torch import Tensor, nn

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from ...bridge.io.tensor_file import TensorFormat, Tensors
from .policy_file import PolicyFormat, padded
from .scores import Score


class StageRecord(BaseModel):
    """The progress and the metrics of one stage of training."""

    name: str
    rounds: list[dict[str, float]] = []  # the metrics of each finished round
    exam: Score | None = None  # the held-out evaluation, once the stage has ended
    held_back: bool = False  # its rounds ran out below `promote_at`


class TrainingRecord(BaseModel):
    """The settings that training was started with, and its progress."""

    curriculum: dict[str, Any]  # for offline training, its own settings
    stages: list[StageRecord]


class TrainingCheckpoint(NamedTuple):
    """A loaded checkpoint. Its tensors are named `network/NAME` and `optimizer/INDEX/NAME`."""

    record: TrainingRecord
    tensors: Tensors
    is_older: bool = False  # its observation had fewer features, whose weights start at zero

    def restore_network(self, network: nn.Module) -> None:
        wanted = {f"network/{name}": tuple(tensor.shape) for name, tensor in _tensors_of(network)}
        stored = {key: tensor.shape for key, tensor in self.tensors.items() if key.startswith("network/")}
        if stored != wanted and not self.is_older:
            raise BadInput(
                "The checkpoint in --out is of another network. Put the feature extractor back as it was, "
                "or give another --out."
            )
        with torch.no_grad():
            for name, parameter in _tensors_of(network):
                parameter.copy_(torch.tensor(padded(self.tensors[f"network/{name}"], parameter.shape)))

    def restore_optimizer(self, optimizer: torch.optim.Optimizer) -> None:
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        parameters = [one for group in optimizer.param_groups for one in group["params"]]
        for key, tensor in self.tensors.items():
            if key.startswith("optimizer/"):
                _, index, name = key.split("/")
                state[int(index)][name] = torch.tensor(padded(tensor, parameters[int(index)].shape))
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def _tensors_of(network: nn.Module) -> list[tuple[str, Tensor]]:
    """Its parameters, and the buffers that it saves, such as a batch norm's means."""
    saved = network.state_dict()
    return [*network.named_parameters(), *(one for one in network.named_buffers() if one[0] in saved)]


def save_checkpoint(
    path: Path,
    form: PolicyFormat,
    record: TrainingRecord,
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
) -> None:
    tensors: dict[str, Tensor] = {f"network/{name}": tensor for name, tensor in _tensors_of(network)}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    arrays = {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
    replace_file(path, _format(form).encode(arrays, record=record.model_dump_json()))


def load_checkpoint(path: Path, form: PolicyFormat, settings: dict[str, Any]) -> TrainingCheckpoint:
    """Reads a checkpoint, and refuses it unless its training was started with these settings."""
    record, tensors = _format(form.older(path)).read_with(path, "record", TrainingRecord)
    if changed := [key for key in settings if record.curriculum.get(key) != settings[key]]:
        raise BadInput(
            f"{path.parent} holds training with other settings ({', '.join(changed)}). "
            "Give the same curriculum and seed to go on with it, or another --out."
        )
    return TrainingCheckpoint(record, tensors, form.older(path) is not form)


def _format(form: PolicyFormat) -> TensorFormat:
    # The first release wrote checkpoints without a checksum.
    return TensorFormat(
        form.kind, form.versions, "training checkpoint", "Give another --out.", checksum_required=False
    )
