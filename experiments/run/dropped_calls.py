"""dropped_calls.jsonl: model calls made after the checkpoint that a run was resumed from.

The play that they belonged to is dropped from the logs, but they were made and paid for, so totals count
them.
"""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from ...bridge.events import ModelCall
from ...bridge.io.files import replace_file
from .folder import RunFolder


def keep_dropped_calls(folder: RunFolder, kept_bytes: int) -> None:
    """Copies the calls that events.jsonl holds past a checkpoint. Doing so twice adds nothing."""
    if dropped := list(_call_lines(folder.events, kept_bytes)):
        lines = dict.fromkeys([*_call_lines(folder.dropped_calls), *dropped])
        replace_file(folder.dropped_calls, b"".join(lines))


def read_dropped_calls(folder: RunFolder) -> Iterator[ModelCall]:
    return map(ModelCall.model_validate_json, _call_lines(folder.dropped_calls))


def _call_lines(path: Path, start: int = 0) -> Iterator[bytes]:
    if not path.exists():
        return
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            if line.startswith(b'{"event": "model_call"') and line.endswith(b"\n"):
                try:
                    ModelCall.model_validate_json(line)
                except ValidationError:  # what a power cut left after the last sync
                    continue
                yield line
