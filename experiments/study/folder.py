"""A study's folder. A run counts as finished once its own folder says so, so a kill loses no result."""

import itertools
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from ...bridge.io.errors import BadInput
from ...bridge.io.files import contents
from ...bridge.io.home import without_home
from ...games.cartridge import read_limited
from ...planner.config import Interface
from ...planner.llm.config import is_served
from ..run.folder import MAX_RECORD_BYTES, RunFolder, decode
from ..run.records import Record, Summary
from ..settings import Settings
from .design import Study
from .jobs import Job
from .materials import code_digest

CRASH = "crash.json"
RELEASE_1_BATTLER = "rules"  # the default in studies whose manifest has no `interfaces`


class StudyManifest(Record):
    """study.json: the study's settings, and digests of its code and of each run's options."""

    settings: dict[str, Any]  # `seeds`, `design`, and each option as `base.KEY` or `vary.KEY`
    code: str  # the digest of the code that last played here
    recipes: dict[str, str]  # by run
    earlier_code: dict[str, str] = Field(default_factory=dict)  # by run, of seeds that other code finished
    interfaces: dict[str, Interface] | None = None  # what `auto` came to, by arm; None in older studies
    short_paths: bool = False  # its arms and runs are named with `~` in place of the home folder

    def code_of(self, run: str) -> str:
        return self.earlier_code.get(run, self.code)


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
    """Whether the run has ended for good. A crash counts, and a stop does not."""
    summary = RunFolder(run).read_summary()
    return (run / CRASH).exists() or (
        summary is not None and (summary.outcome != "stopped" or summary.out_of_commands)
    )


def read_model_stop(run: Path) -> Summary | None:
    """The summary of a run that its model stopped. Such a run is neither finished nor failed."""
    summary = None if (run / CRASH).exists() else RunFolder(run).read_summary()
    return summary if summary and summary.stopped_by else None


def files_of(run: Path) -> dict[str, bytes]:
    """A run folder's files by name, to copy or send."""
    return {name: (run / name).read_bytes() for name in contents(run)}


class StudyFolder:
    """The files of one study: its manifest, its runs and its results."""

    def __init__(self, path: Path) -> None:
        self.path, self._files = path, RunFolder(path)
        self._manifest = path / "study.json"
        self.report, self.results = path / "report.html", path / "results.csv"
        self.set_aside = path / "set-aside"
        self.write = self._files.write

    def run(self, name: str) -> Path:
        return self.path / "runs" / name

    def as_begun(self, study: Study) -> Study:
        """The study with the defaults, and the names of runs, that it began with."""
        if not self._manifest.exists():
            return study
        manifest = self.read_manifest()
        if manifest.interfaces is None:
            study = replace(study, base={"battle": RELEASE_1_BATTLER, **study.base})
        return replace(study, full_paths=not manifest.short_paths)

    def pending(self, jobs: Sequence[Job]) -> list[Job]:
        """The jobs still to play: the unfinished ones, and all of a seed that other code left unfinished."""
        unfinished = {job.name for job in jobs if not is_finished(self.run(job.name))}
        outdated = set[int]()
        if self._manifest.exists():
            code_of = self.read_manifest().code_of
            outdated = {
                job.settings.seed
                for job in jobs
                if job.name in unfinished and code_of(job.name) != code_digest()
            }
        return [job for job in jobs if job.name in unfinished or job.settings.seed in outdated]

    def interfaces(self, jobs: Sequence[Job]) -> dict[str, Interface]:
        """What `auto` has come to so far, by arm. In a study from before the option, it is the menu."""
        stored = self.read_manifest().interfaces if self._manifest.exists() else {}
        return {job.arm.label: "menu" for job in jobs if _is_open(job.settings)} if stored is None else stored

    def keep_interfaces(self, found: Mapping[str, Interface]) -> None:
        """Stores them, so that all of an arm's runs have the same. It must be `opened`."""
        manifest = self.read_manifest()
        if found and manifest.interfaces is not None:
            self.write(
                self._manifest, manifest.model_copy(update={"interfaces": {**manifest.interfaces, **found}})
            )

    def read_manifest(self) -> StudyManifest:
        data = read_limited(self._manifest, "study.json", MAX_RECORD_BYTES)
        return decode(StudyManifest, data, self._manifest)

    def require_fit(self, study: Study, jobs: Sequence[Job]) -> None:
        """Raises BadInput unless the folder is new or holds this same study. The code may differ."""
        if not self._manifest.exists():
            self._files.require_unused()
            return
        old, new = self.read_manifest(), _describe(study, jobs)
        if old.recipes in (new.recipes, {job.name: job.released_recipe for job in jobs}):
            return
        old.settings.update(without_home(old.settings))
        if old.interfaces is None:
            old.settings.setdefault("base.battle", RELEASE_1_BATTLER)
        keys = sorted(old.settings.keys() | new.settings.keys())
        changed = [key for key in keys if old.settings.get(key) != new.settings.get(key)]
        then, now = ([json.dumps(one.settings.get(key)) for key in changed] for one in (old, new))
        told = "; ".join(map("{} was {:.80}, and is {:.80}".format, changed, then, now))
        what = told or "a file that it names, or the order of [vary], has changed"
        if new.code in map(old.code_of, old.recipes):
            advice = f"; with --reuse {self.path}, runs that are the same in both are not played again"
        else:
            advice = ". Its runs cannot be reused there, since another version of Tallgrass played them"
        raise BadInput(f"{self.path} holds a study with other settings: {what}. Give another --out{advice}.")

    @contextmanager
    def opened(self, study: Study, jobs: Sequence[Job]) -> Iterator[None]:
        """Locks the folder for this process, and writes study.json if it is new."""
        with self._files.locked():
            self.require_fit(study, jobs)  # another process may have begun here in the meantime
            if not self._manifest.exists():
                self.write(self._manifest, _describe(study, jobs))
            yield

    def adopt_current_code(self, jobs: Sequence[Job]) -> int:
        """Readies a study that other code began. Returns how many runs were set aside. It must be `opened`.

        Arms are compared seed by seed, so a seed must not mix versions. Finished seeds are kept. The runs of
        any other seed move to set-aside/, and the seed is played again.
        """
        manifest, pending = self.read_manifest(), {job.name for job in self.pending(jobs)}
        codes = {job.name: manifest.code_of(job.name) for job in jobs}
        outdated = [name for name in sorted(pending) if codes[name] != code_digest()]
        if not pending or (not outdated and manifest.code == code_digest()):
            return 0
        # The manifest is written last: if the study is killed before that, these seeds are still outdated.
        begun = [name for name in outdated if self.run(name).exists()]
        for name in begun:
            self._move_aside(name, codes[name])
        kept = {name: code for name, code in codes.items() if name not in pending and code != code_digest()}
        recipes = {job.name: job.recipe for job in jobs}  # release 1's cover less of the user's code
        update = {"code": code_digest(), "earlier_code": kept, "recipes": recipes}
        self.write(self._manifest, manifest.model_copy(update=update))
        return len(begun)

    def _move_aside(self, name: str, code: str) -> None:
        """The run's folder, and its copy of a memory file, go to a place that is not taken."""
        homes = (self.set_aside / (code[:16] + f"-{n}" * (n > 1)) for n in itertools.count(1))
        home = next(one for one in homes if not (one / name).exists())
        home.mkdir(parents=True, exist_ok=True)
        for path in (self.run(f"{name}.sqlite"), self.run(name)):
            if path.exists():
                path.rename(home / path.name)

    def finished_runs(self) -> dict[str, Path]:
        """The runs that another study may copy, by `Job.key`. Crashed ones are left out."""
        manifest = self.read_manifest()
        runs = {
            f"{manifest.code_of(name)}/{recipe}": self.run(name) for name, recipe in manifest.recipes.items()
        }
        runs = {key: run for key, run in runs.items() if is_finished(run) and not (run / CRASH).exists()}
        if manifest.interfaces is not None:
            return runs
        # An older study's models were kept on the menu, which the same recipe no longer means.
        summaries = {key: RunFolder(run).read_summary() for key, run in runs.items()}
        return {key: runs[key] for key, summary in summaries.items() if not (summary and summary.interface)}

    def receive(self, name: str, files: Mapping[str, bytes]) -> None:
        """Stores a run that was played elsewhere. It appears whole or not at all."""
        draft, run = self.path / ".arriving", self.run(name)
        for stale in (draft, run):
            shutil.rmtree(stale, ignore_errors=True)
        draft.mkdir()
        for file, content in files.items():
            RunFolder(draft).write(draft / Path(file).name, content)
        run.parent.mkdir(exist_ok=True)
        draft.rename(run)


def _is_open(settings: Settings) -> bool:
    return settings.interface == "auto" and is_served(settings.planner)


def _describe(study: Study, jobs: Sequence[Job]) -> StudyManifest:
    settings: dict[str, Any] = {"seeds": list(study.seeds), "design": study.design}
    settings |= {f"base.{key}": value for key, value in study.base.items()}
    settings |= {f"vary.{key}": list(values) for key, values in study.vary.items()}
    return StudyManifest(
        settings=without_home(settings),
        code=code_digest(),
        recipes={job.name: job.recipe for job in jobs},
        interfaces={},
        short_paths=True,
    )
