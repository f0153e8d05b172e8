"""The console of a watched run, seen from the game's process.

The server has a process of its own, so that no viewer can hold Python's lock while a frame is due.
"""

import multiprocessing
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Self

from PIL.Image import Image

from ..experiments.run.viewer import WatchedRun
from .access import Links
from .orders import ModeOrder, Order
from .relay import STAY, STAYING, serve_watched_run
from .server import listen
from .watch import ConsoleController

CLOSING_SECONDS, LOOK_SECONDS = 10, 0.1


class LiveRun:
    """The `Viewer` that `--watch` gives a run, and its `Display`: it starts the server and talks to it.

    `announce` gets the links once the run has begun.
    """

    def __init__(
        self,
        announce: Callable[[Links], None],
        port: int = 0,
        public_url: str | None = None,
        speed: float | None = 1,
    ) -> None:
        self.speed, self._announce = speed, announce
        self._listener, self.links = listen(port, public_url)
        self._orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
        self._unsent: dict[str, object] = {}  # the newest on each channel
        self._news = threading.Event()
        self._closing = self._is_staying = False
        self._server: BaseProcess | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()
        if self._server is not None:
            self._closing = True
            self._news.set()
            self._server.join(CLOSING_SECONDS)
            self._server.kill()

    def stay_open(self, stop: threading.Event, on_staying: Callable[[], None]) -> None:
        """Serves the ended run while a page is open, or until `stop`. `on_staying` is told if one is."""
        self._unsent["last"] = STAY
        self._news.set()
        while self._server is not None and self._server.is_alive() and not stop.wait(LOOK_SECONDS):
            if self._is_staying:
                self._is_staying = False
                on_staying()

    def attach(self, run: WatchedRun) -> ConsoleController:
        return ConsoleController(self, run)

    def open(self, folder: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        arguments = far_end, self._listener, self.links, folder
        server = context.Process(target=serve_watched_run, args=arguments, daemon=True)
        server.start()
        self._server = server
        far_end.close()
        self._listener.close()
        for job in (self._send, self._receive):
            threading.Thread(target=job, name="console", daemon=True).start()
        self._announce(self.links)

    def show_screen(self, screen: Image) -> None:
        self._unsent["screen"] = screen
        self._news.set()

    def show_status(self, status: dict[str, Any]) -> None:
        self._unsent["status"] = status
        self._news.set()

    def next_order(self, timeout: float) -> Order | None:
        try:
            return self._orders.get(timeout=timeout)
        except queue.Empty:
            return None

    def _send(self) -> None:
        with suppress(OSError):  # the run goes on without its console
            closing = False
            while not closing:
                self._news.wait()
                self._news.clear()
                closing = self._closing
                for channel in list(self._unsent):
                    self._pipe.send(self._unsent.pop(channel))
            self._pipe.send(None)

    def _receive(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                if (message := self._pipe.recv()) == STAYING:
                    self._is_staying = True
                else:
                    self._orders.put(message)
        if not self._closing:  # the server has died, and nobody could let the run go on
            self._orders.put(ModeOrder(order="hand_back"))
            self._orders.put(ModeOrder(order="play"))
