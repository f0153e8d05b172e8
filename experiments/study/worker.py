"""Playing one run of a study, in whichever process or on whichever machine."""

import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ...bridge.io.errors import BadInput, storage_fault
from ...bridge.io.files import digest
from ...planner.config import Interface
from ..baselines.flat import play_flat
from ..models import check_models, model_configs
from ..run.folder import RunFolder
from ..run.launch import play, resume
from ..settings import FLAT, Settings
from ..user_modules import user_sources
from .folder import files_of, write_crash
from .materials import code_digest, named_files, pointing_at, write_files
from .model_specs import Environment, using_environment


def play_job(settings: Settings, run: Path, stop: threading.Event) -> None:
    """Plays or resumes a run into its folder. It ends finished, unless `stop` or its model stops it.

    A full disk is raised as an OSError, and leaves the run to be resumed.
    """
    try:
        if settings.planner.startswith(FLAT):
            shutil.rmtree(run, ignore_errors=True)
            play_flat(settings, run, stop)
        elif RunFolder(run).manifest.exists():
            _replace_settings(RunFolder(run), _with_own_memory(settings, run))
            resume(run, cartridge=settings.cartridge, stop=stop, check_models=False)
        else:
            play(_with_own_memory(settings, run), run, stop=stop, check_models=False)
    except (Exception, SystemExit) as error:  # a user's planner may raise anything
        if fault := storage_fault(error):
            raise fault from None
        write_crash(run, str(error) if isinstance(error, BadInput) else f"{type(error).__name__}: {error}")


def code_identity(settings: Settings) -> str:
    """What two machines must agree on to play the same run: the package's code, and the user's if any."""
    sources = [(name, path.read_bytes()) for name, path in user_sources(settings).items()]
    return f"{code_digest()}/{digest(sources)}" if sources else code_digest()


def play_parcel(
    settings: Settings,
    code: str,
    environment: Environment | None = None,
    begun: Mapping[str, bytes] | None = None,
    stop: threading.Event | None = None,
    **materials: Mapping[str, bytes],
) -> dict[str, bytes]:
    """Plays a run on a machine that cannot see the study's files, and returns the run's files.

    `materials` are the study's files, by option. `code` is the sender's `code_identity`, and `begun` is the
    folder of a run that was stopped.
    """
    with _unpacked(settings, code, materials) as (here, scratch), using_environment(environment or {}):
        model_configs(here)  # a node that lacks an address or a key is no crash of the run
        folder = RunFolder(scratch / "run")
        if begun:
            write_files(folder.path, begun)
        play_job(here, folder.path, stop or threading.Event())
        if folder.manifest.exists():  # so that a replay finds the cartridge where the study has it
            _replace_settings(folder, settings.model_copy(update={"memory": None}))
        return files_of(folder.path)


def check_parcel(settings: Settings, code: str, **materials: Mapping[str, bytes]) -> Interface | None:
    """Does `check_models` at this machine's own addresses."""
    with _unpacked(settings, code, materials) as (here, _):
        return check_models(here)


@contextmanager
def _unpacked(
    settings: Settings, code: str, materials: Mapping[str, Mapping[str, bytes]]
) -> Iterator[tuple[Settings, Path]]:
    """The settings for this machine, and the temporary folder that holds their files."""
    if code.partition("/")[0] != code_digest():
        raise BadInput("It has another version of Tallgrass or PyBoy.")
    if code != code_identity(settings):
        raise BadInput(f"It has another version of your own code ({', '.join(user_sources(settings))}).")
    options = settings.model_dump()
    at_home = named_files(options)
    with tempfile.TemporaryDirectory(prefix="tallgrass-") as scratch:
        # A model file is known by its suffix.
        paths = {option: Path(scratch, option + at_home[option].suffix) for option in materials}
        for option, files in materials.items():
            write_files(paths[option], files)
        yield Settings.parse(**pointing_at(options, paths)), Path(scratch)


def _replace_settings(folder: RunFolder, settings: Settings) -> None:
    """Rewrites the settings in run.json, since a run's files have other paths on each machine."""
    with folder.locked():
        folder.write(folder.manifest, folder.read_manifest().model_copy(update={"settings": settings}))


def _with_own_memory(settings: Settings, run: Path) -> Settings:
    """Gives the run a copy of `--memory`, since runs that shared one would depend on their order."""
    if settings.memory is None:
        return settings
    run.parent.mkdir(parents=True, exist_ok=True)
    own = shutil.copyfile(settings.memory, run.with_name(f"{run.name}.sqlite"))
    return settings.model_copy(update={"memory": own.absolute()})
