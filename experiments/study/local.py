"""Runs on this machine. Each has a process of its own, so a crash takes no other with it."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from ...bridge.io.errors import STORAGE_FAULTS, storage_fault
from ...bridge.io.signals import HANGUPS, Abandoned, stop_on_signals
from ...planner.llm import backends
from ..models import served_specs
from ..settings import Settings
from .folder import StudyFolder, is_finished, read_model_stop, write_crash
from .jobs import Job
from .model_specs import Environment, declared_config, using_environment, worker_environment
from .worker import play_job

POLL_SECONDS = 0.2
STORAGE_FAULT = 74  # a worker's exit status, plus the fault's place in `STORAGE_FAULTS`


def play_locally(
    jobs: Sequence[Job], folder: StudyFolder, workers: int, stop: threading.Event
) -> Generator[Job, None, None]:
    """Yields each job that finishes, and ends with one that its model stopped. Those under way then save.

    A full disk ends it with an OSError.
    """
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # workers that each use every core slow one another
    context = _context(jobs)
    waiting, running = deque(jobs), dict[BaseProcess, Job]()
    try:
        while (waiting or running) and not stop.is_set():
            while waiting and len(running) < workers:
                job = waiting.popleft()
                # The fork server keeps the environment that it was started in.
                args = (job.settings, folder.run(job.name).absolute(), worker_environment(job.settings))
                process = context.Process(target=_work, args=args)
                process.start()
                running[process] = job
            wait([process.sentinel for process in running], POLL_SECONDS)
            for process in [process for process in running if not process.is_alive()]:
                job = running.pop(process)
                if 0 <= (fault := (process.exitcode or 0) - STORAGE_FAULT) < len(STORAGE_FAULTS):
                    raise OSError(STORAGE_FAULTS[fault], os.strerror(STORAGE_FAULTS[fault]))
                if process.exitcode and not stop.is_set() and not is_finished(folder.run(job.name)):
                    write_crash(folder.run(job.name), _cause_of_death(process.exitcode))
                if is_finished(folder.run(job.name)):
                    yield job
                elif not process.exitcode and read_model_stop(folder.run(job.name)):
                    yield job
                    return
    finally:
        for process in running:
            process.terminate()
        for process in running:
            process.join()


def _context(jobs: Sequence[Job]) -> Any:
    """A fork server where the system has one. Otherwise each run imports the libraries again."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    providers = {
        declared_config(spec).provider for job in jobs for spec in served_specs(job.settings).values()
    }
    sdks = [f"{backends.__name__}.{provider}" for provider in sorted(providers)]  # each takes seconds
    context.set_forkserver_preload(["__main__", __name__, *sdks])
    # The server and its workers inherit the mask. A closed terminal then reaches them through the study.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, HANGUPS)
    try:
        forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return context


def _work(settings: Settings, run: Path, environment: Environment) -> None:
    os.dup2(2, 1)  # PyBoy logs to stdout, which is for results
    threading.Thread(target=_die_with_the_study, daemon=True).start()
    try:
        with suppress(Abandoned), stop_on_signals() as stop, using_environment(environment):
            play_job(settings, run, stop)
            if not (stop.is_set() or is_finished(run) or read_model_stop(run)):
                write_crash(run, "The run ended without a result.")
    except OSError as error:
        if not (fault := storage_fault(error)):
            raise
        os._exit(STORAGE_FAULT + STORAGE_FAULTS.index(fault.errno))  # it can write nothing


def _die_with_the_study() -> None:
    """An orphan would hold its run's lock against the resumed study."""
    study = multiprocessing.parent_process()
    assert study is not None
    study.join()
    os._exit(1)


def _cause_of_death(status: int) -> str:
    if status < 0:
        return f"Its process was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"Its process exited with status {status}."
