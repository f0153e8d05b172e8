import pytest
from tallgrass.bridge.controls import hold, wait
from tallgrass.envs.emulator.clocks import FRAME_SECONDS, RealtimeClock


class Bench:
    """A clock on invented time, in which a frame takes a millisecond to emulate."""

    def __init__(self):
        self.now, self.starts, self.presses = 100.0, [], []
        self.clock = RealtimeClock(self.emulate, lambda: self.now, self.spend)

    def spend(self, seconds):
        self.now += seconds

    def emulate(self, press):
        self.starts.append(self.now)
        self.presses.append(press)
        self.spend(0.001)


def test_frames_keep_to_the_schedule_across_presses():
    bench = Bench()
    for _ in range(100):
        bench.clock.run(hold("a", frames=6))
        bench.spend(0.005)
    assert bench.presses == [hold("a", frames=1)] * 600
    assert bench.starts == pytest.approx([100 + frame * FRAME_SECONDS for frame in range(600)])
    assert (bench.clock.on_time, bench.clock.late) == (600, 0)


def test_a_short_stall_makes_frames_late_and_is_made_up():
    bench = Bench()
    bench.clock.run(wait(10))
    bench.spend(3.5 * FRAME_SECONDS)
    bench.clock.run(wait(10))
    assert (bench.clock.on_time, bench.clock.late) == (18, 2)
    assert bench.starts[-1] == pytest.approx(100 + 19 * FRAME_SECONDS)


def test_a_long_stall_is_counted_and_not_raced_through():
    bench = Bench()
    bench.clock.run(wait(1))
    bench.spend(601.5 * FRAME_SECONDS)
    bench.clock.run(wait(11))
    assert bench.clock.late == 600
    assert bench.starts[-1] - bench.starts[1] > 9 * FRAME_SECONDS
