"""The interface through which a run is watched and steered. The console implements it."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ...bridge.events import Event, Recorder
from ...envs.emulator.machine import Emulator
from ..agent import Agent
from .loop import Controller
from .pace import Pace
from .records import RunOutcome

HELP = ("nudge", "command", "answer", "take_controls")  # the kinds of intervention that change the play


@dataclass(frozen=True)
class WatchedRun:
    """The parts of a run that a viewer may use, on the game's thread only."""

    agent: Agent
    emulator: Emulator
    record: Recorder
    stop: threading.Event
    interventions: Counter[str]  # by kind; the viewer counts its own here, and the run stores them
    frames_on_time: int  # these two: before this resume
    frames_late: int
    status: Callable[[], dict[str, Any]]  # JSON: the goals, the milestones won, and so on
    while_paused: Callable[[], None] = lambda: None  # to be called often


class WatchedController(Controller, Protocol):
    """A controller that stands in for the agent's, to show the run and to let an operator step in."""

    @property
    def pace(self) -> Pace:
        """Every press is run through it."""
        ...

    def begin(self, folder: Path) -> None:
        """The run's folder exists, and the first frame is about to run."""
        ...

    def note(self, event: Event) -> None:
        """Called with every event that the run logs."""
        ...

    def keep_showing(self) -> None:
        """Called often, from any thread, while the game waits for a model."""
        ...

    def end(self, outcome: RunOutcome) -> None:
        """The summary has been written."""
        ...


class Viewer(Protocol):
    """What `play` and `resume` take in order to have a run watched."""

    def attach(self, run: WatchedRun) -> WatchedController:
        """Called once, before anything is written. The run may still be refused after it."""
        ...


def is_assisted(interventions: Mapping[str, int], clock: str) -> bool:
    """Whether an operator could have changed the play.

    In real time a change of pace counts too, since it changes how long the planner has to think.
    """
    return any(count and (kind in HELP or clock == "realtime") for kind, count in interventions.items())
