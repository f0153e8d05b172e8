"""The policy file: a trained network's weights as versioned safetensors. Loading one needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...bridge.io.tensor_file import TensorFormat

FORMAT_VERSION = 1

Weights: TypeAlias = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class PolicyFormat:
    """The file format of one kind of policy: its tensors, and the version of the observation they read."""

    kind: str
    noun: str  # for messages, as in "a battle policy"
    observation_version: int
    shapes: Mapping[str, tuple[int, ...]]
    command: str = "train"  # the one that writes such a file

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
        weights = self._format.read(path).tensors
        for name, tensor in weights.items():
            if not np.isfinite(tensor).all():
                raise self._format.refusal(path, f"its tensor {name} holds numbers that are not finite")
        return weights

    @property
    def _format(self) -> TensorFormat:
        advice = f"Give a policy that `tallgrass {self.command}` writes, or `learned` for the shipped one."
        return TensorFormat(self.kind, self.versions, f"{self.noun} policy", advice, self.shapes)
