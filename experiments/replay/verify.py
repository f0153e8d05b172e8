"""Replaying a run's buttons on a fresh emulator, to check it and to film it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from PIL.Image import Image

from ...bridge.controls import Press
from ...bridge.io.errors import BadInput
from ...envs.emulator.checksums import Drift, checked, read_checksums
from ...envs.emulator.input_log import read_presses
from ...envs.emulator.machine import Emulator
from ...envs.emulator.movies import refuse_foreign
from ...envs.emulator.start_states import MAX_STATE_BYTES
from ...games.cartridge import read_limited
from ..run.folder import RunFolder
from ..run.provenance import find_cartridge, require_same_emulator
from ..run.records import Manifest, Summary
from .captions import captions_at
from .video import Video, plan_pictures, write_video


@dataclass(frozen=True)
class Verdict:
    """The result of `replay`."""

    reproduces: bool  # the last frame and its memory are those in the run's summary
    frames: int
    wram_sha256: str
    video_speed: int | None = None  # game seconds to one second of video
    drift: str | None = None  # where and why it was stopped early, at `frames`


def replay(run: Path, *, cartridge: Path | None = None, video: Video | None = None) -> Verdict:
    """Replays a finished run's presses and checks that they end as its summary says. It can write a video.

    `cartridge` is for an image that has moved since the run.
    """
    folder = RunFolder(Path(run))
    emulator, summary = open_replay(folder, cartridge)
    presses = _checked_rows(folder, emulator, summary)
    speed = None
    with closing(emulator):
        try:
            if video:
                frames, speed = plan_pictures(video, summary.frames)
                write_video(video, _pictures(emulator, presses, frames), captions_at(folder.events, frames))
            for press in presses:
                emulator.run(press)
        except Drift as drift:
            return Verdict(False, emulator.frame, emulator.wram_sha256(), drift=f"The replay {drift}.")
        ending = emulator.frame, emulator.wram_sha256()
    return Verdict(ending == (summary.frames, summary.wram_sha256), *ending, speed)


def open_replay(folder: RunFolder, cartridge: Path | None = None) -> tuple[Emulator, Summary]:
    """An emulator at the run's frame 0, and how the run says that it ended."""
    manifest, summary = read_ended(folder)
    return emulator_at_start(folder, manifest, find_cartridge(folder, manifest, cartridge).image), summary


def read_ended(folder: RunFolder) -> tuple[Manifest, Summary]:
    """A run's manifest and summary. Raises BadInput unless it has ended, on the same version of PyBoy."""
    refuse_foreign(folder.path)
    if folder.path.is_file():
        raise BadInput(
            f"{folder.path} is a file, not a run's folder. `tallgrass record --import` makes one of a log."
        )
    manifest, summary = folder.read_manifest(), folder.read_summary()
    if summary is None:
        raise BadInput(f"The run in {folder.path} is still going, or was killed. Let it end, or resume it.")
    require_same_emulator(manifest)
    return manifest, summary


def checked_presses(folder: RunFolder, emulator: Emulator) -> Iterator[Press]:
    """Yields a run's presses, and raises `Drift` where a checksum or the final state differs.

    The caller must run each press on the emulator before asking for the next.
    """
    summary = read_ended(folder)[1]
    yield from _checked_rows(folder, emulator, summary)
    if (emulator.frame, emulator.wram_sha256()) != (summary.frames, summary.wram_sha256):
        passed = (frame for frame, _ in read_checksums(folder.checksums) if frame <= emulator.frame)
        raise Drift(emulator.frame, max(passed, default=0), "it does not end as its summary says")


def _checked_rows(folder: RunFolder, emulator: Emulator, summary: Summary) -> Iterator[Press]:
    return checked(read_presses(folder.inputs, summary.frames), emulator, read_checksums(folder.checksums))


def emulator_at_start(folder: RunFolder, manifest: Manifest, image: bytes) -> Emulator:
    """A new emulator at the run's frame 0: at power-on, or in its start state."""
    emulator = Emulator(image, sound=bool(manifest.recording and manifest.recording.sound))
    if manifest.settings.state:
        try:
            emulator.load_state(read_limited(folder.start_state, "start state", MAX_STATE_BYTES))
        except ValueError as error:
            raise BadInput(f"{folder.start_state} is damaged: {error}.") from None
    return emulator


def _pictures(emulator: Emulator, presses: Iterator[Press], frames: range) -> Iterator[Image]:
    """Runs all the presses, and renders only these frames."""
    # PyBoy draws the window one row out in the first frame that it renders, so one is thrown away.
    wanted = chain(range(max(1, frames.start - 1), frames.start), frames)
    render_at = next(wanted, None)
    for buttons, length in presses:
        end = emulator.frame + length
        while render_at is not None and render_at <= end:
            emulator.run(Press(buttons, render_at - emulator.frame), render=True)
            if render_at in frames:
                yield emulator.screen()
            render_at = next(wanted, None)
        emulator.run(Press(buttons, end - emulator.frame))
