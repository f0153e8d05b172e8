"""A run's files. They stay usable if the process is killed between any two writes."""

import io
import json
import zipfile
import zlib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, TypeVar

from pydantic import ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.io.files import claimed, contents, replace_file
from ...bridge.io.home import without_home
from ...envs.emulator.input_log import HEADER
from ...games.cartridge import read_limited
from .records import Checkpoint, Manifest, Record, Summary

MAX_RECORD_BYTES = 64 << 20

AnyRecord = TypeVar("AnyRecord", bound=Record)


class RunFolder:
    """The paths of one run's files, with their readers and writers."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = path / "run.json"
        self.summary = path / "summary.json"
        self.inputs = path / "inputs.csv"
        self.checksums = path / "checksums.csv"
        self.events = path / "events.jsonl"
        self.dropped_calls = path / "dropped_calls.jsonl"
        self.keyframes = path / "keyframes.bin"
        self.tree = path / "tree.log"
        self.checkpoint = path / "checkpoint.zip"
        self.start_state = path / "start.state"
        self.cartridge = path / "cartridge.gb"
        self.symbols = path / "symbols.sym"

    def require_unused(self) -> None:
        """Raises BadInput if it is in use. A run that was killed before it wrote run.json does not count."""
        try:
            if self.manifest.exists():
                raise BadInput(f"{self.path} already holds a run. Resume it, or give another --out.")
            if self.path.exists() and contents(self.path):
                raise BadInput(f"{self.path} is not empty. Give a new or empty folder as --out.")
        except OSError as error:
            raise BadInput(f"{self.path} cannot be a run folder: {error.strerror}.") from None

    def locked(self) -> AbstractContextManager[None]:
        return claimed(self.path)

    def write(self, path: Path, content: bytes | Record) -> None:
        """A record is written with `~` in place of the home folder, since users share it."""
        if not isinstance(content, bytes):
            content = _encode(without_home(content.model_dump()), indent=2)
        replace_file(path, content)

    def require_logs(self, checkpoint: Checkpoint) -> None:
        """Raises BadInput unless the logs still hold all that the checkpoint counts on."""
        for path, size in ((self.inputs, checkpoint.inputs_bytes), (self.events, checkpoint.events_bytes)):
            if size > (path.stat().st_size if path.exists() else 0):
                raise BadInput(
                    f"{path} is shorter than at the last checkpoint, so the run cannot go on. "
                    f"Put the whole file back, or delete {self.checkpoint.name}, and the run starts over."
                )
        if checkpoint.inputs_bytes:
            with self.inputs.open("rb") as file:
                if file.readline(len(HEADER)) != HEADER:  # cutting it at the old length would lose rows
                    raise BadInput(
                        f"{self.inputs} was saved by another program, so the run can only be replayed."
                    )

    def open_log(self, path: Path, keep: int) -> BinaryIO:
        """Opens it to append after the first `keep` bytes. What a killed run wrote past them is dropped."""
        file = path.open("ab")
        file.truncate(keep)
        file.seek(keep)
        return file

    def open_spare_log(self, path: Path, keep: int) -> BinaryIO:
        """Like `open_log`, but a file that was cut or deleted starts afresh: a run can do without it."""
        return self.open_log(path, keep if path.exists() and path.stat().st_size >= keep else 0)

    def read_manifest(self) -> Manifest:
        if not self.manifest.is_file():
            raise BadInput(f"There is no run in {self.path}: it has no run.json.")
        return decode(Manifest, read_limited(self.manifest, "run.json", MAX_RECORD_BYTES), self.manifest)

    def read_summary(self) -> Summary | None:
        """None while the run is going, or after it was killed."""
        if not self.summary.exists():
            return None
        return decode(Summary, read_limited(self.summary, "summary", MAX_RECORD_BYTES), self.summary)

    def write_checkpoint(self, checkpoint: Checkpoint, emulator_state: bytes) -> None:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("checkpoint.json", _encode(checkpoint.model_dump()))
            archive.writestr("emulator.state", emulator_state)
        self.write(self.checkpoint, data.getvalue())

    def read_checkpoint(self) -> tuple[Checkpoint, bytes] | None:
        """The last checkpoint and its emulator state, or None if there is none yet."""
        if not self.checkpoint.exists():
            return None
        try:
            with zipfile.ZipFile(self.checkpoint) as archive:
                if any(entry.file_size > MAX_RECORD_BYTES for entry in archive.infolist()):
                    raise BadInput(f"{self.checkpoint} holds a file of over {MAX_RECORD_BYTES:,} bytes.")
                record, state = archive.read("checkpoint.json"), archive.read("emulator.state")
        except (OSError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise BadInput(
                f"{self.checkpoint} is damaged ({error}). Delete it, and the run starts over when resumed."
            ) from None
        return decode(Checkpoint, record, self.checkpoint), state


def _encode(fields: object, indent: int | None = None) -> bytes:
    # Pydantic's own writer refuses file names that are not UTF-8, and turns infinities into null.
    return (json.dumps(fields, indent=indent) + "\n").encode()


def decode(kind: type[AnyRecord], data: bytes, path: Path) -> AnyRecord:
    """Parses a JSON record. Any fault is a BadInput that names the file."""
    try:
        return kind.model_validate(json.loads(data))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if key.endswith("_version"):
            problem = f"its {key} is {first['input']!r}. Use the version of Tallgrass that wrote it"
        else:
            problem = f"{key or 'its content'}: {first['msg']}"
        raise BadInput(f"{path} cannot be read: {problem}.") from None
    except ValueError as error:
        raise BadInput(f"{path} is not JSON: {error}.") from None
