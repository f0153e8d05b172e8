"""`tallgrass record --import`: makes a run folder from a PyBoy .replay or an inputs.csv."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ...bridge.controls import Press
from ...bridge.io.errors import BadInput
from ...envs.emulator.checksums import Drift, checked, read_checksums
from ...envs.emulator.input_log import read_presses
from ...envs.emulator.machine import Emulator
from ...envs.emulator.movies import MovieFrame, fingerprint, is_replay, read_replay, refuse_foreign
from ...envs.emulator.old_states import upgrade_state
from ...envs.emulator.start_states import MAX_STATE_BYTES, saved_ram
from ...games.cartridge import Cartridge, load_cartridge, read_limited
from ..run.folder import RunFolder
from ..run.launch import RUNS, require_goal, run_name
from ..run.playthrough import Progress
from ..run.records import Recording, Summary
from ..settings import Settings
from .recorder import Recorder, begin_run

LEAD_IN = 2  # frames; PyBoy draws the window one row out in the first frame that it renders


@dataclass(frozen=True)
class _Log:
    source: Literal["inputs.csv", "replay"]
    presses: list[Press]
    check: Callable[[Emulator], None] | None  # plays them all, and raises Drift
    state: bytes | None = None  # one that came with it


def import_log(
    path: Path,
    settings: Settings,
    out: Path | None,
    player: str,
    unchecked: bool,
    stop: threading.Event,
    on_progress: Callable[[Progress], None],
    on_check: Callable[[str], None] = lambda _: None,
) -> Summary:
    """Checks a log against its screens or checksums, unless `unchecked`, and records it as a run.

    A log that diverges is kept up to the last frame known to agree, and the summary's `error` says so.
    """
    if not path.is_file():
        raise BadInput(f"There is no log file at {path}. Give a PyBoy .replay or an inputs.csv.")
    refuse_foreign(path)
    movie, beside = is_replay(path), RunFolder(path.parent)
    if not movie and not settings.cartridge and beside.cartridge.is_file():
        settings = settings.model_copy(update={"cartridge": beside.cartridge.absolute()})
    cartridge = load_cartridge(settings.cartridge, settings.seed, settings.symbols)
    require_goal(settings, cartridge)
    folder = RunFolder(out or RUNS / run_name(settings, cartridge))
    folder.require_unused()
    log = (_read_movie if movie else _read_csv)(path, cartridge, settings.max_frames)
    if not any(press.frames for press in log.presses):
        raise BadInput(f"{path} holds no presses.")
    start = read_limited(settings.state, "state", MAX_STATE_BYTES) if settings.state else log.state

    def give_up_if_asked(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt  # nothing is written yet

    def trial(sound: bool) -> Drift | None:
        if unchecked or log.check is None:
            return None
        on_check(f"Checking that {path} repeats {'with' if sound else 'without'} sound emulated.")
        with closing(_switch_on(cartridge, start, sound)) as emulator:
            emulator.on_change = give_up_if_asked
            try:
                log.check(emulator)
            except Drift as drift:
                return drift
        return None

    # PyBoy emulates sound unless told not to, and that changes some games' random numbers.
    sound, drift = False, trial(False)
    if drift and ((other := trial(True)) is None or other.last_good > drift.last_good):
        sound, drift = True, other
    if drift and not drift.last_good:
        raise BadInput(
            f"{path} {drift}. Give the cartridge that it was played on, and with --state the state or "
            "battery save that it began from."
        )
    with closing(_switch_on(cartridge, start, sound)) as emulator:
        state = start and emulator.save_state()
    if state and not settings.state:
        settings = settings.model_copy(update={"state": path.absolute()})
    with folder.locked():
        recording = Recording(source=log.source, player=player, sound=sound)
        manifest = begin_run(folder, settings, cartridge, recording, state)
        with Recorder(folder, manifest, cartridge, on_progress) as recorder:
            end = drift.last_good if drift else settings.max_frames
            for buttons, frames in log.presses:
                if stop.is_set():
                    return recorder.finish("The import was stopped.")
                recorder.run(Press(buttons, min(frames, end - recorder.emulator.frame)))
            return recorder.finish(drift and f"The log {drift}.")


def _switch_on(cartridge: Cartridge, start: bytes | None, sound: bool) -> Emulator:
    """An emulator at the log's start. Unlike `play --state` it runs no frame, which would shift the log."""
    if start and (ram := saved_ram(start)):
        cartridge.adapter.check_battery_save(ram)
        return Emulator(cartridge.image, battery_save=ram, sound=sound)
    emulator = Emulator(cartridge.image, sound=sound)
    if start is not None:
        try:
            emulator.load_state(upgrade_state(start, cartridge.image))
        except ValueError as error:
            raise BadInput(f"The state that the log begins from does not load: {error}.") from None
        cartridge.adapter.check_state(cartridge.image, emulator)
    return emulator


def _read_csv(path: Path, _: Cartridge, last_frame: int) -> _Log:
    beside = RunFolder(path.parent)
    presses, checksums = list(read_presses(path, last_frame)), list(read_checksums(beside.checksums))

    def check(emulator: Emulator) -> None:
        for press in checked(presses, emulator, iter(checksums)):
            emulator.run(press)

    state = (
        read_limited(beside.start_state, "state", MAX_STATE_BYTES) if beside.start_state.exists() else None
    )
    return _Log("inputs.csv", presses, check if checksums else None, state)


def _read_movie(path: Path, cartridge: Cartridge, last_frame: int) -> _Log:
    movie = read_replay(path)
    if movie.cartridge_sha256 != hashlib.sha256(cartridge.image).digest():
        raise BadInput(
            f"{path} was recorded on another image (SHA-256 {movie.cartridge_sha256[:32].hex()}) than this "
            f"one of {cartridge.adapter.name}. Give that one as CARTRIDGE."
        )
    if movie.entries and movie.entries[-1].frame > last_frame:
        raise BadInput(f"{path} has {movie.entries[-1].frame:,} frames, and --max-frames is {last_frame:,}.")
    presses = list(_presses(movie.entries))

    def check(emulator: Emulator) -> None:
        last_good = 0
        for (buttons, frames), entry in zip(presses, movie.entries, strict=True):
            emulator.run(Press(buttons, max(0, frames - LEAD_IN)))
            for _ in range(min(frames, LEAD_IN)):
                emulator.run(Press(buttons, 1), render=True)
            if entry.frame > LEAD_IN:
                if fingerprint(np.array(emulator.screen())) != entry.screen_hash:
                    raise Drift(entry.frame, last_good, "its screen is not what was recorded")
                last_good = entry.frame
            if entry.loads_state:
                raise Drift(entry.frame, last_good, "a state was loaded there, which no press can repeat")

    return _Log("replay", presses, check, movie.state)


def _presses(entries: list[MovieFrame]) -> Iterator[Press]:
    """For each entry, the press that leads up to it."""
    frame, held = 0, frozenset[str]()
    for entry in entries:
        yield Press(held, entry.frame - frame)
        frame, held = entry.frame, entry.held
