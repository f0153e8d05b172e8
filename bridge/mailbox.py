"""The mailbox between the planner and the game loop: a plan asked for at frame f lands at f + latency."""

import asyncio
import inspect
import math
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import closing
from enum import StrEnum
from typing import Generic, TypeVar

from .controls import FRAMES_PER_SECOND

Plan = TypeVar("Plan")

_POLL_SECONDS = 0.1


class Clock(StrEnum):
    """The modes of `--clock`: how the planner's thinking time maps to game time."""

    FAST = "fast"  # unpaced: wait for the reply, then let the game play through its latency
    REALTIME = "realtime"  # the game goes on while the planner thinks
    PAUSE = "pause"  # the game waits, so there is no latency


class Mailbox(Generic[Plan]):
    """Runs a request for a plan on another thread, and delivers the plan once its latency has passed.

    It holds one request at a time, and only the game's thread may call it.

    `latency` is in frames. With None, a plan that is awaited takes as long as it really took, and any other
    lands at once. With a number, the frame on which a plan lands never depends on the wall clock: in real
    time, the game waits for a reply that is later than that. `interrupted` ends any such wait. `paused` gives
    the seconds so far that are nobody's latency, such as a server's outages.
    """

    def __init__(
        self,
        clock: Clock,
        latency: int | None = None,
        interrupted: Callable[[], bool] = lambda: False,
        paused: Callable[[], float] = lambda: 0.0,
    ) -> None:
        self._clock = clock
        self._latency = 0 if clock is Clock.PAUSE else latency
        self._interrupted, self._paused = interrupted, paused
        self._reply: Future[Plan] | None = None
        self._due = 0
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        """The planner is still working on a request."""
        return self._reply is not None and not self._reply.done()

    @property
    def failed(self) -> bool:
        """The request ended in an error, which `collect` will raise."""
        return self._reply is not None and self._reply.done() and self._reply.exception() is not None

    def delays(self, awaited: bool) -> bool:
        """Whether a plan, awaited or not, lands later than it is asked for."""
        return awaited if self._latency is None else self._latency > 0

    def post(self, frame: int, plan: Plan | Awaitable[Plan]) -> None:
        """Starts a request at this frame, in place of any that is under way."""
        due = frame + (self._latency or 0)
        if not inspect.isawaitable(plan):
            self.hold(due, plan)
            return
        self.cancel()
        started = self._now()
        self._reply, self._due = self._start(plan), due
        if self._clock is not Clock.REALTIME:
            self._wait(self._reply)
            if self._latency is None:
                self._due += math.ceil((self._now() - started) * FRAMES_PER_SECOND)

    def hold(self, due: int, plan: Plan) -> None:
        """Keep a finished plan until this frame."""
        self.cancel()
        self._reply, self._due = Future(), due
        self._reply.set_result(plan)

    def held(self) -> tuple[int, Plan] | None:
        """What `hold` needs to put a finished plan back after a restart."""
        if self._reply is None or not self._reply.done() or self.failed:
            return None
        return self._due, self._reply.result()

    def collect(self, frame: int) -> Plan | None:
        """The plan, once, if it has landed. Raises what the planner raised."""
        reply = self._reply
        if reply is None or frame < self._due:
            return None
        if self._latency is not None:
            self._wait(reply)
        if not reply.done():
            return None
        self._reply = None
        return reply.result()

    def cancel(self) -> None:
        if self._reply is not None:
            self._reply.cancel()
            self._reply = None

    def close(self) -> None:
        self.cancel()
        if self._loop is not None and self._thread is not None:
            wait([asyncio.run_coroutine_threadsafe(_wind_down(), self._loop)], timeout=5)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join(timeout=5)
            if not self._thread.is_alive():
                self._loop.close()
            self._loop = self._thread = None

    def _now(self) -> float:
        return time.perf_counter() - self._paused()

    def _wait(self, reply: Future[Plan]) -> None:
        while not reply.done() and not self._interrupted():
            wait([reply], timeout=_POLL_SECONDS)

    def _start(self, plan: Awaitable[Plan]) -> Future[Plan]:
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._thread = threading.Thread(target=self._loop.run_forever, name="planner", daemon=True)
            self._thread.start()

        async def think() -> Plan:
            return await plan

        return asyncio.run_coroutine_threadsafe(plan if inspect.iscoroutine(plan) else think(), self._loop)


def wait_for(plan: Awaitable[Plan], interrupted: Callable[[], bool]) -> Plan | None:
    """Blocks for the result, or returns None if interrupted. The caller's thread may run an event loop."""
    with closing(Mailbox[Plan](Clock.PAUSE, interrupted=interrupted)) as mailbox:
        mailbox.post(0, plan)
        return mailbox.collect(0)


async def _wind_down() -> None:
    """Let cancelled requests log themselves and close their connections."""
    await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}), return_exceptions=True)
