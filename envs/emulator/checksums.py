"""checksums.csv: the CRC-32 of work RAM at frames along a run, which shows where a replay diverges."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from ...bridge.controls import Press
from ...bridge.io.errors import BadInput
from ...bridge.io.files import replace_file
from .csv_logs import read_rows, whole_number
from .machine import Emulator

CHECKSUM_EVERY = 600  # frames; a checksum takes as long as three frames
SPARSE_FROM, SPARSE_EVERY = (
    60 * CHECKSUM_EVERY,
    5 * CHECKSUM_EVERY,
)  # in a run that is long enough to feel that


class Drift(Exception):
    """A replay has diverged from its recording. It was found at `frame`, and last agreed at `last_good`."""

    def __init__(
        self, frame: int, last_good: int, cause: str = "its memory is not what was recorded"
    ) -> None:
        super().__init__(
            f"stopped at frame {frame}: {cause}. It was last known to agree at frame {last_good}"
        )
        self.frame, self.last_good = frame, last_good


def checksum(emulator: Emulator) -> int:
    return zlib.crc32(bytes(emulator.memory[0xC000:0xE000]))


class ChecksumLog:
    """Writes checksums.csv from the emulator's frame on. Later rows, left by a killed run, are dropped."""

    def __init__(self, path: Path, emulator: Emulator) -> None:
        self._path, self._emulator, self._frame = path, emulator, emulator.frame
        rows = takewhile(lambda row: row[0] <= self._frame, _whole_rows(path)) if self._frame else ()
        replace_file(path, b"frame,crc32\n" + b"".join(b"%d,%d\n" % row for row in rows))

    def note(self) -> None:
        """Writes a row if one is due. That depends on frames alone, so a resumed run writes the same."""
        frame = self._emulator.frame
        every = CHECKSUM_EVERY if frame < SPARSE_FROM else SPARSE_EVERY
        if frame // every != self._frame // every:
            # In decimal, which a spreadsheet leaves alone.
            with self._path.open("ab") as file:
                file.write(b"%d,%d\n" % (frame, checksum(self._emulator)))
            self._frame = frame


def read_checksums(path: Path) -> Iterator[tuple[int, int]]:
    """Each row's frame and checksum. Nothing if the file does not exist.

    A last row with no end of line is left out, since a cut number would pass for a wrong checksum.
    """
    for where, frame, cell in read_rows(path, "crc32", ended_lines_only=True) if path.exists() else ():
        if (value := whole_number(cell)) is None:
            raise BadInput(f"{where}: {cell[:40]!r} is not a checksum. Format the column as whole numbers.")
        yield frame, value


def _whole_rows(path: Path) -> Iterator[tuple[int, int]]:
    """The rows before the first damaged one. A run can resume without the rest."""
    try:
        yield from read_checksums(path)
    except BadInput:
        return


def checked(
    presses: Iterable[Press], emulator: Emulator, checksums: Iterator[tuple[int, int]]
) -> Iterator[Press]:
    """Yields the presses, split at each checksum's frame, and raises `Drift` where a checksum differs.

    The caller must run each press on the emulator before asking for the next.
    """
    last_good, due = 0, next(checksums, None)
    for buttons, length in presses:
        end = emulator.frame + length
        while due is not None and due[0] <= end:
            yield Press(buttons, due[0] - emulator.frame)
            if checksum(emulator) != due[1]:
                raise Drift(due[0], last_good)
            last_good, due = due[0], next(checksums, None)
        yield Press(buttons, end - emulator.frame)
