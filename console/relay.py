"""The server's process for a watched run: screens and statuses come down a pipe, and orders go up it."""

import asyncio
import os
import socket
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from PIL.Image import Image

from ..bridge.io.errors import BadInput
from ..bridge.io.signals import ignore_the_terminal
from .access import Links
from .server import make_server

NICENESS = 5  # the game comes first
LAST_WORDS_SECONDS = 0.5  # for viewers to get the final status
RELOAD_SECONDS = 3.0  # without a page, after which the last one has been left
STAY, STAYING = "stay", "staying"  # down the pipe once the run has ended, and up it if a page is open


def serve_watched_run(pipe: Connection, listener: socket.socket, links: Links, folder: Path) -> None:
    """The server process's main function. It ends when the run says so or dies, and ignores Ctrl-C."""
    ignore_the_terminal()
    warnings.filterwarnings("ignore", "Using SDL2 binaries")
    # The game's process imports this module too, and has no use for these.
    from .live import Broadcast, png
    from .past.decisions import describe_agent
    from .routes import make_app
    from .run_index import RunIndex

    if hasattr(os, "nice"):
        os.nice(NICENESS)

    def send_order(order: object) -> None:
        with suppress(OSError):
            pipe.send(order)

    def with_agent(status: dict[str, Any]) -> dict[str, Any]:
        """The panels that are read from the log, as they are for a past moment."""
        with suppress(BadInput, OSError), run.history() as history:
            if "frame" in status:
                return status | {"agent": describe_agent(history, history.line_after(status["frame"]))}
        return status

    def stay_for_pages() -> None:
        if broadcast.pages:
            send_order(STAYING)
            seen = time.monotonic()
            while time.monotonic() < seen + RELOAD_SECONDS and not pipe.poll(LAST_WORDS_SECONDS):
                seen = time.monotonic() if broadcast.pages else seen

    index, broadcast, loop = RunIndex(folder), Broadcast(send_order), asyncio.new_event_loop()
    run, server = index.open(index.cards()[0]["id"]), make_server(make_app(index, links, broadcast))
    with ThreadPoolExecutor(1) as thread:  # on the main thread, uvicorn would take over the signals
        serving = thread.submit(loop.run_until_complete, server.serve([listener]))
        try:
            shown = None
            while (message := pipe.recv()) not in (None, STAY):
                if not isinstance(message, Image):
                    loop.call_soon_threadsafe(broadcast.show_status, with_agent(message))
                elif message != shown:
                    shown = message
                    loop.call_soon_threadsafe(broadcast.show_screen, png(message))
            time.sleep(LAST_WORDS_SECONDS)
            if message == STAY:
                stay_for_pages()
        except (EOFError, OSError):
            pass
        finally:
            server.should_exit = True
        serving.result()
