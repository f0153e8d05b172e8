"""inputs.csv: each row says which buttons are held from its frame on, and the last row is the end."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ..bridge.controls import BUTTONS, Press
from ..bridge.errors import BadInput


class InputLog:
    """Appends to an open file. `change` is an emulator's `on_change`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        if file.tell() == 0:
            file.write(b"frame,buttons\n")

    def change(self, frame: int, held: frozenset[str]) -> None:
        buttons = "+".join(button for button in BUTTONS if button in held)
        self._file.write(f"{frame},{buttons}\n".encode())

    def end(self, frame: int) -> None:
        self.change(frame, frozenset())


def read_presses(path: Path, last_frame: int) -> Iterator[Press]:
    """The log as presses from frame 0, one row at a time. No row may lie past `last_frame`."""
    frame, held = 0, frozenset[str]()
    for line, (at, buttons) in _rows(path):
        where = f"{path}, line {line}"
        if not (at.isdecimal() and len(at) < 20):
            raise BadInput(f"{where}: {at[:40]!r} is not a frame number.")
        if not frame <= int(at) <= last_frame:
            raise BadInput(f"{where}: frame {at} is not between {frame} and the run's last, {last_frame}.")
        wanted = frozenset(buttons.split("+")) - {""}
        if not wanted.issubset(BUTTONS):
            raise BadInput(f"{where}: {buttons[:40]!r} is not buttons out of {'+'.join(BUTTONS)}.")
        yield Press(held, int(at) - frame)
        frame, held = int(at), wanted


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.reader(file)
            if next(rows, None) != ["frame", "buttons"]:
                raise BadInput(f"{path} does not start with the line 'frame,buttons'.")
            for row in filter(None, rows):
                if len(row) != 2:
                    raise BadInput(f"{path}, line {rows.line_num}: a row has a frame and its buttons.")
                yield rows.line_num, row
    except (OSError, UnicodeError, csv.Error) as error:
        raise BadInput(f"{path} cannot be read as UTF-8 CSV: {error}") from None
