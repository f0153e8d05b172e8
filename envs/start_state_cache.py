"""Emulator states that episodes start from, their train/test split, and the zip file that caches them.

`experiments/start_states.py` collects them from a playthrough.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, ValidationError

INDEX = "index.json"
TEST_SHARE = 3  # one name in three is held out

Split: TypeAlias = Literal["train", "test", "all"]


def in_split(name: str, split: Split) -> bool:
    """Whether an area or a trainer is in a split. It depends on the name alone, so no seed changes it."""
    return split == "all" or (split == "test") == (zlib.crc32(name.encode()) % TEST_SHARE == 0)


@dataclass(frozen=True)
class StartState:
    """A compressed emulator state in which the player is free to walk, and the area that it is in."""

    area: str
    packed: bytes  # PyBoy's state is ten times the size

    @classmethod
    def pack(cls, area: str, state: bytes) -> "StartState":
        return cls(area, zlib.compress(state))

    def unpack(self) -> bytes:
        return zlib.decompress(self.packed)


class _Index(BaseModel):
    format_version: Literal[1] = 1
    pyboy: str
    areas: list[str]


def encode_start_states(states: list[StartState]) -> bytes:
    """The contents of a cache file."""
    index, file = _Index(pyboy=version("pyboy"), areas=[state.area for state in states]), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(INDEX, index.model_dump_json())
        for number, state in enumerate(states):
            archive.writestr(str(number), state.packed)
    return file.getvalue()


def read_start_states(path: Path) -> list[StartState] | None:
    """The states in a cache file. None if it is missing, damaged or of another version."""
    try:
        with zipfile.ZipFile(path) as archive:
            index = _Index.model_validate_json(archive.read(INDEX))
            states = [StartState(area, archive.read(str(number))) for number, area in enumerate(index.areas)]
    except (OSError, KeyError, zipfile.BadZipFile, ValidationError):
        return None
    return states if index.pyboy == version("pyboy") else None
