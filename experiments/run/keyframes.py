"""keyframes.bin: states along a run, so that any moment of it is a short replay away."""

import json
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ...bridge.io.errors import BadInput
from ...envs.emulator.start_states import MAX_STATE_BYTES

KEYFRAME_EVERY = 7200  # frames; one costs as much as 300 of them
SPARSE_FROM, SPARSE_EVERY = (
    6 * KEYFRAME_EVERY,
    3 * KEYFRAME_EVERY,
)  # where a run is long enough for that to count
SIGNATURE = b"tallgrass keyframes 1\n"
_HEADER = struct.Struct("<QI")  # the frame, and the length of the record that follows


@dataclass(frozen=True)
class Keyframe:
    """An emulator state, with what a replay needs to go on from it."""

    frame: int
    held: list[str]
    inputs_bytes: int  # where the rows after it start in inputs.csv
    game: dict[str, Any]  # what the adapter remembers
    state: bytes


def next_keyframe(frame: int) -> int:
    """The frame at which a run's next keyframe is due."""
    every = KEYFRAME_EVERY if frame < SPARSE_FROM else SPARSE_EVERY
    return (frame // every + 1) * every


def append_keyframe(file: BinaryIO, keyframe: Keyframe) -> None:
    if file.tell() == 0:
        file.write(SIGNATURE)
    notes = {"held": keyframe.held, "inputs_bytes": keyframe.inputs_bytes, "game": keyframe.game}
    record = zlib.compress(json.dumps(notes).encode() + b"\n" + keyframe.state, 1)
    file.write(_HEADER.pack(keyframe.frame, len(record)) + record)
    file.flush()


def keyframe_before(path: Path, frame: int) -> Keyframe | None:
    """The last keyframe at or before the frame. One that is still being written does not count."""
    if not path.exists() or (size := path.stat().st_size) < len(SIGNATURE):
        return None
    with path.open("rb", buffering=0) as file:
        if file.read(len(SIGNATURE)) != SIGNATURE:
            raise BadInput(f"{path.name} is of another version. Use the Tallgrass that wrote it.")
        found = None
        while len(header := file.read(_HEADER.size)) == _HEADER.size:
            at, length = _HEADER.unpack(header)
            if at > frame or not 0 < length <= min(size - file.tell(), MAX_STATE_BYTES):
                break
            found = at, file.tell(), length
            file.seek(length, 1)
        if found is None:
            return None
        at, start, length = found
        file.seek(start)
        record = file.read(length)
    try:
        notes, _, state = zlib.decompressobj().decompress(record, MAX_STATE_BYTES).partition(b"\n")
        return Keyframe(frame=at, state=state, **json.loads(notes))
    except (zlib.error, ValueError, TypeError):
        raise BadInput(f"{path.name} is damaged at frame {at}.") from None
