"""`--window`: showing a run in an ordinary window."""

import threading
import time
from typing import Self

from .clocks import FRAME_SECONDS
from .machine import Emulator
from .window import PlayWindow

SCALE = 4
ADVICE = "Leave out --window, or look at the run in a browser with --watch."


class RunWindow:
    """Shows each frame that the emulator runs. Closing it stops the run, and its keys press no buttons.

    If it `paces`, the game runs at a console's speed, Space hurries it, and P pauses it.
    """

    def __init__(self, title: str, emulator: Emulator, stop: threading.Event, paces: bool) -> None:
        self._window, self._thread = PlayWindow(title, SCALE, advice=ADVICE), threading.current_thread()
        self._emulator, self._stop, self._paces, self._due = emulator, stop, paces, 0.0
        emulator.on_frame = self._show

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._emulator.on_frame = None
        self._window.close()

    def poll(self) -> None:
        """Takes the window's events. Call it while no frame runs, or the system takes the window for hung."""
        if threading.current_thread() is self._thread:
            self._window.buttons()
            if self._window.closed:
                self._stop.set()

    def _show(self) -> None:
        window, now = self._window, time.perf_counter()
        is_slowed = self._paces and not window.hurrying and not self._stop.is_set()
        if is_slowed:
            time.sleep(max(0.0, self._due - now))
        elif now < self._due - FRAME_SECONDS / 2:
            return  # the screen could not show it
        self._due = (max(self._due, now - FRAME_SECONDS) if is_slowed else now) + FRAME_SECONDS
        window.show(self._emulator.screen())
        self.poll()
        while self._paces and window.paused and not self._stop.wait(FRAME_SECONDS):
            self.poll()
