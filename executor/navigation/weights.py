"""The policy file: safetensors with versions in its metadata. Loading one never unpickles."""

import hashlib
import zipfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ...bridge.errors import BadInput
from ...envs.observation import OBSERVATION_VERSION
from .architecture import SHAPES

KIND = "tallgrass.navigate"
VERSIONS = {"format_version": "1", "observation_version": str(OBSERVATION_VERSION)}

Weights: TypeAlias = dict[str, NDArray[np.float32]]


def encode_weights(weights: Weights, **notes: str) -> bytes:
    return save(weights, {**notes, "kind": KIND, **VERSIONS, "sha256": _checksum(weights)})


def load_weights(path: Path) -> Weights:
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            _check_metadata(path, metadata)
            names = set(file.keys())
            for name, shape in SHAPES.items():
                if name not in names:
                    raise _refusal(path, f"it lacks the tensor {name}")
                tensor = file.get_slice(name)
                found = tensor.get_dtype(), tuple(tensor.get_shape())
                if found != ("F32", shape):
                    raise _refusal(path, f"its tensor {name} is {found[0]} {found[1]}, not F32 {shape}")
            weights = {name: file.get_tensor(name) for name in SHAPES}
    except OSError as error:
        raise _refusal(path, f"it cannot be read ({error})") from error
    except SafetensorError as error:
        raise _refusal(path, _why_unreadable(path, error)) from error
    for name, tensor in weights.items():
        if not np.isfinite(tensor).all():
            raise _refusal(path, f"its tensor {name} holds numbers that are not finite")
    if metadata.get("sha256") != _checksum(weights):
        raise _refusal(path, "it is damaged: its tensors do not match its checksum")
    return weights


def _checksum(weights: Weights) -> str:
    """Safetensors has none, and a changed number would otherwise just walk badly."""
    return hashlib.sha256(b"".join(weights[name].tobytes() for name in sorted(weights))).hexdigest()


def _check_metadata(path: Path, metadata: dict[str, str]) -> None:
    if metadata.get("kind") != KIND:
        raise _refusal(path, f"it holds {metadata.get('kind', 'the weights of some other model')}")
    for key, wanted in VERSIONS.items():
        if metadata.get(key) != wanted:
            found = metadata.get(key, "missing")
            raise _refusal(path, f"its {key.replace('_', ' ')} is {found}, and this Tallgrass reads {wanted}")


def _why_unreadable(path: Path, error: SafetensorError) -> str:
    if path.stat().st_size == 0:
        return "it is empty"
    if zipfile.is_zipfile(path):
        return "it is a zip archive, as SB3 and torch save, and loading those would run code from them"
    return f"it is truncated, damaged or not safetensors ({error})"


def _refusal(path: Path, cause: str) -> BadInput:
    return BadInput(
        f"{path} is not a usable navigation policy: {cause}. "
        "Give the policy.safetensors that `tallgrass train` writes, or `learned` for the shipped one."
    )
