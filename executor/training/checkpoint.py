"""All that training needs to go on, in one file that is replaced whole after each round."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from .policy_file import PolicyForm
from .scores import Score


class StageRecord(BaseModel):
    name: str
    rounds: list[dict[str, float]] = []  # what each finished round measured
    exam: Score | None = None
    held_back: bool = False  # its rounds ran out below `promote_at`


class TrainingRecord(BaseModel):
    curriculum: dict[str, Any]
    stages: list[StageRecord]


class TrainingCheckpoint(NamedTuple):
    record: TrainingRecord
    tensors: dict[str, Tensor]

    def restore_network(self, network: nn.Module) -> None:
        with torch.no_grad():
            for name, parameter in network.named_parameters():
                parameter.copy_(self.tensors[f"network/{name}"])

    def restore_optimizer(self, optimizer: torch.optim.Optimizer) -> None:
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in self.tensors.items():
            if key.startswith("optimizer/"):
                _, index, name = key.split("/")
                state[int(index)][name] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def save_checkpoint(
    path: Path, form: PolicyForm, record: TrainingRecord, network: nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    tensors: dict[str, Tensor] = {f"network/{name}": tensor for name, tensor in network.named_parameters()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    replace_file(
        path, save(tensors, {"record": record.model_dump_json(), "kind": form.kind, **form.versions})
    )


def load_checkpoint(path: Path, form: PolicyForm) -> TrainingCheckpoint:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            record = TrainingRecord.model_validate_json(metadata.get("record", ""))
            if not {"kind": form.kind, **form.versions}.items() <= metadata.items():
                raise BadInput(f"{path} is of another policy or version. Give another --out.")
            return TrainingCheckpoint(record, {name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (OSError, SafetensorError, ValidationError) as error:
        raise BadInput(f"{path} is damaged or no training checkpoint. Give another --out.") from error
