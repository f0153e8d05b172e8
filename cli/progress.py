"""Live progress on stderr: a status that redraws itself on a terminal, and plain lines elsewhere."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rich.console import Console
from rich.live import Live
from rich.text import Text

from ..bridge.controls import game_time
from .terminal import printable

if TYPE_CHECKING:
    from ..experiments.run.playthrough import Progress

PLAIN_LINE_SECONDS = 15


class ProgressDisplay:
    """Shows a run's milestones and current subgoal. Give its `update` to the run as `on_progress`."""

    def __init__(self, console: Console | None = None, show_choices: bool = False) -> None:
        self._show_choices = show_choices
        self._console = console or Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._latest: Progress | None = None
        self._first_frame = 0
        self._began = self._last_line = time.monotonic()
        self._live = Live(
            console=self._console, get_renderable=self._status, refresh_per_second=2, transient=True
        )
        self.folder: Path | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._live.stop()

    def update(self, progress: "Progress") -> None:
        """Takes the latest progress. It runs in the main loop, so it only prints what is new."""
        known, self._latest = self._latest, progress
        if known is None:
            self.folder, self._first_frame, self._began = progress.folder, progress.frame, time.monotonic()
            if self._console.is_terminal:  # not before, since it would garble a download's own bar
                self._live.start()
            self._line(f"Writing the run to {progress.folder}. Ctrl-C saves and stops.")
        elif len(progress.milestones) > len(known.milestones):
            for name in list(progress.milestones)[len(known.milestones) :]:
                self._line(f"{game_time(progress.milestones[name])}  {name}", style="bold green")
        elif self._show_choices:
            if progress.subgoals > known.subgoals:
                self._line(f"{game_time(progress.frame)}  {progress.subgoal}")
                self._line(f"         {progress.reason}", style="dim")
        elif time.monotonic() - self._last_line > PLAIN_LINE_SECONDS and not self._live.is_started:
            self._line(f"{game_time(progress.frame)}  {progress.subgoal}")

    def _line(self, text: str, style: str = "") -> None:
        self._last_line = time.monotonic()
        with suppress(OSError):  # the terminal may close before its signal comes
            self._console.print(Text(printable(text), style), soft_wrap=True)

    def _status(self) -> Text:
        if (progress := self._latest) is None:
            return Text()
        speed = (progress.frame - self._first_frame) / max(time.monotonic() - self._began, 0.5)
        return Text.assemble(
            (game_time(progress.frame), "bold"),
            f"  {printable(progress.subgoal) or 'Waiting for the first subgoal'}\n",
            (f"         {printable(progress.reason)}\n", "italic"),
            (f"         frame {progress.frame:,}, {speed:,.0f} a second", "dim"),
            no_wrap=True,
            overflow="ellipsis",
        )
