"""`tallgrass record`: a person plays in a window, and the presses are recorded as a run."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...bridge.controls import Press
from ...bridge.io.errors import BadInput
from ...envs.emulator.clocks import FRAME_SECONDS, RealtimeClock
from ...envs.emulator.window import PlayWindow
from ...games.cartridge import load_cartridge
from ..replay.starts import on_its_cartridge, read_start
from ..run.folder import RunFolder
from ..run.launch import RUNS, require_goal, run_name
from ..run.playthrough import Progress
from ..run.provenance import find_cartridge, require_same_emulator
from ..run.records import Recording, Summary
from ..settings import Settings
from .recorder import Recorder, begin_run

FAST_FORWARD = 4  # the speed-up while Space is held
CHECKPOINT_SECONDS = 10.0  # each one makes two or three frames late


def record(
    settings: Settings,
    out: Path | None,
    player: str,
    scale: int,
    stop: threading.Event,
    on_progress: Callable[[Progress], None],
) -> Summary:
    """Records a new run until the window is closed. Bad input is refused before anything is written."""
    settings = on_its_cartridge(settings)
    cartridge = load_cartridge(settings.cartridge, settings.seed, settings.symbols)
    require_goal(settings, cartridge)
    folder = RunFolder(out or RUNS / run_name(settings, cartridge))
    folder.require_unused()
    state = settings.state and read_start(settings.state, cartridge, settings.until)
    with closing(PlayWindow(cartridge.adapter.name, scale)) as window, folder.locked():
        manifest = begin_run(folder, settings, cartridge, Recording(source="window", player=player), state)
        with Recorder(folder, manifest, cartridge, on_progress) as recorder:
            return _play_in_window(recorder, window, settings.max_frames, stop)


def resume_recording(
    run: Path,
    moved_to: Path | None,
    scale: int,
    stop: threading.Event,
    on_progress: Callable[[Progress], None],
) -> Summary:
    """Goes on with a recording from its last checkpoint."""
    folder = RunFolder(run)
    manifest = folder.read_manifest()
    if not manifest.recording or manifest.recording.source != "window":
        raise BadInput(f"{run} was not played in a window, and a run has one player. Start a new recording.")
    require_same_emulator(manifest)
    cartridge = find_cartridge(folder, manifest, moved_to)
    if folder.summary.exists() and not folder.checkpoint.exists():
        raise BadInput(f"{folder.checkpoint} is missing, and without it the recording would start over.")
    with (
        closing(PlayWindow(cartridge.adapter.name, scale)) as window,
        folder.locked(),
        Recorder(folder, manifest, cartridge, on_progress) as recorder,
    ):
        return _play_in_window(recorder, window, manifest.settings.max_frames, stop)


def _play_in_window(
    recorder: Recorder, window: PlayWindow, max_frames: int, stop: threading.Event
) -> Summary:
    emulator = recorder.emulator

    def run_slot(press: Press) -> None:
        frames = min(FAST_FORWARD if window.hurrying else 1, max_frames - emulator.frame)
        recorder.run(Press(press.buttons, frames), render=True)
        window.show(emulator.screen())

    clock, save_at = RealtimeClock(run_slot), time.monotonic() + CHECKPOINT_SECONDS
    while emulator.frame < max_frames and not stop.is_set():
        buttons = window.buttons()
        if window.closed:
            break
        if window.paused:
            window.show(emulator.screen())
            time.sleep(FRAME_SECONDS)
            clock = RealtimeClock(run_slot)  # or it would hurry to make up the pause
        else:
            clock.run(Press(buttons, 1))
        if time.monotonic() >= save_at:
            recorder.save()
            save_at = time.monotonic() + CHECKPOINT_SECONDS
    return recorder.finish()
