"""Stopping in order on Ctrl-C, a request to terminate, or a closed terminal."""

import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from .user_code import user_frame

# A closed terminal sends SIGHUP on Unix, and SIGBREAK on Windows.
HANGUPS = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
GRACE_SECONDS = 2.0  # that a user's code may hold up a stop
LOOK_SECONDS = 0.5


class Abandoned(KeyboardInterrupt):
    """Raised inside a user's code that holds up a stop. The message names the place."""


class StopRequest(threading.Event):
    """An event that asks a job to save and stop."""

    by_keyboard = True  # no signal but Ctrl-C has come, so the user is still there


@contextmanager
def stop_on_signals() -> Iterator[StopRequest]:
    """Gives an event that a signal sets, so that the process can save. A user's code is not waited for."""
    stop, over, asked = StopRequest(), threading.Event(), threading.Lock()
    deadline = [math.inf]
    terminals = [number for number in (1, 2) if os.isatty(number)]

    def handle(number: int, frame: FrameType | None) -> None:
        if number in HANGUPS:  # a write to a closed terminal fails
            with Path(os.devnull).open("wb") as nowhere:
                for terminal in terminals:
                    os.dup2(nowhere.fileno(), terminal)
        stop.by_keyboard &= number == signal.SIGINT
        if asked.acquire(blocking=False):  # a handler can be entered twice, and the event's lock cannot
            deadline[0] = time.monotonic() + GRACE_SECONDS
            stop.set()
        elif time.monotonic() > deadline[0] and (inside := user_frame(frame)):
            place = f"{inside.f_globals['__name__']}.{inside.f_code.co_qualname}, line {inside.f_lineno}"
            raise Abandoned(f"It was stopped inside {place}, which had not returned.")

    def ask_again() -> None:
        while not over.wait(LOOK_SECONDS):
            if time.monotonic() > deadline[0]:
                _interrupt_main_thread()

    heeded = [one for one in HANGUPS if signal.getsignal(one) != signal.SIG_IGN]  # nohup ignores it
    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM, *heeded)}
    (asking := threading.Thread(target=ask_again, name="stop", daemon=True)).start()
    try:
        yield stop
    finally:
        over.set()
        asking.join()
        for number, handler in previous.items():
            signal.signal(number, handler)


def ignore_the_terminal() -> None:
    """For a helper process, which its parent ends once that has saved."""
    for number in (signal.SIGINT, *HANGUPS):
        signal.signal(number, signal.SIG_IGN)


def _interrupt_main_thread() -> None:
    """On Unix a signal only wakes the thread that gets it."""
    if hasattr(signal, "pthread_kill"):
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)
