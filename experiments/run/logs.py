"""The logs of a run while it is written, and the marks that tie a checkpoint or a keyframe to them."""

from contextlib import ExitStack
from typing import Any

from ...bridge.io.files import sync
from ...envs.emulator.input_log import InputLog
from ...envs.emulator.machine import Emulator
from .event_log import EventLog
from .folder import RunFolder
from .keyframes import Keyframe, append_keyframe
from .records import Checkpoint


class RunLogs:
    """A run's input log, event log, keyframes and tree.log, opened where the checkpoint `before` left them.

    The caller holds the folder's lock, and closes them.
    """

    def __init__(
        self, folder: RunFolder, emulator: Emulator, before: Checkpoint, with_tree: bool = False
    ) -> None:
        self._emulator = emulator
        with ExitStack() as files:
            self._inputs_file = files.enter_context(folder.open_log(folder.inputs, before.inputs_bytes))
            self._events_file = files.enter_context(folder.open_log(folder.events, before.events_bytes))
            self._keyframes_file = files.enter_context(
                folder.open_spare_log(folder.keyframes, before.keyframes_bytes)
            )
            self.tree_file = (
                files.enter_context(folder.open_spare_log(folder.tree, before.tree_bytes))
                if with_tree
                else None
            )
            self.close = files.pop_all().close
        self._inputs, self.events = InputLog(self._inputs_file), EventLog(self._events_file)
        emulator.on_change = self._inputs.change

    def flush(self) -> None:
        if self.tree_file:
            self.tree_file.flush()
        self._inputs_file.flush()

    def keep_keyframe(self, game: dict[str, Any], state: bytes) -> None:
        self.flush()
        frame, held = self._emulator.frame, sorted(self._emulator.held)
        append_keyframe(self._keyframes_file, Keyframe(frame, held, self._inputs_file.tell(), game, state))

    def checkpoint(self, **fields: Any) -> Checkpoint:
        """Syncs the logs to disk, and returns a checkpoint with their lengths and these other fields."""
        return Checkpoint(
            frame=self._emulator.frame,
            held=tuple(sorted(self._emulator.held)),
            inputs_bytes=sync(self._inputs_file),
            events_bytes=sync(self._events_file),
            keyframes_bytes=sync(self._keyframes_file),
            tree_bytes=sync(self.tree_file) if self.tree_file else 0,
            **fields,
        )

    def end(self) -> None:
        self._inputs.end(self._emulator.frame)
        self.flush()
        sync(self._inputs_file)
        sync(self._events_file)
