"""A finished benchmark as benchmark.json, and the table of several planners."""

from collections import Counter
from collections.abc import Sequence

from ....planner.local.spec import weights_sha256
from ....planner.options.listing import MENU_VERSION
from ...evaluation.intervals import difference, mean, rate
from ...run.records import planner_share
from ..analysis.comparison import LEAST_OWN_SHARE
from ..analysis.report_tables import success_figures
from ..analysis.tables import Entry, Figures, Table, estimate_figures
from ..design import Study, in_words
from ..folder import StudyFolder
from ..jobs import plan_jobs
from ..materials import named_files
from ..rows import read_row
from .definition import CONTROL, NAME, BenchmarkRun, PlannerScores, benchmark_study, shipped_scores


def read_scores(study: Study, folder: StudyFolder) -> PlannerScores:
    """Those of a finished benchmark."""
    jobs, code_of = plan_jobs(study), folder.read_manifest().code_of
    rows = [read_row(job, folder.run(job.name), code_of(job.name)) for job in jobs]
    fixed = benchmark_study(CONTROL, {}).base
    options = {key: value for key, value in study.base.items() if key not in fixed}
    options |= {key: path.name for key, path in named_files(options).items()}  # the table gets shared
    changes = [f"{key}={in_words(value)}" for key, value in options.items()]
    runs = [
        BenchmarkRun.model_validate(
            {"seed": row.seed, "outcome": row.outcome, "frames": row.frames, "decisions": row.decisions}
            | row.counts
            | {"calls": row.counts["model_calls"]}
        )
        for row in rows
    ]
    return PlannerScores(
        planner=", ".join([in_words(study.base["planner"]), *changes]),
        menu_version=MENU_VERSION,
        code_digests=sorted({row.code for row in rows}),
        weights_sha256=weights_sha256(jobs[0].settings.planner),
        runs=runs,
    )


def conclude_benchmark(study: Study, folder: StudyFolder) -> Table:
    """Writes a finished study's benchmark.json and tables/benchmark.*. Its planner is the last row."""
    folder.write(folder.path / f"{NAME}.json", scores := read_scores(study, folder))
    shipped = shipped_scores()
    if any(one.planner == scores.planner for one in shipped):
        scores = scores.model_copy(update={"planner": f"{scores.planner} (played here)"})
    table = benchmark_table([*shipped, scores])
    for name, content in table.files().items():
        folder.write(folder.path / "tables" / name, content)
    return table


def benchmark_table(planners: Sequence[PlannerScores]) -> Table:
    control = next(frames_to_goal(one) for one in shipped_scores() if one.planner == CONTROL)
    return Table(NAME, [_row(one, frames_to_goal(one), control) for one in planners])


def frames_to_goal(scores: PlannerScores) -> list[int]:
    """Each world's. A run that missed the goal counts as the whole budget, whatever ended it."""
    budget = int(str(benchmark_study(CONTROL, {}).base["max_frames"]))
    return [run.frames if run.outcome == "reached" else budget for run in scores.runs]


def _row(scores: PlannerScores, frames: list[int], control: list[int]) -> dict[str, Entry]:
    reached = [run.outcome == "reached" for run in scores.runs]
    share = planner_share(sum((Counter(run.decisions) for run in scores.runs), Counter[str]()))
    helped = (
        f" (made only {share:.0%} of the decisions)" if share is not None and share < LEAST_OWN_SHARE else ""
    )
    crashed = sum(run.outcome == "failed" for run in scores.runs)
    mean_frames = _mean("frames", frames, ",.0f")
    return {
        "planner": scores.planner + helped + f" ({crashed} crashed)" * bool(crashed),
        "reached": success_figures(sum(reached), len(reached), rate(reached)),
        "frames": mean_frames._replace(text="≥ " * (not all(reached)) + mean_frames.text),
        f"minus the {CONTROL}'s": estimate_figures(
            "frames_minus_control", difference(frames, control), ",.0f"
        ),
        "calls": _mean("calls", [run.calls for run in scores.runs], ",.0f"),
        "tokens": _mean("tokens", [run.tokens for run in scores.runs], ",.0f"),
        "US dollars": _mean("cost_usd", [run.cost_usd for run in scores.runs], ",.4f"),
    }


def _mean(name: str, values: Sequence[float | None], form: str) -> Figures:
    """It is unknown if any run's figure is."""
    if len(known := [value for value in values if value is not None]) < len(values):
        return Figures("unknown", dict.fromkeys((name, f"{name}_low", f"{name}_high")))
    return estimate_figures(name, mean(known), form, signed=False)
