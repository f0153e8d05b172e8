"""Output folders that one process writes at a time, and that stay usable if it is killed."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from .errors import BadInput, storage_fault

LOCK, DRAFT = ".lock", ".partial"


def sync(file: BinaryIO) -> int:
    """Flushes a file to the disk, and returns its position."""
    file.flush()
    os.fsync(file.fileno())
    return file.tell()


def replace_file(path: Path, content: bytes) -> None:
    """Writes a file atomically: a reader finds either the old one or the whole new one."""
    draft = path.with_name(f".{path.name}{DRAFT}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            sync(file)
    except OSError:
        with suppress(OSError):  # a full disk gets its room back
            draft.unlink()
        raise
    draft.replace(path)


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """A file that appears only once it is whole. Raises BadInput if there is one already."""
    _require_new(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}{DRAFT}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            sync(file)
        _require_new(path)  # another program may have written it in the meantime
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise BadInput(f"{path} exists already. Give another --out.")


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(files: Iterable[tuple[str, bytes]]) -> str:
    """One SHA-256 of these names and contents, in order."""
    total = hashlib.sha256()
    for name, content in files:
        total.update(f"{name!a} {len(content)} ".encode() + content)
    return total.hexdigest()


def contents(folder: Path) -> set[str]:
    """The names in a folder, less the lock and any write that was cut short."""
    return {path.name for path in folder.iterdir() if not path.name.endswith(DRAFT)} - {LOCK}


@contextmanager
def claimed(folder: Path, marker: str | None = None, *, early: tuple[str, ...] = ()) -> Iterator[None]:
    """Locks a folder for this process, and makes it if need be. The lock goes if the process dies.

    With a `marker`, the folder must hold that file from an earlier run, or nothing but the names in `early`,
    which are written before the marker is.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if marker and (names := contents(folder).difference(early)) and marker not in names:
            raise BadInput(f"{folder} is not empty, and holds nothing to go on with. Give another --out.")
        held = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise BadInput(f"Another process is writing to {folder}.") from None
    except OSError as error:
        if storage_fault(error):
            raise
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None
    with held:
        yield
