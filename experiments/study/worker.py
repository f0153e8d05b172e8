"""Playing one run of a study, in whichever process or on whichever machine."""

import shutil
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

from ...bridge.errors import BadInput
from ..flat import play_flat
from ..run_folder import RunFolder
from ..runs import play, resume
from ..settings import FLAT, Settings
from .folder import files_of, write_crash
from .materials import code_digest, pointing_at, write_files


def play_job(settings: Settings, run: Path, stop: threading.Event) -> None:
    """Goes on from a checkpoint if there is one. Unless it is stopped, the run is finished afterwards."""
    try:
        if settings.planner.startswith(FLAT):
            shutil.rmtree(run, ignore_errors=True)
            play_flat(settings, run, stop)
        elif RunFolder(run).manifest.exists():
            resume(run, cartridge=settings.cartridge, stop=stop)
        else:
            play(_with_own_memory(settings, run), run, stop=stop)
    except (Exception, SystemExit) as error:  # a user's planner may raise anything
        write_crash(run, str(error) if isinstance(error, BadInput) else f"{type(error).__name__}: {error}")


def play_parcel(settings: Settings, code: str, **materials: Mapping[str, bytes]) -> dict[str, bytes]:
    """For a machine that cannot see the study's files: they come by option, and the run's files go back."""
    if code != code_digest():
        raise BadInput("It has another version of Tallgrass or PyBoy.")
    with tempfile.TemporaryDirectory(prefix="tallgrass-") as scratch:
        paths = {option: Path(scratch, option) for option in materials}
        for option, files in materials.items():
            write_files(paths[option], files)
        folder = RunFolder(Path(scratch, "run"))
        play_job(Settings.parse(**settings.model_dump() | pointing_at(paths)), folder.path, threading.Event())
        if folder.manifest.exists():  # so that a replay finds the cartridge where the study has it
            at_home = settings.model_copy(update={"memory": None})
            folder.write(folder.manifest, folder.read_manifest().model_copy(update={"settings": at_home}))
        return files_of(folder.path)


def _with_own_memory(settings: Settings, run: Path) -> Settings:
    """Runs that wrote to one graph would depend on their order."""
    if settings.memory is None:
        return settings
    run.parent.mkdir(parents=True, exist_ok=True)
    own = shutil.copyfile(settings.memory, run.with_name(f"{run.name}.sqlite"))
    return settings.model_copy(update={"memory": own.absolute()})
