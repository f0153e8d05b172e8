"""The policy file: a trained network's weights as versioned safetensors. Loading one needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...bridge.io.tensor_file import TensorFormat, read_metadata

FORMAT_VERSION = 1

Weights: TypeAlias = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class PolicyFormat:
    """The file format of one kind of policy: its tensors, and the version of the observation they read."""

    kind: str
    noun: str  # for messages, as in "a battle policy"
    observation_version: int
    shapes: Mapping[str, tuple[int, ...]]  # if there are none, the network checks its own
    command: str = "train"  # the one that writes such a file
    # For each older observation version that is read, the rows that each tensor has gained since.
    added_rows: Mapping[int, Mapping[str, int]] = field(default_factory=dict)

    @property
    def versions(self) -> dict[str, str]:
        return {"format_version": str(FORMAT_VERSION), "observation_version": str(self.observation_version)}

    def encode(self, weights: Weights, **metadata: str) -> bytes:
        """The bytes of a policy file."""
        return self._format.encode(weights, **metadata)

    def claims(self, path: Path) -> bool:
        """Whether the file says that it is of this kind."""
        return self._format.claims(path)

    def load(self, path: Path) -> Weights:
        """Reads a policy file. Raises `BadInput` with the cause if it cannot be played."""
        older = self.older(path)
        weights = older._format.read(path).tensors
        weights = {
            name: padded(tensor, self.shapes.get(name, tensor.shape)) for name, tensor in weights.items()
        }
        for name, tensor in weights.items():
            if not np.isfinite(tensor).all():
                raise self._format.refusal(path, f"its tensor {name} holds numbers that are not finite")
        return weights

    def older(self, path: Path) -> "PolicyFormat":
        """The format of the file's observation version, if that is an older one that is read; else this."""
        found = read_metadata(path).get("observation_version")
        for version, added in self.added_rows.items():
            if str(version) == found:
                shapes = {
                    name: (rows - added.get(name, 0), *rest) for name, (rows, *rest) in self.shapes.items()
                }
                return replace(self, observation_version=version, shapes=shapes)
        return self

    @property
    def _format(self) -> TensorFormat:
        advice = f"Give a policy that `tallgrass {self.command}` writes, or `learned` for the shipped one."
        return TensorFormat(self.kind, self.versions, f"{self.noun} policy", advice, self.shapes)


def padded(tensor: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """The tensor with zeros added at its ends, as the weights of features that it did not have."""
    if not tensor.ndim:
        return tensor
    return np.pad(tensor, [(0, wanted - size) for wanted, size in zip(shape, tensor.shape, strict=True)])
