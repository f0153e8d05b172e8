"""The files in which a stage keeps each round's labels, so that a stopped training can go on."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar
from zipfile import BadZipFile

import numpy as np

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file

Labels = TypeVar("Labels")


def write_labels(labels: NamedTuple, folder: Path, number: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(packed := io.BytesIO(), **labels._asdict())
    replace_file(folder / f"{number}.npz", packed.getvalue())


def read_labels(kind: Callable[..., Labels], folder: Path, number: int) -> Labels:
    path = folder / f"{number}.npz"
    try:
        with np.load(path) as file:
            return kind(**file)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise BadInput(
            f"The labels in {path} are missing or damaged ({error}). Give another --out."
        ) from error
