"""A study's folder. A run counts as finished once its own folder says so, whenever the study was killed."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...bridge.io.errors import BadInput
from ...bridge.io.files import contents
from ...games.cartridge import read_limited
from ..run.folder import MAX_RECORD_BYTES, RunFolder, decode
from ..run.records import Record, Summary
from .design import Study
from .jobs import Job
from .materials import code_digest

CRASH = "crash.json"


class StudyManifest(Record):
    """study.json."""

    settings: dict[str, Any]  # `seeds`, `design`, and each option as `base.KEY` or `vary.KEY`
    code: str
    recipes: dict[str, str]  # by run


class Crash(Record):
    """crash.json, in the folder of a run that could not write its own summary."""

    cause: str


def read_crash(run: Path) -> Crash | None:
    path = run / CRASH
    return decode(Crash, read_limited(path, CRASH, MAX_RECORD_BYTES), path) if path.exists() else None


def write_crash(run: Path, cause: str) -> None:
    run.mkdir(parents=True, exist_ok=True)
    RunFolder(run).write(run / CRASH, Crash(cause=cause))


def is_finished(run: Path) -> bool:
    summary = RunFolder(run).read_summary()
    return (run / CRASH).exists() or (summary is not None and summary.outcome != "stopped")


def read_model_stop(run: Path) -> Summary | None:
    """The summary of a run that its model stopped. Such a run is neither finished nor failed."""
    summary = None if (run / CRASH).exists() else RunFolder(run).read_summary()
    return summary if summary and summary.stopped_by else None


def files_of(run: Path) -> dict[str, bytes]:
    return {name: (run / name).read_bytes() for name in contents(run)}


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._files = path, RunFolder(path)
        self._manifest = path / "study.json"
        self.report, self.results = path / "report.html", path / "results.csv"
        self.write = self._files.write

    def run(self, name: str) -> Path:
        return self.path / "runs" / name

    def pending(self, jobs: Sequence[Job]) -> list[Job]:
        return [job for job in jobs if not is_finished(self.run(job.name))]

    def read_manifest(self) -> StudyManifest:
        data = read_limited(self._manifest, "study.json", MAX_RECORD_BYTES)
        return decode(StudyManifest, data, self._manifest)

    def require_fit(self, study: Study, jobs: Sequence[Job]) -> None:
        """The folder is new, or holds this same study."""
        if not self._manifest.exists():
            self._files.require_unused()
            return
        old, new = self.read_manifest(), _describe(study, jobs)
        keys = sorted(old.settings.keys() | new.settings.keys())
        changed = [key for key in keys if old.settings.get(key) != new.settings.get(key)]
        if old.recipes != new.recipes:
            then, now = ([json.dumps(one.settings.get(key)) for key in changed] for one in (old, new))
            told = "; ".join(map("{} was {:.80}, and is {:.80}".format, changed, then, now))
            what = told or "a file that it names, or the order of [vary], has changed"
        elif old.code != new.code and self.pending(jobs):
            what = "it was begun with another version of Tallgrass"
        else:
            return
        raise BadInput(
            f"{self.path} holds a study with other settings: {what}. Give another --out; "
            f"with --reuse {self.path}, runs that are the same in both are not played again."
        )

    @contextmanager
    def opened(self, study: Study, jobs: Sequence[Job]) -> Iterator[None]:
        with self._files.locked():
            self.require_fit(study, jobs)  # another process may have begun here in the meantime
            if not self._manifest.exists():
                self.write(self._manifest, _describe(study, jobs))
            yield

    def finished_runs(self) -> dict[str, Path]:
        """By `Job.key`. A crash is not handed on."""
        manifest = self.read_manifest()
        runs = {f"{manifest.code}/{recipe}": self.run(name) for name, recipe in manifest.recipes.items()}
        return {key: run for key, run in runs.items() if is_finished(run) and not (run / CRASH).exists()}

    def receive(self, name: str, files: Mapping[str, bytes]) -> None:
        """A run that was played elsewhere. It appears whole or not at all."""
        draft, run = self.path / ".arriving", self.run(name)
        for stale in (draft, run):
            shutil.rmtree(stale, ignore_errors=True)
        draft.mkdir()
        for file, content in files.items():
            RunFolder(draft).write(draft / Path(file).name, content)
        run.parent.mkdir(exist_ok=True)
        draft.rename(run)


def _describe(study: Study, jobs: Sequence[Job]) -> StudyManifest:
    settings: dict[str, Any] = {"seeds": list(study.seeds), "design": study.design}
    settings |= {f"base.{key}": value for key, value in study.base.items()}
    settings |= {f"vary.{key}": list(values) for key, values in study.vary.items()}
    return StudyManifest(
        settings=settings, code=code_digest(), recipes={job.name: job.recipe for job in jobs}
    )
