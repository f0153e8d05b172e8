"""A study from start to report."""

import os
import shlex
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...games.cartridge import load_cartridge
from ..run.records import Summary
from .analysis.answer import answer
from .analysis.comparison import ArmResult, compare_arms
from .analysis.duplicates import mark_duplicates
from .analysis.report import write_report
from .analysis.versions import version_notes
from .cluster import check_cluster, check_on_node, play_on_ray
from .design import Study
from .folder import StudyFolder, files_of, read_model_stop
from .jobs import Job, check_servers, plan_jobs, with_interface
from .local import play_locally
from .materials import code_digest
from .rows import Row, read_row, results_csv


@dataclass(frozen=True)
class StudyResult:
    """What `run_study` did and found. Its fields are the keys of `tallgrass study --json`."""

    runs: int
    finished: int  # all of them, unless the study was stopped
    played: int  # by this call
    reused: int  # copied from other studies by this call
    play_seconds: float
    arms: list[ArmResult]  # empty until every run is finished
    error: str | None = None  # why a model stopped the study, and how to go on
    notes: tuple[str, ...] = ()  # warnings about runs that other code played
    answer: str = ""  # the report's first sentence


def run_study(
    study: Study,
    out: Path,
    *,
    workers: int | None = None,
    ray: str | None = None,
    reuse: Sequence[Path] = (),
    stop: threading.Event | None = None,
    on_run: Callable[[Row, int, int], None] | None = None,
) -> StudyResult:
    """Plays the runs that the folder `out` still lacks, and then writes the report.

    `on_run` gets each new row, the count of finished runs, and the total.
    """
    folder, stop = StudyFolder(Path(out)), stop or threading.Event()
    jobs = plan_jobs(study := folder.as_begun(study))
    folder.require_fit(study, jobs)
    spare = {key: run for other in reuse for key, run in StudyFolder(Path(other)).finished_runs().items()}
    interfaces = folder.interfaces(jobs)
    if to_play := [with_interface(job, interfaces) for job in folder.pending(jobs) if job.key not in spare]:
        if ray is not None:
            check_cluster(ray)
        on_node = partial(check_on_node, ray, stop) if ray else None
        interfaces |= check_servers(study, to_play, stop.is_set, on_node)
    with folder.opened(study, jobs):
        folder.keep_interfaces(interfaces)
        notes = _set_aside_notes(folder.adopt_current_code(jobs), folder)
        reused = [job for job in folder.pending(jobs) if job.key in spare]
        for job in reused:
            folder.receive(job.name, files_of(spare[job.key]))
        pending = [_with_start_state(with_interface(job, interfaces), folder) for job in folder.pending(jobs)]
        before, began = len(jobs) - len(pending), time.perf_counter()
        if ray is not None and pending and not stop.is_set():
            playing = play_on_ray(pending, folder, ray, stop)
        else:
            playing = play_locally(pending, folder, workers or os.cpu_count() or 1, stop)
        count, error = before, None
        with closing(playing):
            for job in playing:
                if summary := read_model_stop(folder.run(job.name)):
                    error = error or _explain_stop(job, summary, folder)
                elif on_run:
                    on_run(read_row(job, folder.run(job.name), code_digest()), count := count + 1, len(jobs))
        seconds, finished = time.perf_counter() - began, len(jobs) - len(folder.pending(pending))
        arms, warnings, told = _conclude(study, jobs, folder) if finished == len(jobs) else ([], [], "")
    counts = len(jobs), finished, finished - before, len(reused)
    return StudyResult(*counts, round(seconds, 3), arms, error, (*notes, *warnings), told)


def _set_aside_notes(runs: int, folder: StudyFolder) -> list[str]:
    note = (
        f"Another version of the code left some seeds unfinished, so they start over. Their runs ({runs:,}) "
        f"were moved to {folder.set_aside}."
    )
    return [note] if runs else []


def _explain_stop(job: Job, summary: Summary, folder: StudyFolder) -> str:
    why = f"The model stopped seed {job.settings.seed} of the arm {job.arm.label}. {summary.error}"
    if summary.stopped_by == "server":
        return f"{why} Once the server answers again, the same command goes on."
    return (
        f"{why} The same command asks it again. If its replies stay unusable, change or remove the arm, or "
        "add --set planner_fallback=explorer; then give a new --out, and "
        f"--reuse {shlex.quote(str(folder.path))}"
    )


def _with_start_state(job: Job, folder: StudyFolder) -> Job:
    if job.start is None:
        return job
    path = (folder.path / "starts" / f"{job.start.digest[:16]}.state").absolute()
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        cartridge = load_cartridge(job.settings.cartridge, job.settings.seed, job.settings.symbols)
        folder.write(path, job.start.cut(cartridge))
    return replace(job, settings=job.settings.model_copy(update={"state": path}))


def _conclude(
    study: Study, jobs: Sequence[Job], folder: StudyFolder
) -> tuple[list[ArmResult], list[str], str]:
    """Writes results.csv and the report. Returns each arm's result, warnings on versions, and the answer."""
    rows, code_of = {arm.label: list[Row]() for arm in study.arms}, folder.read_manifest().code_of
    for job in jobs:
        rows[job.arm.label].append(read_row(job, folder.run(job.name), code_of(job.name)))
    budget = jobs[0].settings.max_frames
    rows = {label: mark_duplicates(arm, folder, budget) for label, arm in rows.items()}
    every_row = [row for arm in rows.values() for row in arm]
    folder.write(folder.results, results_csv(every_row, study.vary))
    arms = compare_arms(rows, budget)
    told = answer(study, arms, jobs[0].settings.until)
    write_report(folder, study, jobs[0].settings, rows, arms, told)
    return arms, version_notes(every_row), told
