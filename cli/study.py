"""`tallgrass study`: run an ablation over seeds, and write its report."""

import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..bridge.io.errors import BadInput
from ..bridge.io.signals import stop_on_signals
from ..experiments.study.benchmark import definition as benchmark
from ..experiments.study.design import MAX_RUNS, Study, Value, load_study
from ..experiments.study.materials import named_files, pointing_at
from ..planner.llm.config import is_served
from ..planner.local.spec import is_local
from .options import Json
from .terminal import print_json, printable, stdout_reserved

if TYPE_CHECKING:
    from ..experiments.study.analysis.tables import Table
    from ..experiments.study.jobs import Job
    from ..experiments.study.rows import Row
    from ..experiments.study.running import StudyResult


def study(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="STUDY.toml", help="A study file, or a ready-made one: benchmark, layers, ..."
        ),
    ],
    planner: Annotated[
        str | None, typer.Option(metavar="SPEC", help="For `benchmark`: the planner to test, as in `play`.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The folder to write or go on with.", show_default="runs/study-NAME"
        ),
    ] = None,
    seed: Annotated[
        list[str] | None, typer.Option(metavar="N|A-B", help="Replaces the file's seeds; may be repeated.")
    ] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Replaces an option of [base].")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=256, metavar="N", help="Local runs at once.", show_default="cores"),
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on the Ray cluster with this HOST:PORT.")
    ] = None,
    reuse: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Another study, whose equal runs are copied.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the study and list its runs.")] = False,
    as_json: Json = False,
) -> None:
    """Run an ablation and write its report. The same command goes on with a study that was stopped."""
    if ray is not None and workers:
        raise BadInput("--workers is for local runs. With --ray, each CPU of the cluster takes one.")
    if is_benchmark := str(file) == benchmark.NAME and not file.is_file():
        if planner is None:
            raise BadInput("The benchmark needs --planner SPEC, such as ollama:MODEL.")
        if seed:
            raise BadInput("The benchmark has its own seeds. Leave out --seed.")
        spec = str(_options([f"planner={planner}"])["planner"])
        plan = benchmark.benchmark_study(spec, _options(changes or []))
        folder = out or Path("runs", "-".join([benchmark.NAME, *re.findall(r"[\w.]+", planner)])[:100])
        cost = _say_cost(plan, folder)
        if dry_run:
            if is_served(spec):
                check = f"tallgrass doctor --planner {shlex.quote(printable(planner))}"
                print(f"The model's server was not asked. To check it, run: {check}", file=sys.stderr)
            if as_json:
                print_json(cost)
            return
    elif planner is not None:
        raise BadInput("--planner is for `study benchmark`. For another study, give --set planner=SPEC.")
    else:
        plan = load_study(file, seeds=_seeds(seed or []), base=_options(changes or []))
        folder = out or Path("runs", f"study-{file.stem}")
        if dry_run:
            _list_runs(plan, folder, as_json)
            return
    with stop_on_signals() as stop, stdout_reserved():
        from ..experiments.study.running import run_study

        result = run_study(plan, folder, workers=workers, ray=ray, reuse=reuse or (), stop=stop, on_run=_show)
    for note in result.notes:
        print(printable(note), file=sys.stderr)
    if result.error:
        print(f"tallgrass: {printable(result.error)}", file=sys.stderr)
    table = _benchmark_table(plan, folder) if is_benchmark and result.arms else None
    if as_json:
        arms = [arm.model_dump(mode="json") for arm in result.arms]
        rows = {"benchmark": table.flat_rows()} if table else {}
        print_json({**vars(result), "arms": arms, "folder": str(folder), **rows})
    elif table:
        print(table.as_text())
        print(f"Each figure is a mean over {result.runs} worlds, with its 95% interval.")
        print(f"The table is in {shlex.quote(printable(str(folder / 'tables')))}, beside report.html.")
    else:
        _print_result(result, folder)
    raise typer.Exit(0 if result.finished == result.runs else 1)


def _seeds(given: list[str]) -> list[int]:
    seeds: list[int] = []
    for text in given:
        match = re.fullmatch(r"(\d{1,10})(?:-(\d{1,10}))?", text.strip())
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else ()
        if not 0 < len(span) <= MAX_RUNS:
            raise BadInput(f"--seed cannot be {text!r}: it is a number, or up to {MAX_RUNS:,} such as 0-19.")
        seeds += span
    return seeds


def _options(changes: list[str]) -> dict[str, Value]:
    """Paths that are typed here count from the current folder, not from the study file's."""
    options: dict[str, Value] = {}
    for change in changes:
        key, equals, value = change.partition("=")
        if not equals:
            raise BadInput(f"--set cannot be {change!r}: it is KEY=VALUE, such as until=badge-2.")
        options[key.strip().replace("-", "_")] = value.strip()
    files = {key: path.expanduser().absolute() for key, path in named_files(options).items()}
    return pointing_at(options, files)


def _checked_jobs(plan: Study, folder: Path) -> tuple[list["Job"], set[str]]:
    """The study's jobs, and the names of those still to play."""
    with stdout_reserved():
        from ..experiments.study.folder import StudyFolder
        from ..experiments.study.jobs import plan_jobs

        jobs = plan_jobs(plan := StudyFolder(folder).as_begun(plan))
    StudyFolder(folder).require_fit(plan, jobs)
    return jobs, {job.name for job in StudyFolder(folder).pending(jobs)}


def _say_cost(plan: Study, folder: Path) -> dict[str, object]:
    jobs, pending = _checked_jobs(plan, folder)
    spec = jobs[0].settings.planner
    calls = benchmark.expected_calls(plan, len(pending) * (is_served(spec) or is_local(spec)))
    cost = (
        "at most {most:,} model calls. With one call a decision, a planner as good as `local` makes about "
        "{like_local:,}, and one as poor as `random` about {like_random:,}".format(**calls)
    )
    left = f"Benchmark version {benchmark.VERSION}: {len(pending)} of {len(jobs)} runs to play"
    print(
        f"{left}, with {cost if calls['most'] else 'no model calls by Tallgrass'}.",
        file=sys.stderr,
        flush=True,
    )
    return {
        "benchmark_version": benchmark.VERSION,
        "runs": len(jobs),
        "to_play": len(pending),
        "calls": calls,
    }


def _benchmark_table(plan: Study, folder: Path) -> "Table":
    with stdout_reserved():
        from ..experiments.study.benchmark.scores import conclude_benchmark
        from ..experiments.study.folder import StudyFolder

        return conclude_benchmark(plan, StudyFolder(folder))


def _list_runs(plan: Study, folder: Path, as_json: bool) -> None:
    jobs, pending = _checked_jobs(plan, folder)
    if as_json:
        runs = [
            {"run": job.name, "arm": job.arm.label, "finished": job.name not in pending}
            | job.settings.model_dump(mode="json")
            for job in jobs
        ]
        print_json({"runs": runs})
        return
    for job in jobs:
        done = "" if job.name in pending else "  (finished)"
        print(printable(f"seed {job.settings.seed:<4} {job.arm.label}{done}"))
    print(f"{len(jobs):,} runs, {len(pending):,} still to play.", file=sys.stderr)


def _show(row: "Row", finished: int, total: int) -> None:
    line = f"[{finished}/{total}] seed {row.seed}, {row.arm.label}: {row.outcome} at frame {row.frames:,}."
    print(printable(f"{line} {row.cause[:200]}".strip()), file=sys.stderr, flush=True)


def _print_result(result: "StudyResult", folder: Path) -> None:
    if not result.arms:
        advice = "" if result.error else " The same command goes on."
        print(f"Stopped with {result.finished:,} of {result.runs:,} runs finished.{advice}")
        return
    width = max(len(arm.label) for arm in result.arms)
    for arm in result.arms:
        crashed = f"{arm.crashed} CRASHED. " if arm.crashed else ""
        contrast = arm.against_base
        verdict = contrast.verdict if contrast else f"No verdict: {arm.no_verdict}." if arm.no_verdict else ""
        if (samples := contrast.samples if contrast else arm.samples) < arm.runs:
            verdict = f"{verdict} Identical runs leave {samples} of {arm.runs} samples.".lstrip()
        bound = ">=" if arm.reached < arm.runs else ""
        frames = "unknown" if arm.mean_frames is None else f"{bound}{arm.mean_frames:,.0f}"
        line = f"{arm.label:<{width}}  {arm.reached:>3} of {arm.runs} {frames:>12} frames  {crashed}{verdict}"
        print(printable(line.rstrip()))
    print(printable(result.answer))
    if result.played:
        print(f"Played {result.played:,} run{'s' * (result.played > 1)} in {result.play_seconds:,.1f} s.")
    print(f"The report is {shlex.quote(printable(str(folder / 'report.html')))}")
