"""A clock for the model layer that moves only when a client sleeps, so that no test waits or is timed."""

import asyncio
from types import SimpleNamespace

from tallgrass.bridge import mailbox
from tallgrass.planner.llm import client


class FakeClock:
    """`sleeps` are the pauses between tries, in seconds. `on_sleep` is called during each."""

    def __init__(self, monkeypatch):
        self.now, self.sleeps, self.on_sleep = 0.0, [], lambda: None
        for module in (client, mailbox):
            monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=lambda: self.now))
        monkeypatch.setattr(client, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": self._sleep}))

    async def _sleep(self, seconds):
        self.now += seconds
        self.sleeps.append(seconds)
        self.on_sleep()
        await asyncio.sleep(0)
