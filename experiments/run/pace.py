"""The speed of a run against the wall clock, which an operator may change."""

import time
from collections.abc import Callable

from ...bridge.controls import Press
from ...envs.emulator.clocks import RealtimeClock


class Pace:
    """Runs presses at a set speed, and counts the frames that were on time or late.

    `times` is a multiple of a real console's speed, or None for as fast as can be.
    """

    def __init__(self, run: Callable[[Press], None], times: float | None, on_time: int, late: int) -> None:
        self._run, self._clock = run, RealtimeClock(run)
        self._clock.on_time, self._clock.late = on_time, late
        self.set(times)

    @property
    def on_time(self) -> int:
        return self._clock.on_time

    @property
    def late(self) -> int:
        return self._clock.late

    def set(self, times: float | None) -> None:
        """Starts a new schedule, so that a pause before it makes no frame late."""
        self.times = times
        if times is not None:
            counts = self.on_time, self.late
            self._clock = RealtimeClock(
                self._run, lambda: time.perf_counter() * times, lambda seconds: time.sleep(seconds / times)
            )
            self._clock.on_time, self._clock.late = counts

    def run(self, press: Press) -> None:
        if self.times is None:
            self._run(press)
        else:
            self._clock.run(press)
