"""What a run is made from besides its options: the files that they name, and the code that plays."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...bridge.io.errors import BadInput
from ...bridge.io.files import digest, file_sha256
from ...bridge.io.user_code import names_class
from ...planner.llm.config import COMMANDS, MODEL_FILE, REPLAY, model_file
from ...planner.local.spec import ADAPTER_CONFIG, LOCAL, local_folder, weight_files
from ..settings import BATTLERS, FLAT, WALKERS, Settings

PATHS = [name for name, option in Settings.model_fields.items() if option.annotation == Path | None]
POLICIES = {"executor": WALKERS, "battle": BATTLERS}  # each option, with its values that are no file
PLANNERS = ("planner", "advisor")
MAX_FILES, MAX_BYTES = 5000, 256 << 20  # of one option

_READ_FROM_FOLDERS = (".txt", ".md", ".toml", ".json", ".jsonl")
_OF_MODELS = (".json", ".jinja", ".txt", ".model")
_PLAYING = ("bridge", "games", "planner", "envs", "executor", "behavior_trees", "experiments")
_CODE = (".py", ".toml", ".txt", ".bin", ".safetensors")


def named_files(options: Mapping[str, Any], home: Path = Path()) -> dict[str, Path]:
    """By option, the file or folder that it names. A file in `home` is never taken for a MODULE:CLASS."""
    found = {}
    for key, value in options.items():
        if path_prefix(key, value) == f"{LOCAL}:" and local_folder(value, home) is None:
            continue  # it is a name on the hub
        if prefix := path_prefix(key, value):
            found[key] = Path(value.removeprefix(prefix))
        elif (key in POLICIES and value not in POLICIES[key] and not names_class(str(value), home)) or (
            key in PATHS and value is not None
        ):
            found[key] = Path(value)
    return found


def pointing_at(options: Mapping[str, Any], files: Mapping[str, Path]) -> dict[str, Any]:
    """The options, with these files in place of their `named_files`."""
    return {**options, **{key: f"{path_prefix(key, options.get(key))}{path}" for key, path in files.items()}}


def path_prefix(key: str, value: object) -> str:
    """What comes before the path, in a planner's spec that has one."""
    if key not in PLANNERS or not isinstance(value, str):
        return ""
    if model_file(value.removeprefix(FLAT)):
        return FLAT * value.startswith(FLAT) + MODEL_FILE
    return next((prefix for prefix in (REPLAY, COMMANDS, f"{LOCAL}:") if value.startswith(prefix)), "")


def read_files(path: Path) -> dict[str, bytes]:
    """A file under the name "", or what a run could read of a folder, by relative path."""
    try:
        paths = [path]
        if path.is_dir():
            paths = sorted(one for one in path.rglob("*") if one.suffix.lower() in _READ_FROM_FOLDERS)
            if _is_model(path):  # and not the examples that it was tuned on
                paths = _model_files(path)
            paths = [one for one in paths if one.is_file()]
        elif not path.is_file():
            raise BadInput(f"There is no file or folder at {path}.")
        if len(paths) > MAX_FILES or sum(one.stat().st_size for one in paths) > MAX_BYTES:
            raise BadInput(f"{path} holds more than {MAX_FILES:,} files or {MAX_BYTES:,} bytes.")
        return {"" if one == path else one.relative_to(path).as_posix(): one.read_bytes() for one in paths}
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def path_digest(path: Path) -> str:
    """One SHA-256 of a file or a folder. A model's files are read as streams, so they have no limit."""
    if _is_model(path):
        return digest((one.name, file_sha256(one).encode()) for one in _model_files(path))
    return digest(read_files(path).items())


def _model_files(path: Path) -> list[Path]:
    others = (one for one in sorted(path.iterdir()) if one.suffix in _OF_MODELS and one.is_file())
    return [*weight_files(path), *others]


def _is_model(path: Path) -> bool:
    return any((path / name).exists() for name in (ADAPTER_CONFIG, "config.json")) and bool(
        weight_files(path)
    )


def write_files(path: Path, files: Mapping[str, bytes]) -> None:
    """Writes what `read_files` gave."""
    if "" not in files:
        path.mkdir(parents=True)
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)


@cache
def code_digest() -> str:
    """A digest of the package's code that plays, with its policies and prompts, and without `study/`."""
    files = [("pyboy", version("pyboy").encode())]
    for layer in _PLAYING:
        folder = Path(import_module(f"...{layer}", __package__).__path__[0])
        files += [
            (path.relative_to(folder.parent).as_posix(), path.read_bytes())
            for path in sorted(folder.rglob("*"))
            if path.suffix in _CODE and not path.is_relative_to(Path(__file__).parent)
        ]
    return digest(files)
