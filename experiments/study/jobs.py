"""From a study to its runs. Whatever a run would refuse is refused here, before any has started."""

import inspect
import json
import pkgutil
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...bridge.errors import BadInput
from ...envs.emulator import Emulator
from ...envs.start_states import prepare_start_state
from ...executor.battlers import battle_policy_file
from ...executor.walkers import make_walker
from ...games.cartridge import Cartridge, load_cartridge
from ...planner.factory import BUILT_IN, check_planner
from ..agent import assemble_agent
from ..flat import parse_flat
from ..harvesting import require_milestone
from ..settings import FLAT, Settings
from .design import Arm, Study
from .materials import POLICIES, REPLAY, code_digest, digest, named_files, pointing_at, read_files
from .starts import Start, find_start

SERVED = ("ollama:", "openai:")


@dataclass(frozen=True)
class Job:
    """One run. Two with the same `recipe` and code are the same run, in whichever study."""

    name: str  # of its folder
    arm: Arm
    settings: Settings
    start: Start | None
    recipe: str  # a digest of its options, with the content of files in place of their paths

    @property
    def key(self) -> str:
        return f"{code_digest()}/{self.recipe}"


def plan_jobs(study: Study) -> list[Job]:
    """Seed by seed, so that every arm has had its turn before any has a second. No server is asked."""
    checker, arms = _Checker(study), study.arms
    jobs = [checker.job(number, arm, seed) for seed in study.seeds for number, arm in enumerate(arms)]
    for job in jobs[: len(arms)]:
        if not _served(job):
            _rehearse(job, checker.cartridge(job.settings))
    return jobs


def check_servers(study: Study, jobs: list[Job]) -> None:
    """For runs on this machine. A cluster's nodes may see other servers."""
    for job in {job.arm.label: job for job in jobs if _served(job)}.values():
        for key, spec in _served(job).items():
            with _blaming(study, key):
                check_planner(spec)
        _rehearse(job, load_cartridge(job.settings.cartridge, 0, job.settings.symbols))


def _served(job: Job) -> dict[str, str]:
    specs = {"planner": job.settings.planner.removeprefix(FLAT), "advisor": job.settings.advisor or ""}
    return {key: spec for key, spec in specs.items() if spec.startswith(SERVED)}


def _rehearse(job: Job, cartridge: Cartridge) -> None:
    """Only the agent itself knows which options cannot go together."""
    if job.settings.planner.startswith(FLAT):
        return
    with closing(Emulator(cartridge.image)) as emulator:
        try:
            assemble_agent(job.settings, cartridge, emulator, lambda _: None, lambda: False).director.close()
        except BadInput as error:
            raise BadInput(f"The arm {job.arm.label} cannot be played: {error}") from None
        except Exception:  # a user's planner that raises will do so in its runs, whose rows then say why
            return


@contextmanager
def _blaming(study: Study, key: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{'vary' if key in study.vary else 'base'}.{key}: {error}") from None


class _Checker:
    """Looks at each distinct file and value once."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._load, self._start = cache(load_cartridge), cache(find_start)
        self._check_value, self._check_state = cache(_check_value), cache(prepare_start_state)
        self._digest = cache(lambda path: digest(read_files(path).items()))

    def cartridge(self, settings: Settings) -> Cartridge:
        """Only a start state depends on which of the bundled game's worlds it is."""
        world = settings.seed if settings.state and not settings.cartridge else 0
        with _blaming(self._study, "cartridge"):
            return self._load(settings.cartridge, world, settings.symbols)

    def job(self, number: int, arm: Arm, seed: int) -> Job:
        files = {
            key: self._study.home / Path(str(path).replace("{seed}", str(seed))).expanduser()
            for key, path in named_files(arm.options).items()
        }
        options = {**arm.options, **pointing_at(files), "seed": seed}
        some_read_it = "guide" in self._study.vary.get("knowledge", ())
        if "guide" in files and some_read_it and options.get("knowledge") != "guide":
            del options["guide"], files["guide"]  # the other arms would refuse it
        settings = Settings.parse(**options)
        cartridge = self.cartridge(settings)
        if cartridge.symbols and "symbols" not in files:  # found beside the image, it must travel with it
            files["symbols"] = files["cartridge"].with_suffix(".sym")
            settings = Settings.parse(**options | pointing_at(files))
        recipe = settings.model_dump(mode="json") | {"repeat": arm.repeat}
        for key in ("planner", "advisor", *POLICIES):
            with _blaming(self._study, key):
                if (value := getattr(settings, key)) is not None:
                    recipe[key] = self._check_value(key, value) or recipe[key]
        with _blaming(self._study, "until"):
            require_milestone(cartridge, settings.until)
        with _blaming(self._study, "state"):
            start = settings.state and self._start(settings.state)
            if settings.state and settings.planner.startswith(FLAT):
                raise BadInput("A flat baseline only starts from power-on.")
            if start:
                start.require_fit(cartridge, settings.until)
            elif settings.state:
                self._check_state(settings.state, cartridge)
        for key, path in files.items():
            with _blaming(self._study, key):
                recipe[key] = start.digest if start and key == "state" else self._digest(path)
        words = "-".join(re.findall("[a-z0-9_]+", arm.label.lower()))[:50]
        text = json.dumps(recipe, sort_keys=True).encode()
        return Job(f"{number:02}-{words}-seed{seed}", arm, settings, start, digest([("", text)]))


def _check_value(key: str, spec: str) -> str | None:
    """For a user's own planner, gives a digest of its source."""
    if key == "executor":
        make_walker(spec, 0)
    elif key == "battle":
        battle_policy_file(spec)
    elif key == "planner" and spec.startswith(FLAT):
        parse_flat(spec)
    elif not spec.startswith(SERVED) or spec in SERVED:
        check_planner(spec)
        if spec not in BUILT_IN and not spec.startswith(REPLAY):
            source = Path(inspect.getfile(pkgutil.resolve_name(spec)))
            return digest([(spec, source.read_bytes())])
    return None
