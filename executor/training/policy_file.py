"""The policy file: safetensors with versions in its metadata. Loading one never unpickles."""

import hashlib
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ...bridge.io.errors import BadInput

FORMAT_VERSION = 1

Weights: TypeAlias = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class PolicyForm:
    """What a file of one kind of policy must hold."""

    kind: str
    noun: str
    observation_version: int
    shapes: Mapping[str, tuple[int, ...]]
    command: str = "train"  # that writes one

    @property
    def versions(self) -> dict[str, str]:
        return {"format_version": str(FORMAT_VERSION), "observation_version": str(self.observation_version)}

    def encode(self, weights: Weights, **notes: str) -> bytes:
        return save(weights, {**notes, "kind": self.kind, **self.versions, "sha256": checksum(weights)})

    def claims(self, path: Path) -> bool:
        """Whether the file says that it is of this kind."""
        try:
            with safe_open(path, "numpy") as file:
                return (file.metadata() or {}).get("kind") == self.kind
        except (OSError, SafetensorError):
            return False

    def load(self, path: Path) -> Weights:
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                self._check_metadata(path, metadata)
                names = set(file.keys())
                for name, shape in self.shapes.items():
                    if name not in names:
                        raise self._refusal(path, f"it lacks the tensor {name}")
                    tensor = file.get_slice(name)
                    dtype, found = tensor.get_dtype(), tuple(tensor.get_shape())
                    if (dtype, found) != ("F32", shape):
                        raise self._refusal(path, f"its tensor {name} is {dtype} {found}, not F32 {shape}")
                weights = {name: file.get_tensor(name) for name in self.shapes}
        except OSError as error:
            raise self._refusal(path, f"it cannot be read ({error})") from error
        except SafetensorError as error:
            raise self._refusal(path, _why_unreadable(path, error)) from error
        for name, tensor in weights.items():
            if not np.isfinite(tensor).all():
                raise self._refusal(path, f"its tensor {name} holds numbers that are not finite")
        if metadata.get("sha256") != checksum(weights):
            raise self._refusal(path, "it is damaged: its tensors do not match its checksum")
        return weights

    def _check_metadata(self, path: Path, metadata: dict[str, str]) -> None:
        if metadata.get("kind") != self.kind:
            raise self._refusal(path, f"it holds {metadata.get('kind', 'the weights of some other model')}")
        for key, wanted in self.versions.items():
            if (found := metadata.get(key, "missing")) != wanted:
                cause = f"its {key.replace('_', ' ')} is {found}, and this Tallgrass reads {wanted}"
                raise self._refusal(path, cause)

    def _refusal(self, path: Path, cause: str) -> BadInput:
        return BadInput(
            f"{path} is not a usable {self.noun} policy: {cause}. "
            f"Give a policy that `tallgrass {self.command}` writes, or `learned` for the shipped one."
        )


def checksum(weights: Weights) -> str:
    """Safetensors has none, and a changed number would otherwise just play badly."""
    return hashlib.sha256(b"".join(weights[name].tobytes() for name in sorted(weights))).hexdigest()


def _why_unreadable(path: Path, error: SafetensorError) -> str:
    if path.stat().st_size == 0:
        return "it is empty"
    if zipfile.is_zipfile(path):
        return "it is a zip archive, as SB3 and torch save, and loading those would run code from them"
    return f"it is truncated, damaged or not safetensors ({error})"
