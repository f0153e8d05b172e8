"""The world model's dataset: clips of stills on disk, each still compressed by itself for random access."""

import io
import mmap
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from ...envs.frames import HEIGHT, WIDTH, Frames
from ...envs.start_state_cache import StartState, in_split, read_start_states
from .kinds import Button, OutcomeKind
from .stepping import LabelledStill

INDEX = "clips.json"
CONTEXT = 4  # stills from which the next is predicted
PACKED_SIZE = HEIGHT * WIDTH // 2
ROW = np.dtype(
    [
        ("offset", "<u4"),
        ("size", "<u2"),
        ("button", "u1"),
        ("kind", "u1"),
        ("area", "<u4"),  # the CRC-32 of its id
        ("x", "<i2"),
        ("y", "<i2"),
        ("held_out", "?"),
    ]
)

Rows: TypeAlias = NDArray[np.int64]


class CollectionPlan(BaseModel):
    """The options that a dataset was collected with."""

    game: str
    cartridge_sha1: str | None  # None for the bundled game, which has many worlds
    seed: int
    training_worlds: list[int]
    held_out_worlds: list[int]  # without any, maps are held out
    steps: int  # of noisy play in each world
    until: str


class ClipIndex(BaseModel):
    """The contents of clips.json: the options, and the parts that are finished."""

    format_version: Literal[1] = 1
    plan: CollectionPlan
    parts: list[str] = []
    complete: bool = False


class FrameContext(NamedTuple):
    """A batch of the model's inputs: the last stills, and the button that led to each.

    Both are indexed [batch, CONTEXT, ...], oldest first.
    """

    stills: Frames
    buttons: NDArray[np.int64]

    @classmethod
    def at_rest(cls, stills: Frames) -> "FrameContext":
        """Contexts that repeat one still each, as at the start of a clip."""
        return cls(stills[:, None].repeat(CONTEXT, 1), np.full((len(stills), CONTEXT), Button.NONE, np.int64))

    def then(self, buttons: NDArray[np.int64], stills: Frames) -> "FrameContext":
        """The contexts one step later: the oldest still is dropped, and these are added."""
        return FrameContext(
            np.concatenate([self.stills[:, 1:], stills[:, None]], 1),
            np.concatenate([self.buttons[:, 1:], buttons[:, None]], 1),
        )

    def last_only(self, which: NDArray[np.bool_] | slice = slice(None)) -> "FrameContext":
        """A copy in which these contexts keep only their last still."""
        stills, buttons = self.stills.copy(), self.buttons.copy()
        stills[which], buttons[which] = stills[which, -1:], Button.NONE
        return FrameContext(stills, buttons)


def starts_file(folder: Path, world: int) -> Path:
    """The file of a world's start states."""
    return folder / f"{world}-starts.zip"


def write_part(folder: Path, name: str, observations: Iterable[LabelledStill], held_out: bool | None) -> None:
    """Writes one part of a dataset. With `held_out` None, each still's split follows from its map."""
    blob, rows, table = bytearray(), [], io.BytesIO()
    for still, button, kind, (area, x, y) in observations:
        packed = zlib.compress((still[:, ::2] << 4 | still[:, 1::2]).tobytes())
        test = in_split(area, "test") if held_out is None else held_out
        rows.append((len(blob), len(packed), button, kind, zlib.crc32(area.encode()), x, y, test))
        blob += packed
    np.save(table, np.array(rows, ROW))
    replace_file(folder / f"{name}.stills", bytes(blob))
    replace_file(folder / f"{name}.npy", table.getvalue())


def read_index(folder: Path) -> ClipIndex:
    try:
        return ClipIndex.model_validate_json((folder / INDEX).read_text("utf-8-sig"))
    except OSError:
        raise BadInput(f"{folder} has no {INDEX}. Give a folder from `world-model collect`.") from None
    except (ValidationError, UnicodeDecodeError):
        raise BadInput(f"{folder / INDEX} is damaged, or of another version. Collect again.") from None


class ClipDataset:
    """A collected dataset, opened for reading.

    A row stands for a still, and for the transition that ends in it. Only the table of rows is in memory.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, index = folder, read_index(folder)
        if not index.complete or not index.parts:
            raise BadInput(f"The collection in {folder} is unfinished. The same `collect` goes on with it.")
        self.plan = index.plan
        tables, self._blobs = zip(*map(self._open, index.parts), strict=True)
        self.table = table = np.concatenate(tables)
        self._parts = np.repeat(np.arange(len(tables)), [len(part) for part in tables])
        self.buttons, self.kinds = table["button"].astype(np.int64), table["kind"].astype(np.int64)
        begins = np.flatnonzero(self.buttons == Button.NONE)
        lengths = np.diff(begins, append=len(table))
        self._first, self.clip_end = np.repeat(begins, lengths), np.repeat(begins + lengths, lengths)

    def transitions(self, held_out: bool) -> Rows:
        """The rows of one split.

        A transition is held out if it starts in a held-out place. Training sees no still of such a place.
        """
        rows, flags = np.flatnonzero(self.buttons != Button.NONE), self.table["held_out"]
        if held_out:
            return rows[flags[rows - 1]]
        return rows[~(flags[self._before(rows)].any(1) | flags[rows])]

    def stills(self, rows: Rows) -> Frames:
        """Decompresses the stills of these rows."""
        flat = rows.ravel()
        spans = zip(
            *(column[flat].tolist() for column in (self._parts, self.table["offset"], self.table["size"])),
            strict=True,
        )
        try:
            data = b"".join(zlib.decompress(self._blobs[part][at : at + size]) for part, at, size in spans)
            packed = np.frombuffer(data, np.uint8).reshape(len(flat), PACKED_SIZE)
        except (zlib.error, ValueError):
            raise BadInput(f"A .stills file in {self.folder} is damaged. Collect again.") from None
        wide = packed.astype("<u2")
        return (wide >> 4 | (wide & 15) << 8).view(np.uint8).reshape(*rows.shape, HEIGHT, WIDTH)

    def context(self, rows: Rows) -> FrameContext:
        """The contexts of these transitions. A clip's first still stands in for any before it."""
        before = self._before(rows)
        return FrameContext(self.stills(before), self.buttons[before])

    def starts(self, world: int) -> list[StartState]:
        """The emulator states that were saved along a world's playthrough."""
        if not (states := read_start_states(path := starts_file(self.folder, world))):
            raise BadInput(f"{path} is missing, damaged or of another PyBoy. Collect again.")
        return states

    def _before(self, rows: Rows) -> Rows:
        return np.maximum(rows[:, None] + np.arange(-CONTEXT, 0), self._first[rows, None])

    def _open(self, name: str) -> tuple[NDArray[np.void], mmap.mmap]:
        try:
            table = np.load(self.folder / f"{name}.npy", allow_pickle=False)
            with (self.folder / f"{name}.stills").open("rb") as file:
                blob = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            whole = (
                table.dtype == ROW and table["size"].sum() == len(blob) and table["button"][0] == Button.NONE
            )
            if whole and table["button"].max() < len(Button) and table["kind"].max() < len(OutcomeKind):
                return table, blob
        except (OSError, ValueError, EOFError):
            pass
        raise BadInput(f"The part {name} of {self.folder} is missing or damaged. Collect again.")
