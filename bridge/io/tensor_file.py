"""Versioned safetensors: the format of policy files, training checkpoints and world models.

The metadata holds `kind`, one or more versions, and the tensors' `sha256`. Tensors are numpy arrays, so
reading needs no torch, and it never unpickles.
"""

import hashlib
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from .errors import BadInput

Tensors: TypeAlias = dict[str, NDArray[Any]]
Model = TypeVar("Model", bound=BaseModel)


class TensorFile(NamedTuple):
    """The contents of a file that has passed its format's checks."""

    tensors: Tensors
    metadata: dict[str, str]


@dataclass(frozen=True)
class TensorFormat:
    """One kind of safetensors file: how to write it, and what a file must hold to be read as one."""

    kind: str
    versions: Mapping[str, str]  # by metadata key; each must match exactly
    noun: str  # what a refusal calls the file
    advice: str  # the sentence that ends a refusal
    shapes: Mapping[str, tuple[int, ...]] | None = None  # if given, just these float32 tensors are read
    checksum_required: bool = True  # if not, a checksum is still checked where the file has one

    def encode(self, tensors: Tensors, **metadata: str) -> bytes:
        """The bytes of a file with these tensors and this further metadata."""
        # Safetensors stores an array's memory as it lies, whatever its strides.
        packed = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
        return save(packed, {**metadata, "kind": self.kind, **self.versions, "sha256": checksum(packed)})

    def claims(self, path: Path) -> bool:
        """Whether the file says that it is of this kind. Nothing else is checked."""
        return read_metadata(path).get("kind") == self.kind

    def read(self, path: Path) -> TensorFile:
        """Reads and checks a file. Raises `BadInput` with the cause if it cannot be used."""
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                self._check_header(path, metadata, file)
                tensors = {name: file.get_tensor(name) for name in self.shapes or file.keys()}
        except OSError as error:
            cause = error if path.exists() else "there is no such file"
            raise self.refusal(path, f"it cannot be read ({cause})") from error
        except SafetensorError as error:
            raise self.refusal(path, _why_unreadable(path, error)) from error
        except (TypeError, AttributeError) as error:  # from numpy, for bfloat16 and float8
            raise self.refusal(path, "it holds a type of number that Tallgrass never writes") from error
        if (self.checksum_required or "sha256" in metadata) and metadata.get("sha256") != checksum(tensors):
            raise self.refusal(path, "it is damaged: its tensors do not match its checksum")
        return TensorFile(tensors, metadata)

    def read_with(self, path: Path, key: str, model: type[Model]) -> tuple[Model, Tensors]:
        """Like `read`, and also parses the JSON that the metadata holds under `key`."""
        tensors, metadata = self.read(path)
        try:
            return model.model_validate_json(metadata.get(key, "")), tensors
        except ValidationError as error:
            raise self.refusal(path, f"its {key} is missing or damaged") from error

    def refusal(self, path: Path, cause: str) -> BadInput:
        """The error for a file that cannot be used, for checks that a caller adds."""
        return BadInput(f"{path} is not a usable {self.noun}: {cause}. {self.advice}")

    def _check_header(self, path: Path, metadata: dict[str, str], file: Any) -> None:
        if metadata.get("kind") != self.kind:
            raise self.refusal(path, f"it holds {metadata.get('kind', 'the weights of some other model')}")
        for key, wanted in self.versions.items():
            if (found := metadata.get(key, "missing")) != wanted:
                cause = f"its {key.replace('_', ' ')} is {found}, and this Tallgrass reads {wanted}"
                raise self.refusal(path, cause)
        names = set(file.keys())
        for name, shape in (self.shapes or {}).items():
            if name not in names:
                raise self.refusal(path, f"it lacks the tensor {name}")
            tensor = file.get_slice(name)
            dtype, found = tensor.get_dtype(), tuple(tensor.get_shape())
            if (dtype, found) != ("F32", shape):
                raise self.refusal(path, f"its tensor {name} is {dtype} {found}, not F32 {shape}")


def read_metadata(path: Path) -> dict[str, str]:
    """A file's metadata, unchecked. It is empty for a file that cannot be read."""
    try:
        with safe_open(path, "numpy") as file:
            return file.metadata() or {}
    except (OSError, SafetensorError):
        return {}


def checksum(tensors: Tensors) -> str:
    """The SHA-256 of the tensors' bytes, in the order of their names. Safetensors has none of its own."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def _why_unreadable(path: Path, error: SafetensorError) -> str:
    if path.stat().st_size == 0:
        return "it is empty"
    if zipfile.is_zipfile(path):
        return "it is a zip archive, as SB3 and torch save, and loading those would run code from them"
    return f"it is truncated, damaged or not safetensors ({error})"
