"""`tallgrass train`: training a policy through a curriculum."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from ..terminal import stdout_reserved

if TYPE_CHECKING:
    from ...executor.training.checkpoint import StageRecord
    from ...executor.training.trainer import CurriculumReport


def train(
    curriculum: Annotated[
        Path,
        typer.Argument(metavar="CURRICULUM.toml", help="The training stages and the held-out evaluation."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="The folder to write, or to resume.", show_default="runs/train-POLICY-NAME-SEED"),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Use this seed instead of the curriculum's.")
    ] = None,
    start: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Start from this policy file's weights.")
    ] = None,
    cartridge: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For skills: train on this game, in every stage.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=256,
            help="How many processes run environments. Results do not depend on it.",
            show_default="cores, up to 8",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as one JSON object.")] = False,
) -> None:
    """Train a walking, battle or skill policy through a curriculum. Run it again to resume after a stop."""
    from ...executor.training.curriculum import load_curriculum, with_files

    plan = with_files(load_curriculum(curriculum), curriculum.parent, cartridge)
    if seed is not None:
        plan = plan.model_copy(update={"seed": seed})
    folder = out or Path("runs", f"train-{plan.policy}-{curriculum.stem}-{plan.seed}")
    drills = {}
    if any(stage.method == "drill" for stage in plan.stages):
        with stdout_reserved():
            from ...experiments.drills import find_drills

            drills = find_drills(plan, curriculum.parent)

    # After the curriculum is checked: this imports torch, which takes seconds.
    from ...executor.training.trainer import train_policy

    messages = Console(stderr=True)
    bars = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=messages)
    tasks = [bars.add_task(escape(stage.name), total=stage.rounds) for stage in plan.stages]

    def show_progress(stages: "list[StageRecord]") -> None:
        if not bars.live.is_started and (done := sum(len(stage.rounds) for stage in stages)):
            messages.print(f"Going on after round {done}, from the checkpoint in {folder}.", markup=False)
        bars.start()
        for task, stage in zip(tasks, stages, strict=True):
            bars.update(task, completed=len(stage.rounds), total=len(stage.rounds) if stage.exam else None)

    try:
        with stdout_reserved():
            report = train_policy(
                plan, folder, show_progress, workers or min(8, os.cpu_count() or 1), drills, start
            )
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
        _print_report(report, plan.policy, plan.extractor)
    for stage, progress in zip(plan.stages, report.stages, strict=True):
        if progress.held_back:
            best = max(measures["trial"] for measures in progress.rounds)
            messages.print(
                f"Training stopped at {stage.name!r}: its best trial was {best:.1%}, and promote_at is "
                f"{stage.promote_at:.1%}.",
                markup=False,
            )
            raise typer.Exit(1)
    if not report.passed:
        messages.print(f"The policy missed the exam's success rate of {plan.exam.success_rate:.1%}.")
        raise typer.Exit(1)


def _print_report(report: "CurriculumReport", policy: str, extractor: str | None) -> None:
    classical, cost = {"battle": ("rules", "turns"), "skills": ("expert", "actions")}.get(
        policy, ("A*", "cost")
    )
    option = "battle" if policy == "battle" else "executor"
    table = Table(
        "policy", "success", f"{cost} / {classical}", title=f"The exam's {report.episodes} episodes"
    )
    rows = [(f"after: {escape(stage.name)}", stage.exam) for stage in report.stages if stage.exam]
    for name, score in [*rows, (classical, report.classical)]:
        table.add_row(
            name, f"{score.success_rate:.1%}", f"{score.cost_ratio:.3f}" if score.cost_ratio else "-"
        )
    Console().print(table)
    extend = f" --extend {extractor.partition(':')[0]}" if extractor else ""
    typer.echo(f"Play it with: tallgrass play --{option} {shlex.quote(str(report.policy))}{extend}")
