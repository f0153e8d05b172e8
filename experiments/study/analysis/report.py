"""report.html: one page that needs no other file and runs no script."""

import base64
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from ....bridge.io.home import without_home
from ...settings import Settings
from ..design import BUDGETS, Study, in_words
from ..folder import StudyFolder
from ..rows import Row
from .comparison import LEAST_OWN_SHARE, LEVEL, ArmResult
from .figures import draw_figures
from .report_tables import failure_groups, report_tables
from .tables import entry_text
from .versions import seeds_by_code, version_notes


def write_report(
    folder: StudyFolder,
    study: Study,
    settings: Settings,
    rows: Mapping[str, Sequence[Row]],
    arms: Sequence[ArmResult],
    answer: str,
) -> None:
    """Writes report.html, figures/ and tables/. `rows` are by arm, and `settings` are the base's."""
    figures, tables = draw_figures(rows, arms), report_tables(rows, arms, settings.until)
    table_files = {name: content for table in tables.values() for name, content in table.files().items()}
    for place, files in (("figures", figures), ("tables", table_files)):
        (folder.path / place).mkdir(exist_ok=True)
        for name, content in files.items():
            folder.write(folder.path / place / name, content)
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"number": entry_text, "percent": "{:.0%}".format, "words": in_words}
    pictures = figures | draw_figures(rows, arms, is_narrow=True)
    every_row = [row for arm in rows.values() for row in arm]
    page = pages.get_template("report.html").render(
        study=study,
        settings=settings,
        budgets={
            key.removeprefix("max_"): getattr(settings, key) for key in BUDGETS if getattr(settings, key)
        },
        games=sorted({row.summary.game for row in every_row if row.summary}),
        arms=arms,
        answer=answer,
        tables=tables,
        level=LEVEL,
        most_lent=1 - LEAST_OWN_SHARE,
        charges={label: failure_groups(arm) for label, arm in rows.items()},
        console=lambda row: f"tallgrass console {_as_argument(folder.run(row.run))}",
        crashed=[row for row in every_row if row.outcome == "failed"],
        unfinished=[row for row in every_row if row.outcome not in ("reached", "failed")],
        pictures={name: base64.b64encode(content).decode() for name, content in pictures.items()},
        versions=seeds_by_code(every_row),
        notes=version_notes(every_row),
    )
    folder.write(folder.report, page.encode(errors="replace"))


def _as_argument(path: Path) -> str:
    """The whole path for a shell, with `~` for the home folder, since users share reports."""
    text = without_home(str(path.absolute()))
    return f"~/{shlex.quote(text[2:])}" if text.startswith("~/") else shlex.quote(text)
