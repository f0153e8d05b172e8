"""Loading the user's own `MODULE` or `MODULE:CLASS`, checking its state, and finding its source files."""

import ast
import inspect
import json
import math
import pkgutil
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from .errors import BadInput

MODULE_NAME = re.compile(r"(?!\d)\w+(\.(?!\d)\w+)*")
CLASS_SPEC = re.compile(f"{MODULE_NAME.pattern}:{MODULE_NAME.pattern}")
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_loaded = set[str]()  # the top-level names of the user's modules
_JSON_TYPES = (dict, list, str, int, float, bool, type(None))


def names_class(spec: str, folder: Path = Path()) -> bool:
    """Whether a value that could also be a path is `MODULE:CLASS`. A file of that name in `folder` wins."""
    has_suffix = "." in spec.partition(":")[2]
    return (
        bool(CLASS_SPEC.fullmatch(spec))
        and not has_suffix
        and not (len(spec) < 256 and (folder / spec).is_file())
    )


def load_module(name: str, role: str) -> ModuleType:
    """Imports a user's module. `role` says in errors what it is for, as in "planner mine:Nearest"."""
    _loaded.add(name.partition(".")[0])
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:  # importing runs the user's code, which may raise anything
        is_missing = isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}.")
        advice = " Its module must be installed or on PYTHONPATH." if is_missing else ""
        raise BadInput(f"The {role} cannot be loaded ({in_brief(error)}).{advice}") from error


def user_frame(frame: FrameType | None) -> FrameType | None:
    """The innermost frame of this stack that runs a user's module."""
    theirs = _loaded - sys.stdlib_module_names - {__name__.partition(".")[0]}
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] not in theirs:
        frame = frame.f_back
    return frame


def load_class(spec: str, role: str, methods: Sequence[str] = ()) -> type[Any]:
    """The class that `MODULE:CLASS` names, which must have these methods. `role` is for errors."""
    load_module(spec.partition(":")[0], f"{role} {spec}")
    try:
        found = pkgutil.resolve_name(spec)
    except (AttributeError, ValueError) as error:
        raise BadInput(f"The {role} {spec} cannot be loaded ({type(error).__name__}: {error}).") from None
    if not inspect.isclass(found):
        raise BadInput(f"The {role} {spec} must be a class, and is of type {type(found).__name__}.")
    if missing := [name for name in methods if not _has_method(found, name)]:
        raise BadInput(f"The {role} {spec} must be a class with {', '.join(methods)}. It lacks {missing[0]}.")
    _loaded.update(base.__module__.partition(".")[0] for base in found.__mro__)
    return found


def in_brief(error: BaseException) -> str:
    """An error in a user's code, with the file and line that raised it."""
    step, place = error.__traceback__, ""
    while step:
        module, file = step.tb_frame.f_globals.get("__name__", ""), step.tb_frame.f_code.co_filename
        is_library = module.partition(".")[0] in ("tallgrass", *sys.stdlib_module_names)
        if not (is_library or set(_INSTALL_FOLDERS) & set(Path(file).parts)):
            place = f", at {Path(file).name}:{step.tb_lineno}"
        step = step.tb_next
    return f"{type(error).__name__}: {error}{place}"


def require_json(value: object, name: str) -> None:
    """Raises BadInput unless the value comes back from JSON as it is. `name` is the expression for it."""
    for place, part in _parts(value, name):
        # Exact types, since a Counter or an enum would come back as a plain dict or string.
        if type(part) not in _JSON_TYPES or (isinstance(part, float) and not math.isfinite(part)):
            raise BadInput(
                f"{place} is {part!r:.60}, of type {type(part).__name__}, which a checkpoint cannot keep. "
                "Use JSON values: dict with str keys, list, str, int, finite float, bool or None."
            )
    _require_str_keys(value, name)


def _require_str_keys(value: object, name: str) -> None:
    for place, part in _parts(value, name):
        for key in part if isinstance(part, dict) else ():
            if not isinstance(key, str):
                raise BadInput(f"{place} has the key {key!r:.60}, and a key in JSON must be a str.")


def _parts(value: object, name: str) -> Iterator[tuple[str, object]]:
    """The value and all that it holds, each with the expression for it."""
    yield name, value
    if isinstance(value, dict | list | tuple):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parts(part, f"{name}[{key!r}]")


class UserPolicy:
    """Holds an instance of a user's class that has `method`, and may have `state` and `restore`.

    The class's constructor is given those of the `offered` arguments that it names.
    """

    def __init__(
        self, spec: str, role: str, inputs: Sequence[str], method: str = "choose", /, **offered: object
    ) -> None:
        self.label = f"The {role} {spec}"
        found = load_class(spec, role, (method,))
        self._has_state = _has_method(found, "state")
        if self._has_state != _has_method(found, "restore"):
            raise BadInput(f"{self.label} must have both state and restore, or neither.")
        signature = inspect.signature(found)
        given = {name: value for name, value in offered.items() if name in signature.parameters}
        try:
            signature.bind(**given)
        except TypeError as error:
            raise BadInput(
                f"{self.label} can only be given {' and '.join(offered)}, by name: {error}."
            ) from None
        try:
            self.instance = found(**given)
        except (Exception, SystemExit) as error:
            raise BadInput(f"{self.label} cannot be made ({in_brief(error)}).") from error
        try:
            inspect.signature(getattr(self.instance, method)).bind(*inputs)
        except TypeError:
            raise BadInput(f"{self.label} must have {method}(self, {', '.join(inputs)}).") from None
        self.state()  # a state that cannot be saved is better found before the run

    def state(self) -> dict[str, Any]:
        try:
            state = self.instance.state() if self._has_state else {}
            stored = json.loads(json.dumps(state))
        except Exception as error:
            raise BadInput(
                f"{self.label} must return JSON values from state() ({in_brief(error)})."
            ) from error
        # Tuples pass, since `random.getstate` gives them and `restore` can make them again.
        _require_str_keys(state, f"{self.label}: state()")
        return stored

    def restore(self, state: dict[str, Any]) -> None:
        if self._has_state:
            self.instance.restore(state)


def source_files(module: ModuleType) -> dict[str, Path]:
    """By module name, the module's file and those of the user's other modules that it imports, at any depth.

    These are the modules under the same entry of `sys.path`, or in site-packages those of the same package.
    A module that has no file, such as a notebook, has none.
    """
    file = getattr(module, "__file__", None)
    if not (file and Path(file).is_file()):
        return {}
    name, path = module.__name__, Path(file).absolute()
    package = name.partition(".")[0]
    root = path.parents[min(name.count(".") + (path.stem == "__init__"), len(path.parents) - 1)]
    found, waiting = {name: path}, [name]
    while waiting:
        for imported in _imported_names(importer := waiting.pop(), found[importer]):
            top, stem = imported.partition(".")[0], root.joinpath(*imported.split("."))
            if imported in found or top == "tallgrass" or (root.name in _INSTALL_FOLDERS and top != package):
                continue
            if source := next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None):
                found[imported] = source
                waiting.append(imported)
    return dict(sorted(found.items()))


def _imported_names(module: str, path: Path) -> Iterator[str]:
    """Every name that may be a module which this one imports, in functions too, and its own package."""
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    if parent := module.rpartition(".")[0]:
        yield parent
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # a compiled module, or a broken one that has not been imported yet
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= package.count(".") + bool(package):
            yield (base := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{base}.{alias.name}" for alias in node.names)


def _has_method(found: type, name: str) -> bool:
    return callable(getattr(found, name, None))
