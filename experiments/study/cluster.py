"""Runs on a Ray cluster. Files travel with the tasks, so the nodes need share no file system."""

import logging
import os
import socket
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from ...bridge.io.errors import BadInput
from ...planner.config import Interface
from ..run.folder import RunFolder
from ..settings import Settings
from .folder import StudyFolder, files_of, is_finished, read_model_stop, write_crash
from .jobs import Job
from .materials import named_files, read_files
from .model_specs import Environment, worker_environment
from .worker import check_parcel, code_identity, play_parcel

RETRIES = 3  # of a run whose node or process died
CONNECT_SECONDS, POLL_SECONDS = 5, 0.5


def check_cluster(address: str) -> None:
    """Raises BadInput if nothing listens at the address. Ray itself would try a dead one for minutes."""
    _import_ray()
    host, _, port = address.rpartition(":")
    if not (host and "/" not in host and port.isdecimal() and len(port) < 6 and int(port) < 1 << 16):
        raise BadInput(f"--ray cannot be {address!r}: it is the HOST:PORT of the cluster's head.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise BadInput(f"No Ray cluster answers at {address} ({error}).") from None


def check_on_node(address: str, stop: threading.Event, settings: Settings) -> Interface | None:
    """Has one node call the planner's model, and returns its interface.

    Raises BadInput with the server's words.
    """
    path = named_files(settings.model_dump()).get("planner")
    with _joined(address) as ray:
        files = {"planner": read_files(path)} if path else {}
        result = ray.remote(max_retries=RETRIES)(check_parcel).remote(
            settings, code_identity(settings), **files
        )
        while not stop.is_set():
            if ray.wait([result], timeout=POLL_SECONDS)[0]:
                try:
                    return ray.get(result)
                except ray.exceptions.RayError as error:
                    raise _refusal(error) from None


def play_on_ray(
    jobs: Sequence[Job], folder: StudyFolder, address: str, stop: threading.Event
) -> Generator[Job, None, None]:
    """Yields each job that finishes, or that its model stops. After the latter, the rest save and come back.

    A run whose node dies starts again on another.
    """
    with _joined(address) as ray:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        this_node = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=True)
        # Tasks take its death for the study's end, so it must outlive its process and its node.
        as_actor = ray.remote(num_cpus=0, scheduling_strategy=this_node, max_restarts=-1, max_task_retries=-1)
        halt = as_actor(threading.Event).remote()
        task, share = ray.remote(max_retries=RETRIES)(_play), cache(lambda path: ray.put(read_files(path)))
        running: dict[Any, Job] = {}
        for job in jobs:
            files = {key: share(path) for key, path in named_files(job.settings.model_dump()).items()}
            run = folder.run(job.name)
            begun = ray.put(files_of(run)) if RunFolder(run).manifest.exists() else None
            # As an argument, since Ray writes a runtime environment to its logs.
            environment = worker_environment(job.settings, on_cluster=True)
            args = (halt, job.settings, code_identity(job.settings), environment, begun)
            running[task.options(name=job.name).remote(*args, **files)] = job
        while running and not stop.is_set():
            for result in ray.wait(list(running), timeout=POLL_SECONDS)[0]:
                job = running.pop(result)
                run = folder.run(job.name)
                try:
                    if (files := ray.get(result)) is None:
                        continue
                    folder.receive(job.name, files)
                    if (played := RunFolder(run)).manifest.exists():  # the node only knew its own home folder
                        played.write(played.manifest, played.read_manifest())
                except ray.exceptions.RayTaskError as error:  # a run's own faults come back as files
                    raise _refusal(error) from None
                except ray.exceptions.RayError as error:
                    write_crash(
                        run, f"Its process or node died {RETRIES + 1} times ({type(error).__name__})."
                    )
                if read_model_stop(run):
                    halt.set.remote()
                    yield job
                elif is_finished(run):
                    yield job


def _play(
    halt: Any,
    settings: Settings,
    code: str,
    environment: Environment,
    begun: Mapping[str, bytes] | None,
    **materials: Mapping[str, bytes],
) -> dict[str, bytes] | None:
    """The task of one run. `halt` is an actor's event; once it is set, no run begins and None comes back."""
    ray, stop, done = _import_ray(), threading.Event(), threading.Event()

    def is_halted() -> bool:
        with suppress(ray.exceptions.RayError):  # the actor ends with the study
            return ray.get(halt.is_set.remote())
        return True

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            if is_halted():
                return stop.set()

    if is_halted():
        return None
    threading.Thread(target=watch, daemon=True).start()
    try:
        return play_parcel(settings, code, environment, begun, stop, **materials)
    finally:
        done.set()


def _refusal(error: Exception) -> BadInput:
    return BadInput(f"A node of the cluster cannot play the study: {getattr(error, 'cause', error)}")


@contextmanager
def _joined(address: str) -> Iterator[Any]:
    ray = _import_ray()
    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise BadInput(f"Cannot join the cluster at {address} from this machine: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _import_ray() -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise BadInput("--ray needs the extra of that name. In a clone: pip install '.[ray]'") from None
    return ray
