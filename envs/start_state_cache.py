"""The start states that a playthrough left behind, and their file."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, ValidationError

INDEX = "index.json"
TEST_SHARE = 3  # one in so many

Split: TypeAlias = Literal["train", "test", "all"]


def in_split(name: str, split: Split) -> bool:
    """For an area or a trainer. It depends on the name alone, so no harvest or seed moves it."""
    return split == "all" or (split == "test") == (zlib.crc32(name.encode()) % TEST_SHARE == 0)


@dataclass(frozen=True)
class StartState:
    """The player is free to walk."""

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


def encode_harvest(states: list[StartState]) -> bytes:
    index, file = _Index(pyboy=version("pyboy"), areas=[state.area for state in states]), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(INDEX, index.model_dump_json())
        for number, state in enumerate(states):
            archive.writestr(str(number), state.packed)
    return file.getvalue()


def read_harvest(path: Path) -> list[StartState] | None:
    """None if the file is missing, damaged or of another version: it is only a cache."""
    try:
        with zipfile.ZipFile(path) as archive:
            index = _Index.model_validate_json(archive.read(INDEX))
            states = [StartState(area, archive.read(str(number))) for number, area in enumerate(index.areas)]
    except (OSError, KeyError, zipfile.BadZipFile, ValidationError):
        return None
    return states if index.pyboy == version("pyboy") else None
