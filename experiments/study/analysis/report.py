"""report.html: one page that needs no other file and runs no script."""

import base64
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from ....bridge.attribution import ChargedFailure
from ....bridge.outcomes import Layer
from ....bridge.snapshot import MILESTONES
from ...evaluation.intervals import Estimate
from ...settings import Settings
from ..design import BUDGETS, Study, in_words
from ..folder import StudyFolder
from ..rows import Row
from .comparison import LEAST_OWN_SHARE, LEVEL, ArmResult
from .figures import draw_figures
from .versions import seeds_by_code, version_notes

EXAMPLES = 3  # of each cause in each arm, from different runs


class FailureGroup(NamedTuple):
    """An arm's failures of one layer and cause, with a few examples."""

    layer: Layer
    cause: str
    total: int
    examples: list[tuple[Row, ChargedFailure]]


def write_report(
    folder: StudyFolder,
    study: Study,
    settings: Settings,
    rows: Mapping[str, Sequence[Row]],
    arms: Sequence[ArmResult],
) -> None:
    """Writes report.html and figures/. `rows` are by arm, and `settings` are the base's."""
    figures = draw_figures(rows, arms)
    (folder.path / "figures").mkdir(exist_ok=True)
    for name, content in figures.items():
        folder.write(folder.path / "figures" / name, content)
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"number": _number, "percent": "{:.0%}".format, "estimate": _estimate, "words": in_words}
    every_row = [row for arm in rows.values() for row in arm]
    won = [name for name in MILESTONES if any(name in row.milestones for row in every_row)]
    page = pages.get_template("report.html").render(
        study=study,
        settings=settings,
        budgets={
            key.removeprefix("max_"): getattr(settings, key) for key in BUDGETS if getattr(settings, key)
        },
        games=sorted({row.summary.game for row in every_row if row.summary}),
        arms=arms,
        rows=rows,
        layers=list(Layer),
        level=LEVEL,
        attackers=list(arms[0].attacks) if any(row.attacks.total() for row in every_row) else [],
        most_lent=1 - LEAST_OWN_SHARE,
        models={
            label: sorted({one for row in arm for one in row.models.items()}) for label, arm in rows.items()
        },
        won=won,
        milestones={label: [_milestone(arm, name) for name in won] for label, arm in rows.items()},
        means={label: _means(arm) for label, arm in rows.items()},
        charges={label: _charges(arm) for label, arm in rows.items()},
        outcomes={label: Counter(row.outcome for row in arm) for label, arm in rows.items()},
        crashed=[row for row in every_row if row.outcome == "failed"],
        unfinished=[row for row in every_row if row.outcome not in ("reached", "failed")],
        pictures={name: base64.b64encode(content).decode() for name, content in figures.items()},
        versions=seeds_by_code(every_row),
        notes=version_notes(every_row),
    )
    folder.write(folder.report, page.encode(errors="replace"))


def _number(value: float | None) -> str:
    if value is None:
        return "unknown"
    return f"{value:,.0f}" if value >= 100 or value == round(value) else f"{value:.2f}".rstrip("0")


def _estimate(estimate: Estimate, form: str) -> str:
    figures = (estimate.value, *estimate.interval)
    value, low, high = (format(figure, f"+z{form}") if figure else "0" for figure in figures)
    return f"{value} ({low} to {high})".replace("-", "−")


def _milestone(rows: Sequence[Row], name: str) -> tuple[int, float | None]:
    """How many runs won it, and the median frame over all runs, if more than half did."""
    median = statistics.median(row.milestones.get(name, float("inf")) for row in rows)
    return sum(name in row.milestones for row in rows), None if median == float("inf") else median


def _means(rows: Sequence[Row]) -> dict[str, float | None]:
    """A mean is unknown if any run's count is."""
    known = {key: [one for row in rows if (one := row.counts[key]) is not None] for key in rows[0].counts}
    return {key: statistics.fmean(found) if len(found) == len(rows) else None for key, found in known.items()}


def _charges(rows: Sequence[Row]) -> list[FailureGroup]:
    found = defaultdict[tuple[Layer, str], list[tuple[Row, ChargedFailure]]](list)
    for row in rows:
        for failure in row.failures:
            found[failure.layer, failure.cause].append((row, failure))
    charges = [
        FailureGroup(
            layer, cause, len(cases), list({row.run: (row, one) for row, one in cases}.values())[:EXAMPLES]
        )
        for (layer, cause), cases in found.items()
    ]
    return sorted(charges, key=lambda charge: (list(Layer).index(charge.layer), -charge.total, charge.cause))
