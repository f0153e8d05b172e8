"""`tallgrass dataset`: making Minari datasets of runs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from rich.progress import Progress
from typer import Argument, Exit, Option

from ...bridge.io.errors import BadInput
from ..options import Json, MovedCartridge
from ..terminal import print_json, print_rows, printable, stdout_reserved

if TYPE_CHECKING:
    from ...experiments.demonstrations.dataset import DatasetReport


def dataset(
    runs: Annotated[
        list[Path], Argument(metavar="RUN...", help="Run folders, or folders that contain them.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder to write.")] = Path(
        "runs/dataset"
    ),
    test_share: Annotated[float, Option(metavar="SHARE", help="The share of runs for the test split.")] = 0.2,
    seed: Annotated[int, Option(metavar="N", help="Seeds the choice of test runs.")] = 0,
    cartridge: MovedCartridge = None,
    as_json: Json = False,
) -> None:
    """Turn runs into Minari datasets of battles and walks. Run it again to resume after a stop."""
    if not 0 <= test_share < 1:
        raise BadInput(f"--test-share cannot be {test_share}: it should be at least 0 and less than 1.")
    with stdout_reserved(), Progress(console=Console(stderr=True), transient=True) as bars:
        from ...experiments.demonstrations.dataset import build_dataset

        task = bars.add_task("replaying", total=None)
        report = build_dataset(
            runs,
            out,
            cartridge=cartridge,
            test_share=test_share,
            seed=seed,
            on_progress=lambda done, total: bars.update(task, completed=done, total=total),
        )
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        _print_report(report, out)
    faults = [f"{run.folder} {run.drift}, and is used that far." for run in report.runs if run.drift]
    faults += [] if report.datasets else ["The runs hold no walk and no battle."]
    for fault in faults:
        print(printable(fault), file=sys.stderr)
    raise Exit(1 if faults else 0)


def _print_report(report: "DatasetReport", out: Path) -> None:
    rows = []
    for split in ("train", "test"):
        runs = [run for run in report.runs if run.split == split]
        players = ", ".join(sorted({run.player for run in runs})) or "nobody"
        rows.append((split, f"{len(runs)} of {len(report.runs)} runs, played by: {players}"))
        for policy in runs[0].episodes if runs else ():
            episodes, kept, dropped = (
                sum(getattr(run, count)[policy] for run in runs)
                for count in ("episodes", "transitions", "left_out")
            )
            rows.append((f"  {policy}", f"{episodes:,} episodes of {kept:,} actions; {dropped:,} left out"))
    if report.choice_agreement is not None:
        logged = sum(run.logged_choices for run in report.runs)
        rows.append(("choices", f"{report.choice_agreement:.2%} of {logged:,} match the agent's own log"))
    rows += [("duplicate", f"{folder} was skipped") for folder in report.duplicates]
    print_rows([*rows, ("folder", str(out))])
