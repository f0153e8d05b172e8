"""Writes a run folder from presses that the agent did not choose."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from ...bridge.controls import Press
from ...bridge.events import MilestoneReached
from ...envs.emulator.checksums import ChecksumLog
from ...envs.emulator.machine import Emulator
from ...games.cartridge import Cartridge
from ..replay.verify import emulator_at_start
from ..run.folder import RunFolder
from ..run.keyframes import KEYFRAME_EVERY
from ..run.launch import write_starting_files
from ..run.logs import RunLogs
from ..run.playthrough import LOOK_EVERY, Progress
from ..run.provenance import describe_run
from ..run.records import Checkpoint, Manifest, Recording, RunEnded, Summary
from ..settings import Settings


def begin_run(
    folder: RunFolder, settings: Settings, cartridge: Cartridge, recording: Recording, state: bytes | None
) -> Manifest:
    """Writes a recording's manifest and starting files. The caller holds the folder's lock."""
    folder.require_unused()
    described = describe_run(settings.model_copy(update={"planner": "none"}), cartridge)
    manifest = described.model_copy(update={"recording": recording, "policy_sha256": {}})
    folder.write(folder.manifest, manifest)
    write_starting_files(folder, cartridge, state)
    return manifest


class Recorder:
    """A context manager that runs presses and writes a run's logs, keyframes, checkpoint and summary.

    It resumes from the folder's checkpoint, if there is one.
    """

    def __init__(
        self,
        folder: RunFolder,
        manifest: Manifest,
        cartridge: Cartridge,
        on_progress: Callable[[Progress], None],
    ) -> None:
        self._folder, self._manifest, self._on_progress = folder, manifest, on_progress
        self._began, self._open = time.perf_counter(), ExitStack()
        self._before, state = folder.read_checkpoint() or (Checkpoint(), None)
        folder.require_logs(self._before)
        self.emulator: Emulator = emulator_at_start(folder, manifest, cartridge.image)
        self._game = cartridge.adapter.make_game(cartridge.image, self.emulator, manifest.settings.seed)
        if state:
            self.emulator.load_state(state, self._before.frame, frozenset(self._before.held))
        self._milestones = dict(self._before.milestones)

    def __enter__(self) -> Self:
        self._open.callback(self.emulator.close)
        self._folder.summary.unlink(missing_ok=True)
        self._logs = RunLogs(self._folder, self.emulator, self._before)
        self._open.callback(self._logs.close)
        self._checksums = ChecksumLog(self._folder.checksums, self.emulator)
        self._look()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def run(self, press: Press, render: bool = False) -> None:
        emulator, end = self.emulator, self.emulator.frame + press.frames
        while emulator.frame < end:
            frames = min(end - emulator.frame, LOOK_EVERY - emulator.frame % LOOK_EVERY)
            emulator.run(Press(press.buttons, frames), render)
            self._checksums.note()
            if emulator.frame % LOOK_EVERY == 0:
                self._look()
            if emulator.frame % KEYFRAME_EVERY == 0:
                self._logs.keep_keyframe(self._game.state(), emulator.save_state())

    def save(self) -> None:
        checkpoint = self._logs.checkpoint(wall_seconds=self._wall_seconds(), milestones=self._milestones)
        self._folder.write_checkpoint(checkpoint, self.emulator.save_state())

    def finish(self, error: str | None = None) -> Summary:
        self._look()
        self.save()
        outcome = "reached" if self._manifest.settings.until in self._milestones else "stopped"
        self._logs.events.write(RunEnded(outcome=outcome), self.emulator.frame)
        self._logs.end()
        summary = Summary(
            game=self._manifest.game,
            outcome=outcome,
            error=error,
            frames=self.emulator.frame,
            wall_seconds=round(self._wall_seconds(), 3),
            setup_seconds=0.0,
            planner_wait_frames=0,
            model_calls=0,
            milestones=self._milestones,
            decisions={},
            steps={},
            policy_share=None,
            on_time_share=None,
            wram_sha256=self.emulator.wram_sha256(),
        )
        self._folder.write(self._folder.summary, summary)
        return summary

    def _wall_seconds(self) -> float:
        return self._before.wall_seconds + time.perf_counter() - self._began

    def _look(self) -> None:
        """Logs any new milestone, and reports progress."""
        frame = self.emulator.frame
        for name in self._game.snapshot().milestones:
            if name not in self._milestones:
                self._milestones[name] = frame
                self._logs.events.write(MilestoneReached(name=name), frame)
        self._on_progress(Progress(self._folder.path, frame, dict(self._milestones), "Recording", ""))
