"""Random access to a run, finished or not: it loads the last keyframe and replays the presses after it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL.Image import Image

from ...bridge.controls import BUTTONS, Press
from ...bridge.game import place_on_screen
from ...bridge.geography import Position
from ...bridge.io.errors import BadInput
from ...bridge.snapshot import Snapshot
from ..run.folder import RunFolder
from ..run.keyframes import KEYFRAME_EVERY, Keyframe, keyframe_before
from ..run.provenance import find_cartridge, require_same_emulator
from .verify import emulator_at_start

MAX_REPLAY_FRAMES = 5 * KEYFRAME_EVERY  # frames, for one moment
LOOK_EVERY = 120  # frames between snapshots; an adapter reports the last position that it could trust
MAX_ROW_BYTES = 80  # bytes


@dataclass(frozen=True)
class Moment:
    """The screen and the game's state at one frame of a run."""

    frame: int
    screen: Image
    snapshot: Snapshot
    place: Position | None  # where the screen shows the player


class ReplaySeeker:
    """Seeks to frames of one run, on an emulator of its own. Only one thread may use it at a time."""

    def __init__(self, folder: RunFolder, cartridge: Path | None = None) -> None:
        manifest = folder.read_manifest()
        require_same_emulator(manifest)
        loaded = find_cartridge(folder, manifest, cartridge)
        self._folder, self.goals = folder, loaded.adapter.milestones
        self._emulator = emulator = emulator_at_start(folder, manifest, loaded.image)
        self.game = loaded.adapter.make_game(loaded.image, emulator, manifest.settings.seed)
        self._start = Keyframe(0, [], 0, self.game.state(), emulator.save_state())
        self._inputs_bytes = 0  # of the rows that have been pressed
        self._wanted: frozenset[str] = frozenset()  # what the last of them holds

    def moment(self, frame: int) -> Moment:
        """The screen after this many frames, and what the game's memory shows then."""
        frame, emulator = max(frame, 2), self._emulator
        lead_in = frame - 2  # PyBoy draws the window one row out in the first frame that it renders
        keyframe = keyframe_before(self._folder.keyframes, lead_in) or self._start
        going_on = keyframe.frame < emulator.frame <= lead_in
        if frame - (emulator.frame if going_on else keyframe.frame) > MAX_REPLAY_FRAMES:
            raise BadInput("The run has no keyframe near that moment: its keyframes.bin is missing or cut.")
        if not going_on:
            self._load(keyframe)
        for at, buttons, read in self._rows():
            if at >= frame:
                break
            self._run_to(at, lead_in)
            self._wanted, self._inputs_bytes = buttons, read
        self._run_to(frame, lead_in)
        snapshot = self.game.snapshot()
        return Moment(frame, emulator.screen(), snapshot, place_on_screen(self.game, snapshot))

    def rewind(self) -> None:
        """Goes back to frame 0. Call it when a resumed run has rewritten the end of its logs."""
        self._load(self._start)

    def close(self) -> None:
        self._emulator.close()

    def _load(self, keyframe: Keyframe) -> None:
        self._wanted, self._inputs_bytes = frozenset(keyframe.held), keyframe.inputs_bytes
        try:
            self._emulator.load_state(keyframe.state, keyframe.frame, self._wanted)
            self.game.restore(keyframe.game)
        except (KeyError, TypeError, ValueError):
            self._emulator.frame = 0  # so that the next moment loads afresh
            raise BadInput(f"The keyframe at frame {keyframe.frame} is damaged.") from None

    def _run_to(self, end: int, lead_in: int) -> None:
        emulator = self._emulator
        while (now := emulator.frame) < end:
            stop = now + 1 if now >= lead_in else min(end, lead_in, (now // LOOK_EVERY + 1) * LOOK_EVERY)
            emulator.run(Press(self._wanted, stop - now), render=now >= lead_in)
            if stop % LOOK_EVERY == 0:
                self.game.snapshot()

    def _rows(self) -> Iterator[tuple[int, frozenset[str], int]]:
        """The frame, buttons and end offset of each complete row of inputs.csv that is not yet replayed."""
        with self._folder.inputs.open("rb") as file:
            file.seek(self._inputs_bytes)
            if self._inputs_bytes == 0:
                file.readline(MAX_ROW_BYTES)
            while (row := file.readline(MAX_ROW_BYTES)).endswith(b"\n"):
                at, _, names = row.decode("ascii", "replace").strip().partition(",")
                buttons = frozenset(names.split("+")) - {""}
                if not (at.isdecimal() and buttons.issubset(BUTTONS)):
                    raise BadInput(f"inputs.csv is damaged after frame {self._emulator.frame}.")
                yield int(at), buttons, file.tell()


def last_logged_frame(folder: RunFolder) -> int:
    """How far a run that is still going can be replayed."""
    if not folder.inputs.exists():
        return 0
    with folder.inputs.open("rb") as file:
        file.seek(max(0, file.seek(0, io.SEEK_END) - 2 * MAX_ROW_BYTES))
        *whole, _ = file.read().split(b"\n")
    at = whole[-1].partition(b",")[0] if whole else b""
    return int(at) if at.isdigit() else 0
