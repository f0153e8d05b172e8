"""`tallgrass train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

if TYPE_CHECKING:
    from ..executor.navigation.checkpoint import StageRecord
    from ..executor.navigation.training import Report


def train(
    curriculum: Annotated[Path, typer.Argument(metavar="CURRICULUM.toml", help="The stages and the exam.")],
    out: Annotated[
        Path | None,
        typer.Option(help="The folder to write or go on with.", show_default="runs/train-NAME-SEED"),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Replaces the curriculum's seed.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as one JSON object.")] = False,
) -> None:
    """Train an executor policy. The same command goes on with training that was stopped."""
    from ..executor.navigation.curriculum import load_curriculum

    plan = load_curriculum(curriculum)
    if seed is not None:
        plan = plan.model_copy(update={"seed": seed})
    folder = out or Path("runs", f"train-{curriculum.stem}-{plan.seed}")

    # After the curriculum is checked: this imports torch, which takes seconds.
    from ..executor.navigation.training import train_policy

    messages = Console(stderr=True)
    bars = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=messages)
    tasks = [bars.add_task(escape(stage.name), total=stage.rounds) for stage in plan.stages]

    def show_progress(stages: "list[StageRecord]") -> None:
        bars.start()
        for task, stage in zip(tasks, stages, strict=True):
            bars.update(task, completed=len(stage.rounds))

    try:
        report = train_policy(plan, folder, show_progress)
    except KeyboardInterrupt:
        messages.print(
            f"Stopped. The same command goes on from the last round saved in {folder}.", markup=False
        )
        raise typer.Exit(1) from None
    finally:
        if bars.live.is_started:
            bars.stop()
    if as_json:
        typer.echo(report.model_dump_json())
    else:
        _print_report(report)
    if not report.passed:
        messages.print(f"The policy missed the exam's success rate of {plan.exam.success_rate:.1%}.")
        raise typer.Exit(1)


def _print_report(report: "Report") -> None:
    table = Table("walker", "waypoints reached", "cost / A*'s", title=f"{report.episodes} held-out grids")
    rows = [(f"after: {escape(stage.name)}", stage.exam) for stage in report.stages if stage.exam]
    for name, score in [*rows, ("A*", report.classical)]:
        table.add_row(
            name, f"{score.success_rate:.1%}", f"{score.cost_ratio:.3f}" if score.cost_ratio else "-"
        )
    Console().print(table)
    typer.echo(f"Play it with: tallgrass play --executor {report.policy}")
