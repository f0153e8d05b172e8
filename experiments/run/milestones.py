"""The milestones that a run has won."""

from collections.abc import Mapping

from ...bridge.events import MilestoneReached, Recorder
from ...bridge.snapshot import Snapshot


class MilestoneLog:
    """Notes the frame on which each milestone was first seen, and logs an event for it."""

    def __init__(self, record: Recorder, won: Mapping[str, int] | None = None) -> None:
        self._record = record
        self.won = dict(won or {})

    def update(self, now: Snapshot, frame: int) -> None:
        for name in now.milestones:
            if name not in self.won:
                self.won[name] = frame
                self._record(MilestoneReached(name=name))
