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

from PIL.Image import Image

from ..bridge.io.signals import ignore_the_terminal
from .access import Links
from .server import make_server

NICENESS = 5  # the game comes first
LAST_WORDS_SECONDS = 0.5  # for viewers to get the final status


def serve_watched_run(pipe: Connection, listener: socket.socket, links: Links, folder: Path) -> None:
    """The server process's main function. It ends when the run says so or dies, and ignores Ctrl-C."""
    ignore_the_terminal()
    warnings.filterwarnings("ignore", "Using SDL2 binaries")
    # The game's process imports this module too, and has no use for these.
    from .live import Broadcast, png
    from .routes import make_app
    from .run_index import RunIndex

    if hasattr(os, "nice"):
        os.nice(NICENESS)

    def send_order(order: object) -> None:
        with suppress(OSError):
            pipe.send(order)

    broadcast, loop = Broadcast(send_order), asyncio.new_event_loop()
    server = make_server(make_app(RunIndex(folder), links, broadcast))
    with ThreadPoolExecutor(1) as thread:  # on the main thread, uvicorn would take over the signals
        serving = thread.submit(loop.run_until_complete, server.serve([listener]))
        try:
            shown = None
            while (message := pipe.recv()) is not None:
                if not isinstance(message, Image):
                    loop.call_soon_threadsafe(broadcast.show_status, message)
                elif message != shown:
                    shown = message
                    loop.call_soon_threadsafe(broadcast.show_screen, png(message))
            time.sleep(LAST_WORDS_SECONDS)
        except (EOFError, OSError):
            pass
        finally:
            server.should_exit = True
        serving.result()
