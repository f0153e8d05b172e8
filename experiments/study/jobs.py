"""From a study to its runs. Whatever a run would refuse is refused here, before any has started."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from ...bridge.io.errors import BadInput
from ...bridge.io.files import digest
from ...bridge.io.user_code import load_class, names_class
from ...envs.emulator.start_states import prepare_start_state
from ...envs.emulator.window import PlayWindow
from ...executor.battle.battlers import battle_policy_file
from ...executor.navigation.walkers import make_walker
from ...games.cartridge import Cartridge, load_cartridge
from ...planner.config import Interface
from ...planner.llm.config import MODEL_FILE, PROVIDERS, is_served
from ...planner.local.spec import LOCAL
from ...planner.registry import check_planner
from ..agent import check_agent
from ..baselines.flat import parse_flat
from ..models import check_models, model_configs, model_options, served_specs
from ..replay.starts import Start, find_start
from ..settings import FLAT, Settings
from ..start_states import require_milestone
from ..user_modules import class_sources, class_specs, extension_sources
from .design import Arm, Study
from .materials import (
    PLANNERS,
    POLICIES,
    code_digest,
    named_files,
    path_digest,
    path_prefix,
    pointing_at,
)
from .model_specs import declared_config, is_left_to_nodes, model_identity

# Every recipe has these. Any other option is in it only when it is not at its default, so that a new option
# leaves the recipes of stored studies as they are.
_FIRST_OPTIONS = (
    *("cartridge", "symbols", "state", "until", "seed", "max_frames", "rules", "clauses", "clock", "latency"),
    *("planner", "knowledge", "guide", "memory", "advisor", "advisor_calls", "feedback"),
    *("no_journal", "no_intentions", "no_ladder", "no_reflexes", "executor", "no_fallback", "battle"),
    *("planner_timeout", "prompts", "prompt_tokens", "screenshots", "max_calls", "max_tokens"),
    *("wrong_plans", "lose_plans", "fail_subgoals", "drop_presses"),
)
# These are idle without a model.
_MODEL_OPTIONS = (
    "planner_fallback",
    "temperature",
    "thinking",
    "reply_tokens",
    "interface",
    "context_tokens",
)


@dataclass(frozen=True)
class Job:
    """One run of a study. Two with the same `recipe` and code are the same run, in whichever study."""

    name: str  # of its folder
    arm: Arm
    settings: Settings
    start: Start | None
    recipe: str  # a digest of its options, with the content of files and modules in place of their names
    released_recipe: str  # the same as release 1 made it: of a user's class, it covers only the own file

    @property
    def key(self) -> str:
        """What `--reuse` matches runs by."""
        return f"{code_digest()}/{self.recipe}"


def plan_jobs(study: Study) -> list[Job]:
    """The study's runs, checked without asking a server. Every arm has a run before any has a second."""
    checker, arms = _Checker(study), study.arms
    jobs = [checker.job(number, arm, seed) for seed in study.seeds for number, arm in enumerate(arms)]
    for job in jobs[: len(arms)]:
        if not served_specs(job.settings):
            _check_arm(job, checker.cartridge(job.settings))
    return jobs


def check_servers(
    study: Study,
    jobs: Sequence[Job],
    interrupted: Callable[[], bool],
    check_on_node: Callable[[Settings], Interface | None] | None = None,
) -> dict[str, Interface]:
    """Checks each model with its settings once, and returns what `auto` came to, by arm.

    `check_on_node` is for servers that only nodes know.
    """
    calls: dict[object, tuple[str, Settings]] = {}
    open_arms: dict[str, object] = {}  # the call that settles each
    checked = set[str]()
    for job in jobs:
        specs = served_specs(job.settings)
        for key, spec in specs.items():
            may_have_tools = key == "planner" and spec == job.settings.planner  # a flat baseline has none
            interface = job.settings.interface if may_have_tools else "menu"
            alone = job.settings.model_copy(update={"planner": spec, "advisor": None, "interface": interface})
            calls.setdefault(
                call := (declared_config(spec).model_dump_json(), model_options(alone)), (key, alone)
            )
            if interface == "auto":
                open_arms[job.arm.label] = call
            if not (check_on_node and is_left_to_nodes(spec)):
                with _blaming(study, key):
                    model_configs(alone)  # a missing address or key is found before any call is paid for
        elsewhere = check_on_node and any(map(is_left_to_nodes, specs.values()))
        if specs and not elsewhere and job.arm.label not in checked:
            checked.add(job.arm.label)
            _check_arm(job, load_cartridge(job.settings.cartridge, 0, job.settings.symbols))
    found: dict[object, Interface | None] = {}
    for call, (key, alone) in calls.items():
        if interrupted():
            break
        with _blaming(study, key):
            if check_on_node and is_left_to_nodes(alone.planner):
                found[call] = check_on_node(alone)
            else:
                found[call] = check_models(alone, interrupted)
    return {arm: one for arm, call in open_arms.items() if (one := found.get(call)) and one != "auto"}


def with_interface(job: Job, interfaces: Mapping[str, Interface]) -> Job:
    """The job with the interface that was settled for its arm. Its recipe stays as it is."""
    if job.arm.label not in interfaces:
        return job
    return replace(job, settings=job.settings.model_copy(update={"interface": interfaces[job.arm.label]}))


def _check_arm(job: Job, cartridge: Cartridge) -> None:
    """Makes the arm's agent, since only that finds options which cannot go together."""
    if job.settings.planner.startswith(FLAT):
        return
    try:
        check_agent(job.settings, cartridge)
        if job.settings.window:
            PlayWindow("", 1, advice="Leave out `window`.").close()
    except BadInput as error:
        raise BadInput(f"The arm {job.arm.label} cannot be played: {error}") from None
    except Exception:  # a user's planner that raises will do so in its runs, whose rows then say why
        return


@contextmanager
def _blaming(study: Study, key: str) -> Iterator[None]:
    """Puts the key of the study file before the message of a BadInput."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{'vary' if key in study.vary else 'base'}.{key}: {error}") from None


class _Checker:
    """Checks options and makes jobs of them. It looks at each distinct file and value once."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._load, self._start = cache(load_cartridge), cache(find_start)
        self._check_value, self._check_state = cache(_check_value), cache(prepare_start_state)
        self._digest = cache(path_digest)
        self._class_digests, self._extension_digest = cache(_class_digests), cache(_extension_digest)
        self._identity, self._namesakes = cache(model_identity), cache(self._find_namesakes)

    def cartridge(self, settings: Settings) -> Cartridge:
        """The cartridge to check against. The bundled game's world only matters for a start state."""
        world = settings.seed if settings.state and not settings.cartridge else 0
        with _blaming(self._study, "cartridge"):
            return self._load(settings.cartridge, world, settings.symbols)

    def job(self, number: int, arm: Arm, seed: int) -> Job:
        files = self._files(arm, seed)
        options = pointing_at(arm.options, files) | {"seed": seed}
        some_read_it = "guide" in self._study.vary.get("knowledge", ())
        if "guide" in files and some_read_it and options.get("knowledge") != "guide":
            del options["guide"], files["guide"]  # the other arms would refuse it
        settings = Settings.parse(**options)
        cartridge = self.cartridge(settings)
        if cartridge.symbols and "symbols" not in files:  # found beside the image, it must travel with it
            files["symbols"] = files["cartridge"].with_suffix(".sym")
            settings = Settings.parse(**pointing_at(options, files))
        recipe = _recipe_options(settings) | {"repeat": arm.repeat}
        for key in (*PLANNERS, *POLICIES):
            with _blaming(self._study, key):
                if (value := getattr(settings, key)) is not None:
                    self._check_value(key, value)
        classes = {key: self._class_digests(key, spec) for key, spec in class_specs(settings)}
        if settings.extend:
            with _blaming(self._study, "extend"):
                recipe["extend"] = [*settings.extend, self._extension_digest(settings.extend)]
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
                if (prefix := path_prefix(key, options.get(key))).endswith(MODEL_FILE):
                    identity = self._identity(f"{MODEL_FILE}{path}")
                    # Two files that differ only in their server are two arms, and share no runs.
                    told_apart = len(self._namesakes(key, seed)[prefix + identity]) > 1
                    recipe[key] = [prefix, identity, arm.options[key] if told_apart else ""]
                else:
                    recipe[key] = start.digest if start and key == "state" else self._digest(path)
        words = "-".join(re.findall("[a-z0-9_]+", arm.label.lower()))[:50]
        current = _recipe_digest(recipe | {key: whole for key, (whole, _) in classes.items()})
        released = _recipe_digest(recipe | {key: own for key, (_, own) in classes.items()})
        return Job(f"{number:02}-{words}-seed{seed}", arm, settings, start, current, released)

    def _files(self, arm: Arm, seed: int) -> dict[str, Path]:
        return {
            key: self._study.home / Path(str(path).replace("{seed}", str(seed))).expanduser()
            for key, path in named_files(arm.options, self._study.home).items()
        }

    def _find_namesakes(self, key: str, seed: int) -> dict[str, set[Path]]:
        """The model files that the arms give for an option, by the model that they hold."""
        found = defaultdict[str, set[Path]](set)
        for arm in self._study.arms:
            if (prefix := path_prefix(key, arm.options.get(key))).endswith(MODEL_FILE):
                path = self._files(arm, seed)[key]
                found[prefix + self._identity(f"{MODEL_FILE}{path}")].add(path)
        return found


def _recipe_options(settings: Settings) -> dict[str, Any]:
    specs = {key: getattr(settings, key) for key in PLANNERS}
    has_model = served_specs(settings) or any(
        spec == LOCAL or path_prefix(key, spec) for key, spec in specs.items()
    )
    later = Settings.model_fields.keys() - _FIRST_OPTIONS
    unused = {key for key in later if getattr(settings, key) == Settings.model_fields[key].default}
    return settings.model_dump(mode="json", exclude=unused if has_model else unused | {*_MODEL_OPTIONS})


def _check_value(key: str, spec: str) -> None:
    """Raises BadInput for a planner, walker or battler that cannot be loaded."""
    if key == "executor":
        make_walker(spec, 0)
    elif key == "battle" and names_class(spec):
        load_class(spec, "battler")  # making one needs the game, so `_check_arm` does that
    elif key == "battle":
        battle_policy_file(spec)
    elif key == "planner" and spec.startswith(FLAT):
        parse_flat(spec)
    elif not is_served(spec) or spec.removesuffix(":") in PROVIDERS:
        check_planner(spec)


def _recipe_digest(recipe: dict[str, Any]) -> str:
    return digest([("", json.dumps(recipe, sort_keys=True).encode())])


def _class_digests(key: str, spec: str) -> tuple[str, str]:
    """Two digests of a user's `MODULE:CLASS`: of all its sources, and of the class's own file alone."""
    sources = class_sources(key, spec)
    own = sources.pop(load_class(spec, key).__module__, None)
    others = [(name, path.read_bytes()) for name, path in sorted(sources.items())]
    first = (spec, own.read_bytes() if own else b"")
    return digest([first, *others]), digest([first])


def _extension_digest(modules: Sequence[str]) -> str:
    return digest((name, path.read_bytes()) for name, path in extension_sources(modules).items())
