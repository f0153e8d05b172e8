"""A study's design: its file, and the arms (the sets of options to compare) that the file stands for."""

import difflib
import itertools
import math
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, get_origin

from pydantic import ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.io.home import without_home
from ...bridge.io.user_text import read_user_text
from ..settings import Settings

READY_MADE = Path(__file__).parent / "ready"
MAX_FILE_BYTES, MAX_ARMS, MAX_RUNS = 1 << 18, 100, 20_000
DESIGNS = ("one-at-a-time", "grid")
BUDGETS = ("max_frames", "max_calls", "max_tokens")
_KEYS = ("format_version", "title", "seeds", "design", "base", "vary")
_OPTIONS = tuple(name for name in Settings.model_fields if name != "seed")

Scalar: TypeAlias = str | int | float | bool
Value: TypeAlias = Scalar | Sequence[str]


@dataclass(frozen=True)
class Arm:
    """One condition of a study: a set of options, which is played once with each seed."""

    label: str
    options: Mapping[str, Value]  # as the file has them
    repeat: int = 0  # how many earlier arms have the same options

    def value(self, key: str) -> str:
        """An option's value in this arm, as a table shows it."""
        defaults = Settings.model_validate({"rules": self.options.get("rules", "normal")})
        return in_words(self.options.get(key, getattr(defaults, key)))


@dataclass(frozen=True)
class Study:
    """An experiment: `base` options, and values to `vary`, over seeds.

    Making one checks it. Paths among the options count from `home`.
    """

    title: str
    seeds: Sequence[int]
    base: Mapping[str, Value] = field(default_factory=dict)
    vary: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    design: str = DESIGNS[0]
    home: Path = Path()
    full_paths: bool = False  # in its arms' names, as in a study that began before those had `~`

    def __post_init__(self) -> None:
        if not isinstance(self.title, str):
            raise BadInput("title should be text in quotes.")
        if self.design not in DESIGNS:
            raise BadInput(f"design cannot be {self.design!r}: it should be one of {', '.join(DESIGNS)}.")
        _check_seeds(self.seeds)
        for key, value in _options_in("base", self.base):
            _checked(f"base.{key}", key, value)
        for key, values in _options_in("vary", self.vary):
            if key in BUDGETS:
                raise BadInput(f"vary.{key}: all arms share their budgets, so it belongs in [base].")
            if not isinstance(values, list | tuple) or not values:
                raise BadInput(f"vary.{key} should be a list of one or more values, in square brackets.")
        sizes = [len(values) for values in self.vary.values()]
        if (math.prod(sizes) if self.design == "grid" else sum(sizes)) > MAX_ARMS:
            raise BadInput(f"[vary] makes more than {MAX_ARMS} arms.")
        for key, values in self.vary.items():
            for value in values:
                _checked(f"vary.{key}", key, value)
        if len(self.arms) * len(self.seeds) > MAX_RUNS:
            raise BadInput(f"The seeds and arms make more than {MAX_RUNS:,} runs.")

    @property
    def arms(self) -> list[Arm]:
        """The arms, base first. In a grid without the base's values, the first cell stands for it."""
        if self.design == "grid":
            cells = itertools.product(*self.vary.values())
            changes = [dict(zip(self.vary, cell, strict=True)) for cell in cells]
            changes.insert(
                0, changes.pop(next((at for at, one in enumerate(changes) if self._is_base(one)), 0))
            )
        else:
            changes = [{}, *(change for key in self.vary for change in self._variations(key))]
        arms, seen = list[Arm](), Counter[str]()
        # The default battler goes by the rules, and an arm may differ from the base only as its label says.
        base = {"battle": Settings.model_validate(self.base).battle} if "rules" in self.vary else {}
        for change in changes:
            label = ", ".join(f"{key}={in_words(value, self.full_paths)}" for key, value in change.items())
            if not label or (self.design != "grid" and self._is_base(change)):
                label = "base"
            repeat, seen[label] = seen[label], seen[label] + 1
            arms.append(
                Arm(f"{label} #{repeat + 1}" if repeat else label, {**base, **self.base, **change}, repeat)
            )
        return arms

    def _variations(self, key: str) -> list[dict[str, Value]]:
        """The changes that vary one option. The base's own value is left out once; a repeat is an arm."""
        changes = [{key: value} for value in self.vary[key]]
        if own := next(filter(self._is_base, changes), None):
            changes.remove(own)
        return changes

    def _is_base(self, change: Mapping[str, Value]) -> bool:
        base = Settings.model_validate(self.base)
        return all(_checked(key, key, value) == getattr(base, key) for key, value in change.items())


def ready_made() -> list[str]:
    """The names of the shipped studies."""
    return sorted(path.stem for path in READY_MADE.glob("*.toml"))


def load_study(
    path: Path, *, seeds: Sequence[int] | None = None, base: Mapping[str, Value] | None = None
) -> Study:
    """Reads a study file, or a ready-made study by name. `seeds` and `base` override the file's."""
    path = Path(path)
    if not path.is_file():
        if str(path) not in ready_made():
            raise BadInput(f"There is no study file at {path}. Ready-made are: {', '.join(ready_made())}.")
        path = READY_MADE / f"{path}.toml"
    try:
        table = tomllib.loads(read_user_text(path, MAX_FILE_BYTES))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML: {error}.") from None
    try:
        _require_known("", table, _KEYS)
        if (version := table.pop("format_version", 1)) != 1:
            raise BadInput(f"format_version is {version!r}, and this Tallgrass reads 1.")
        table["base"] = dict(_options_in("base", table.get("base", {}))) | dict(base or {})
        table["seeds"] = seeds or table.get("seeds")
        return Study(**{"title": path.stem, **table}, home=path.absolute().parent)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def in_words(value: object, full_paths: bool = False) -> str:
    """An option's value, as labels and tables show it."""
    value = value if full_paths else without_home(value)
    if isinstance(value, list | tuple):
        return ",".join(map(str, value)) or "none"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _check_seeds(seeds: object) -> None:
    if not isinstance(seeds, list | tuple | range) or not 0 < len(seeds) <= MAX_RUNS:
        raise BadInput(f"seeds should be a list of 1 to {MAX_RUNS:,} whole numbers, such as [0, 1, 2].")
    for seed in seeds:
        if type(seed) is not int or not 0 <= seed < 1 << 32:
            raise BadInput(f"seeds cannot hold {seed!r}: each is a whole number from 0 to {(1 << 32) - 1}.")
    [(seed, count)] = Counter(seeds).most_common(1)
    if count > 1:
        raise BadInput(f"seeds holds {seed} {count} times. Give each once.")


def _options_in(name: str, table: object) -> Iterator[tuple[str, Any]]:
    if not isinstance(table, Mapping):
        raise BadInput(f"{name} should be a table: the line [{name}], and options of play under it.")
    if misplaced := {"seed", "seeds"} & table.keys():
        raise BadInput(f"{name}.{min(misplaced)}: all arms share `seeds = [...]`, above the first table.")
    _require_known(f"{name}.", table, _OPTIONS)
    return iter(table.items())


def _require_known(prefix: str, keys: Iterable[str], known: Sequence[str]) -> None:
    for key in keys:
        if key not in known:
            hint = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(key[:50], known, 1))
            raise BadInput(f"There is no key {prefix}{key}.{hint} The keys are: {', '.join(known)}.")


def _checked(where: str, key: str, value: object) -> object:
    """The value as a run would have it."""
    is_list = isinstance(value, list | tuple) and get_origin(Settings.model_fields[key].annotation) is tuple
    if not (is_list or isinstance(value, Scalar)) or "\0" in str(value):
        raise BadInput(f"{where} cannot be {value!r}: it should be one word, number or path.")
    is_switch = Settings.model_fields[key].annotation is bool
    if isinstance(value, bool) and not is_switch:
        raise BadInput(f"{where} cannot be {in_words(value)}: {_allowed(key)}.")
    try:
        return getattr(Settings.model_validate({key: value}), key)
    except ValidationError as error:
        reason = "it should be true or false" if is_switch else _reason(error)
        raise BadInput(f"{where} cannot be {value!r}: {reason}.") from None


def _allowed(key: str) -> str:
    """What the option accepts. Pydantic takes true for 1, so it is asked about a value that fits nothing."""
    try:
        Settings.model_validate({key: {}})
    except ValidationError as error:
        return _reason(error)
    return "it is no switch"


def _reason(error: ValidationError) -> str:
    return error.errors()[0]["msg"].removeprefix("Value error, ").replace("Input", "it")
