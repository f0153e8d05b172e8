"""inputs.csv: each row says which buttons are held from its frame on, and the last row is the end."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import BinaryIO

from ...bridge.controls import BUTTONS, Press
from ...bridge.io.errors import BadInput
from .csv_logs import read_rows

HEADER = b"frame,buttons\n"


class InputLog:
    """Writes inputs.csv to an open file. Pass its `change` as an emulator's `on_change`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        if file.tell() == 0:
            file.write(HEADER)

    def change(self, frame: int, held: frozenset[str]) -> None:
        self._file.write(b"%d,%b\n" % (frame, _spelled(held)))

    def end(self, frame: int) -> None:
        self.change(frame, frozenset())


@cache
def _spelled(held: frozenset[str]) -> bytes:
    return "+".join(button for button in BUTTONS if button in held).encode()


def read_presses(path: Path, last_frame: int) -> Iterator[Press]:
    """The log as presses from frame 0, one row at a time. No row may lie past `last_frame`."""
    frame, held = 0, frozenset[str]()
    for where, at, buttons in read_rows(path, "buttons"):
        if at > last_frame:
            raise BadInput(f"{where}: frame {at} is past the run's last, {last_frame}.")
        wanted = frozenset(button.strip() for button in buttons.casefold().split("+")) - {""}
        if not wanted.issubset(BUTTONS):
            raise BadInput(f"{where}: {buttons[:40]!r} is not buttons out of {'+'.join(BUTTONS)}.")
        yield Press(held, at - frame)
        frame, held = at, wanted
