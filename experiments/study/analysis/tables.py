"""A table of results, and its forms as CSV, Markdown and LaTeX. Text in a cell stays text in each."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ...evaluation.intervals import Estimate

Number: TypeAlias = float | None

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*-`"},  # or they would be an option of a row's end, or a ligature
    **{"−": "$-$", "≥": r"$\geq$", "–": "--"},
}


class Figures(NamedTuple):
    """A cell that shows several numbers at once. In CSV each has a column, named by its key."""

    text: str
    numbers: Mapping[str, Number]


Entry: TypeAlias = str | Number | Figures


@dataclass(frozen=True)
class Table:
    """Rows with the same keys, which are the headings."""

    name: str  # of its files
    rows: Sequence[Mapping[str, Entry]]

    @property
    def headings(self) -> list[str]:
        return list(self.rows[0])

    def is_text(self, heading: str) -> bool:
        return all(isinstance(row[heading], str) for row in self.rows)

    def files(self) -> dict[str, bytes]:
        forms = {"csv": self.as_csv(), "md": self.as_markdown(), "tex": self.as_latex()}
        return {f"{self.name}.{suffix}": text.encode(errors="replace") for suffix, text in forms.items()}

    def flat_rows(self) -> list[dict[str, object]]:
        """The rows with one text or number in each cell."""
        flat: list[dict[str, object]] = [{} for _ in self.rows]
        for heading in self.headings:
            cells = [row[heading] for row in self.rows]
            parts = next((cell.numbers for cell in cells if isinstance(cell, Figures)), None)
            for line, cell in zip(flat, cells, strict=True):
                numbers = cell.numbers if isinstance(cell, Figures) else dict.fromkeys(parts or ())
                line |= numbers if parts else {re.sub(r"\W+", "_", heading): cell}
        return flat

    def as_csv(self) -> str:
        return csv_text(self.flat_rows())

    def as_text(self) -> str:
        """For a terminal: a block for each row, since side by side they would be too wide."""
        (_, *head), *body = self._lines()
        width = max(map(len, head))
        blocks = (
            [name, *(f"  {heading:<{width}}  {text}" for heading, text in zip(head, cells, strict=True))]
            for name, *cells in body
        )
        return "\n".join(line for block in blocks for line in block)

    def as_markdown(self) -> str:
        head, *body = (
            [re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", text) for text in line] for line in self._lines()
        )
        rule = ["---" if self.is_text(heading) else "---:" for heading in self.headings]
        return "".join(f"| {' | '.join(line)} |\n" for line in (head, rule, *body))

    def as_latex(self) -> str:
        """A `tabular` that needs no package."""
        head, *body = (
            " & ".join(text.translate(str.maketrans(_LATEX)) for text in line) + r" \\"
            for line in self._lines()
        )
        columns = "".join("l" if self.is_text(heading) else "r" for heading in self.headings)
        lines = [f"\\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])

    def _lines(self) -> list[list[str]]:
        lines = [self.headings, *([entry_text(cell) for cell in row.values()] for row in self.rows)]
        return [[_on_one_line(text) for text in line] for line in lines]


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    """Text that a spreadsheet would take for a formula starts with a quote."""

    def safe(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(safe, line) for line in (rows[0], *(row.values() for row in rows)))
    return text.getvalue()


def entry_text(entry: Entry) -> str:
    return (
        entry if isinstance(entry, str) else entry.text if isinstance(entry, Figures) else number_text(entry)
    )


def number_text(value: Number) -> str:
    if value is None:
        return "unknown"
    is_whole = abs(value) >= 100 or value == round(value)
    return (f"{value:,.0f}" if is_whole else f"{value:.2f}".rstrip("0").rstrip(".")).replace("-", "−")


def estimate_figures(name: str, estimate: Estimate, form: str, signed: bool = True) -> Figures:
    """A figure with its interval, each in this format."""
    figures = (estimate.value, *estimate.interval)
    value, low, high = (format(figure, f"{'+' * signed}z{form}") if figure else "0" for figure in figures)
    text = f"{value} ({low} to {high})".replace("-", "−") if any(figures) else "0"
    return Figures(text, dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True)))


def _on_one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
