"""Writing so that a kill leaves the old file or the new one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..bridge.errors import BadInput

LOCK = ".lock"


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    draft.replace(path)


@contextmanager
def claimed(folder: Path, marker: str) -> Iterator[None]:
    """The folder, for this process alone. It must be new, empty, or hold `marker` from an earlier go."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.iterdir()} - {LOCK, f".{marker}.draft"}
        if names and marker not in names:
            raise BadInput(f"{folder} holds something else. Give a new or empty folder as --out.")
        held = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise BadInput(f"Another process is writing to {folder}.") from None
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None
    with held:
        yield
