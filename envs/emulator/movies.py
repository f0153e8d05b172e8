"""Other programs' recordings: PyBoy's .replay is read, and other emulators' movies are refused by name."""

import base64
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyboy.utils import WindowEvent

from ...bridge.controls import BUTTONS
from ...bridge.io.errors import BadInput
from .start_states import MAX_STATE_BYTES

FOREIGN = {".bk2": "BizHawk", ".vbm": "VisualBoyAdvance", ".gm": "Gambatte"}
MAX_ENTRIES = 1_000_000  # ten times a long playthrough's
SCREEN = (144, 160, 3)
CHUNK = 1 << 18

_NAMES = {
    button: f"{'ARROW' if place > 3 else 'BUTTON'}_{button.upper()}" for place, button in enumerate(BUTTONS)
}
_PRESSES = {getattr(WindowEvent, f"PRESS_{name}"): button for button, name in _NAMES.items()}
_RELEASES = {getattr(WindowEvent, f"RELEASE_{name}"): button for button, name in _NAMES.items()}

_ENTRY = re.compile(rb'\s*+,?\s*+\[(\d{1,12}),\s*+\[([\d,\s]*)\],\s*+"([^"]*)"\]')


class MovieFrame(NamedTuple):
    """One entry of a PyBoy .replay: a frame with input events."""

    frame: int
    held: frozenset[str]  # from that frame on
    screen_hash: int  # the `fingerprint` of the screen before it
    loads_state: bool  # which no list of presses can repeat


@dataclass(frozen=True)
class Movie:
    """A parsed PyBoy .replay: its entries, its cartridge's hash, and any state that it starts from."""

    entries: list[MovieFrame]
    cartridge_sha256: bytes
    state: bytes | None


def refuse_foreign(path: Path) -> None:
    """Raises BadInput for another emulator's movie, known by its content or else by its suffix."""
    if not path.is_file():
        return
    suffix = path.suffix.lower()
    try:
        with path.open("rb") as file:
            suffix = ".vbm" if file.read(4) == b"VBM\x1a" else suffix
        if zipfile.is_zipfile(path) and zipfile.Path(path, "Input Log.txt").exists():
            suffix = ".bk2"
    except (OSError, zipfile.BadZipFile) as error:
        raise BadInput(f"{path} cannot be read: {error}.") from None
    if suffix in FOREIGN:
        raise BadInput(
            f"{path} is a {FOREIGN[suffix]} movie ({suffix}). Other emulators time their frames differently, "
            "so their movies do not stay in sync on PyBoy. Give a PyBoy .replay or an inputs.csv, or play it "
            "again with `tallgrass record`."
        )


def is_replay(path: Path) -> bool:
    """Whether a file is a PyBoy .replay, by its suffix or its zlib header (a multiple of 31)."""
    with path.open("rb") as file:
        start = file.read(2)
    return path.suffix.lower() == ".replay" or (start[:1] == b"x" and int.from_bytes(start) % 31 == 0)


def fingerprint(screen: NDArray[np.uint8]) -> int:
    """A hash of where a screen's colour changes, which is the same under any palette."""
    pixels = screen.reshape(-1, 3).astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)
    return zlib.crc32(np.packbits(pixels[1:] != pixels[:-1]).tobytes())


def read_replay(path: Path) -> Movie:
    """Parses a PyBoy .replay as a stream: it holds a screen for every press, and unpacks to gigabytes."""
    try:
        return _parse(_unpacked(path))
    except (zlib.error, ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"{path} is damaged, or is no PyBoy .replay: {error}.") from None


def _unpacked(path: Path) -> Iterator[bytes]:
    unpacker = zlib.decompressobj()
    with path.open("rb") as file:
        while not unpacker.eof:
            packed = unpacker.unconsumed_tail or file.read(CHUNK)
            if not (piece := unpacker.decompress(packed, CHUNK)) and not packed:
                raise ValueError("it ends too soon")
            yield piece


def _parse(pieces: Iterator[bytes]) -> Movie:
    text, entries, held = next(pieces), list[MovieFrame](), frozenset[str]()
    if not text.startswith(b"[["):
        raise ValueError("it does not start with a list of events")
    text = text[2:]
    while True:
        while found := _ENTRY.match(text):
            frame, events, text = int(found[1]), json.loads(b"[%s]" % found[2]), text[found.end() :]
            if entries and frame < entries[-1].frame:
                raise ValueError(f"frame {frame} comes after frame {entries[-1].frame}")
            if len(entries) == MAX_ENTRIES:
                raise ValueError(f"it has more than {MAX_ENTRIES:,} entries")
            for event in events:
                held = held | {_PRESSES[event]} if event in _PRESSES else held - {_RELEASES.get(event)}
            screen = np.frombuffer(base64.b64decode(found[3]), np.uint8).reshape(SCREEN)
            loaded = WindowEvent.STATE_LOAD in events
            entries.append(MovieFrame(frame, held, fingerprint(screen), loaded))
        if len(text) > 2 * MAX_STATE_BYTES:
            raise ValueError(f"entry {len(entries) + 1} is not a frame, its events and a screen")
        if (piece := next(pieces, None)) is None:
            break
        text += piece
    _, digest, state = json.loads(b"[[" + text)
    return Movie(entries, base64.b64decode(digest), state and base64.b64decode(state))
