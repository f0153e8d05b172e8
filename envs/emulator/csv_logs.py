"""The CSV parser of inputs.csv and checksums.csv. It also reads them as a spreadsheet saves them."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from ...bridge.io.errors import BadInput

DELIMITERS = ",;\t"
MAX_TITLE_ROWS, MAX_LINE_LENGTH = 20, 4096
_PLAIN = re.compile(r"(\d{1,19})(?:[.,](?:0{1,2}|0{4,}))?", re.ASCII)
_GROUPED = re.compile(r"\d{1,3}(?:[,.'’ \xa0\u202f]\d{2,3}){0,5}[,.'’ \xa0\u202f]\d{3}(?:[.,]00?)?", re.ASCII)
_THOUSANDS_OR_DECIMALS = re.compile(r"\d{1,3}[.,]000")


def whole_number(cell: str) -> int | None:
    """Parses 1234, 1234.00 or 1,234. None for anything else, such as 1.23E+3, which has lost digits."""
    if plain := _PLAIN.fullmatch(cell):
        return int(plain[1])
    return int(re.sub(r"[.,]00?$|\D", "", cell)) if _GROUPED.fullmatch(cell) else None


def read_rows(path: Path, column: str, ended_lines_only: bool = False) -> Iterator[tuple[str, int, str]]:
    """Yields each row's location (for error messages), frame, and cell of `column`.

    Raises BadInput if a frame is no whole number, or is less than the one before.
    """
    last, seen_whole = 0, False
    for line, written, cell in _cells(path, column, ended_lines_only):
        where = f"{path}, line {line}"
        frame = whole_number(written)
        if frame is None or (_THOUSANDS_OR_DECIMALS.fullmatch(written) and not seen_whole):
            raise BadInput(
                f"{where}: {written[:40]!r} is not a frame number. Format the column as plain whole numbers."
            )
        if frame < last:
            raise BadInput(f"{where}: frame {frame} comes after frame {last}. Sort the rows by frame.")
        last, seen_whole = frame, True
        yield where, frame, cell


def _cells(path: Path, column: str, ended_lines_only: bool) -> Iterator[tuple[int, str, str]]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            lines = iter(partial(file.readline, MAX_LINE_LENGTH), "")
            skipped, delimiter, places = _header(path, lines, column)
            lines = (line for line in lines if not ended_lines_only or line[-1] in "\r\n")
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            for row in rows:
                frame, cell = (row[place].strip() if place < len(row) else "" for place in places)
                if frame or cell:
                    yield skipped + rows.line_num, frame, cell
    except (OSError, UnicodeError, csv.Error) as error:
        raise BadInput(f"{path} cannot be read as UTF-8 CSV: {error}") from None


def _header(path: Path, lines: Iterator[str], column: str) -> tuple[int, str, tuple[int, int]]:
    """Finds the header: its line number, its delimiter, and the indices of `frame` and `column`."""
    for number, line in enumerate(islice(lines, MAX_TITLE_ROWS), 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip().casefold() for cell in cells]
            if "frame" in names and column in names:
                return number, delimiter, (names.index("frame"), names.index(column))
    raise BadInput(f"{path} does not start with the line 'frame,{column}'.")
