import asyncio
import threading
from contextlib import closing
from itertools import count

import pytest
from tallgrass.bridge import mailbox as module
from tallgrass.bridge.mailbox import Clock, Mailbox


async def think(gate=None):
    while gate and not gate.is_set():
        await asyncio.sleep(0.001)
    return "plan"


@pytest.mark.parametrize("clock", list(Clock))
def test_an_instant_plan_has_no_latency_and_lands_once(clock):
    mailbox = Mailbox(clock)
    mailbox.post(7, "plan")
    assert [mailbox.collect(7), mailbox.collect(7)] == ["plan", None]


@pytest.mark.parametrize("clock", [Clock.FAST, Clock.REALTIME])
@pytest.mark.parametrize("plan", [lambda: "plan", think])
def test_a_fixed_latency_fixes_the_frame(clock, plan):
    with closing(Mailbox(clock, 30)) as mailbox:
        mailbox.post(100, plan())
        assert [mailbox.collect(129), mailbox.collect(130)] == [None, "plan"]


def test_the_paused_game_loses_no_frames():
    with closing(Mailbox(Clock.PAUSE, 30)) as mailbox:
        mailbox.post(100, think())
        assert mailbox.collect(100) == "plan"


def test_the_fast_clock_charges_measured_seconds_as_frames(monkeypatch):
    monkeypatch.setattr(module.time, "perf_counter", count(step=2).__next__)
    with closing(Mailbox(Clock.FAST)) as mailbox:
        mailbox.post(100, think())
        assert [mailbox.collect(219), mailbox.collect(220)] == [None, "plan"]


def test_in_real_time_nothing_waits_for_the_planner():
    gate = threading.Event()
    with closing(Mailbox(Clock.REALTIME)) as mailbox:
        mailbox.post(0, think(gate))
        assert mailbox.collect(10_000) is None
        assert mailbox.held() is None
        gate.set()
        assert next(plan for frame in count() if (plan := mailbox.collect(frame))) == "plan"


def test_cancelling_stops_the_thought():
    started, cancelled = threading.Event(), threading.Event()

    async def forever():
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    with closing(Mailbox(Clock.REALTIME)) as mailbox:
        mailbox.post(0, forever())
        assert started.wait(30)
        mailbox.cancel()
        assert cancelled.wait(30)
        assert mailbox.collect(1) is None


def test_an_interruption_ends_the_wait():
    with closing(Mailbox(Clock.FAST, 0, interrupted=lambda: True)) as mailbox:
        mailbox.post(0, think(threading.Event()))
        assert mailbox.collect(0) is None


def test_a_planners_error_reaches_the_game_thread():
    async def broken():
        raise KeyError("oops")

    with closing(Mailbox(Clock.PAUSE)) as mailbox:
        mailbox.post(0, broken())
        with pytest.raises(KeyError):
            mailbox.collect(0)
