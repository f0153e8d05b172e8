"""`--clock realtime`: pacing an emulator to a real console's speed. `fast` and `pause` run it unpaced."""

import time
from collections.abc import Callable

from ...bridge.controls import FRAMES_PER_SECOND, Press

FRAME_SECONDS = 1 / FRAMES_PER_SECOND
MAX_CATCH_UP_FRAMES = 60


class RealtimeClock:
    """Runs presses one frame at a time on a fixed schedule, and counts the frames on time and late.

    A frame is on time if it is done when its slot in the schedule ends.
    """

    def __init__(
        self,
        run: Callable[[Press], None],
        now: Callable[[], float] = time.perf_counter,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._run, self._now, self._sleep = run, now, sleep
        self._slot_start: float | None = None
        self.on_time = 0
        self.late = 0

    def run(self, press: Press) -> None:
        one_frame = Press(press.buttons, 1)
        start = self._now() if self._slot_start is None else self._slot_start
        for _ in range(press.frames):
            early = start - self._now()
            if early > 0:
                self._sleep(early)
            elif (missed := int(-early / FRAME_SECONDS)) > MAX_CATCH_UP_FRAMES:
                # After a long stall the game goes on at its own speed; the slots it missed still count.
                self.late += missed
                start += missed * FRAME_SECONDS
            self._run(one_frame)
            start += FRAME_SECONDS
            if self._now() <= start:
                self.on_time += 1
            else:
                self.late += 1
        self._slot_start = start
