"""Runs on a Ray cluster. Files travel with the tasks, so the nodes need share no file system."""

import logging
import os
import socket
import threading
from collections.abc import Generator, Sequence
from functools import cache
from typing import Any

from ...bridge.errors import BadInput
from .folder import StudyFolder, write_crash
from .jobs import Job
from .materials import code_digest, named_files, read_files
from .worker import play_parcel

RETRIES = 3  # of a run whose node or process died
CONNECT_SECONDS, POLL_SECONDS = 5, 0.5


def check_cluster(address: str) -> None:
    """Ray itself would try a dead address for minutes."""
    _import_ray()
    host, _, port = address.rpartition(":")
    if not (host and "/" not in host and port.isdecimal() and len(port) < 6 and int(port) < 1 << 16):
        raise BadInput(f"--ray cannot be {address!r}: it is the HOST:PORT of the cluster's head.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise BadInput(f"No Ray cluster answers at {address} ({error}).") from None


def play_on_ray(
    jobs: Sequence[Job], folder: StudyFolder, address: str, stop: threading.Event
) -> Generator[Job, None, None]:
    """Yields each job as it finishes. A run whose node dies starts over on another."""
    ray = _import_ray()
    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise BadInput(f"Cannot join the cluster at {address} from this machine: {error}") from None
    try:
        task, share = (
            ray.remote(max_retries=RETRIES)(play_parcel),
            cache(lambda path: ray.put(read_files(path))),
        )
        running: dict[Any, Job] = {}
        for job in jobs:
            files = {key: share(path) for key, path in named_files(job.settings.model_dump()).items()}
            running[task.options(name=job.name).remote(job.settings, code_digest(), **files)] = job
        while running and not stop.is_set():
            for result in ray.wait(list(running), timeout=POLL_SECONDS)[0]:
                job = running.pop(result)
                try:
                    folder.receive(job.name, ray.get(result))
                except ray.exceptions.RayTaskError as error:  # a run's own faults come back as files
                    raise BadInput(f"A node of the cluster cannot play the study: {error.cause}") from None
                except ray.exceptions.RayError as error:
                    cause = f"Its process or node died {RETRIES + 1} times ({type(error).__name__})."
                    write_crash(folder.run(job.name), cause)
                yield job
    finally:
        ray.shutdown()


def _import_ray() -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise BadInput("--ray needs the extra of that name. In a clone: pip install '.[ray]'") from None
    return ray
