"""The game's side of a watched run: it shows the run, and carries out an operator's orders."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from PIL.Image import Image

from ..behavior_trees.trace import tree_shape, tree_statuses
from ..bridge.controls import Press
from ..bridge.events import Event, SubgoalChosen
from ..bridge.game import place_on_screen
from ..bridge.snapshot import Mode, Snapshot
from ..bridge.subgoals import Subgoal
from ..experiments.run.loop import AgentController
from ..experiments.run.pace import Pace
from ..experiments.run.records import RunOutcome
from ..experiments.run.viewer import WatchedRun
from ..planner.runtime.controls import answer_help, give_command, nudge, planner_status
from ..planner.wording import describe
from .orders import CommandOrder, Hold, Intervention, Kind, ModeOrder, Order, Speed, StepOrder, Tell
from .scenes import describe_scene, describe_tree
from .trail import Trail

PICTURE_SECONDS = 0.03  # every other frame, at a console's speed
STATUS_SECONDS = 0.2
UNPACED_STRIDE = 60  # frames between looks for an order
SHORTEST_HOLD = 3  # frames, so that the game sees a quick tap
MOST_HOLDS = 16  # waiting their turn


class Display(Protocol):
    """Where a watched run sends its screen and status, and gets its orders.

    The game's thread calls all of this, so nothing but `next_order` may block once it is open.
    """

    @property
    def speed(self) -> float | None:
        """To start at, as a multiple of a console's. None for unpaced."""
        ...

    def open(self, folder: Path) -> None: ...
    def show_screen(self, screen: Image) -> None: ...
    def show_status(self, status: dict[str, Any]) -> None: ...
    def next_order(self, timeout: float) -> Order | None: ...


class ConsoleController(AgentController):
    """The agent's controller in a watched run. It feeds a display, and obeys the operator between frames.

    It shows only snapshots that the tree has taken, since taking one can change what an adapter knows.
    So until an order helps, the buttons are those of an unwatched run.
    """

    def __init__(self, display: Display, run: WatchedRun) -> None:
        super().__init__(run.agent)
        self._display, self._agent, self._emulator = display, run.agent, run.emulator
        self._record, self._stop, self._interventions = run.record, run.stop, run.interventions
        self._while_paused = run.while_paused
        self._run_status = run.status
        self.pace = Pace(self._run, display.speed, run.frames_on_time, run.frames_late)
        self._games_thread = threading.get_ident()
        self._manual = False  # the operator has the controls
        self._holds: deque[frozenset[str]] = deque(maxlen=MOST_HOLDS)
        self._agents_speed = display.speed
        self._held: frozenset[str] = frozenset()
        self._frames_left: int | None = None  # before a pause
        self._pause_at_subgoal = self._commanded = False
        self._shape = tree_shape(run.agent.tree.root)
        self._area: str | None = None  # in the last status
        self._drawn = 0  # the last frame that was rendered
        self._snapshot: Snapshot | None = None
        self._trail: Trail | None = None
        self._picture_at = self._status_at = 0.0
        self._marks: deque[tuple[float, int]] = deque(maxlen=10)  # times and frames, for the speed

    def begin(self, folder: Path) -> None:
        self._display.open(folder)

    def end(self, outcome: RunOutcome) -> None:
        self._display.show_status({"ended": outcome})

    def note(self, event: Event) -> None:
        if isinstance(event, SubgoalChosen):
            self._trail = None
            if self._pause_at_subgoal:
                self._pause_at_subgoal, self._frames_left = False, 1

    def plan(self, frame: int) -> None:
        if not self._manual:
            super().plan(frame)

    def presses(self) -> Iterator[Press]:
        return self._operator_presses() if self._manual else self._agent_presses()

    def _agent_presses(self) -> Iterator[Press]:
        """The tree's presses in short pieces, until they end or the operator cuts in."""
        game, blackboard = self._agent.game, self._agent.tree.blackboard
        self._commanded = False
        routine = super().presses()
        self._snapshot = game.snapshot()
        if route := blackboard.round.route:
            self._trail = Trail(blackboard.router, route.cost_to_go, self._snapshot)
        for buttons, frames in routine:
            while frames:
                self._obey()
                if self._manual:
                    return
                unpaced = self.pace.times is None and self._frames_left is None
                piece = min(frames, UNPACED_STRIDE if unpaced else 1)
                yield Press(buttons, piece)
                frames -= piece
            if self._commanded and game.mode() is Mode.FREE:
                return

    def _operator_presses(self) -> Iterator[Press]:
        """The buttons that the operator holds, for a few frames."""
        self._snapshot, self._trail = self._agent.game.snapshot(), None
        self._agent.tree.blackboard.note_presser("operator")
        if self._holds:
            self._held = self._holds.popleft()
        for _ in range(SHORTEST_HOLD):
            self._obey()
            yield Press(self._held, 1)

    def keep_showing(self) -> None:
        """Sends the screen and a status if one is due. It is for while no frame runs."""
        if time.monotonic() >= self._status_at and threading.get_ident() == self._games_thread:
            if self._drawn == self._emulator.frame:
                self._display.show_screen(self._emulator.screen())
            self._show_status()

    def _show_status(self) -> None:
        now, frame = time.monotonic(), self._emulator.frame
        self._status_at, self._area = now + STATUS_SECONDS, self._area_on_screen()
        self._marks.append((now, frame))
        then, earlier = self._marks[0]
        tree, planner = self._agent.tree, planner_status(self._agent.planner_runner)
        if self._agent.planner_runner.awaits_client:
            planner["waiting"] = "Waiting for the MCP client's next plan."
        self._display.show_status(
            {
                **self._run_status(),
                "frame": frame,
                "frames_per_second": round((frame - earlier) / (now - then)) if now > then else 0,
                "speed": self.pace.times,
                "paused": self._frames_left == 0,
                "manual": self._manual,
                "interventions": dict(self._interventions),
                "planner": planner,
                "tree": None if self._manual else describe_tree(self._shape, tree_statuses(tree.root)),
                "presser": tree.blackboard.presser,
                "scene": self._scene(),
            }
        )

    def _area_on_screen(self) -> str | None:
        place = self._snapshot and place_on_screen(self._agent.game, self._snapshot)
        return place and place.area

    def _scene(self) -> dict[str, Any] | None:
        if self._snapshot is None:
            return None
        game, trail = self._agent.game, self._trail
        scene = describe_scene(self._snapshot, place_on_screen(game, self._snapshot), game.atlas)
        if scene is None or trail is None or trail.start.position.area != scene["area"]:
            return scene
        here, stepping = self._snapshot.position, self._agent.tree.stepping_from
        if self._snapshot is trail.start and stepping and stepping.area == here.area:
            here = stepping
        return scene | {"route": trail.route(here), "waypoint": trail.waypoint()}

    def _run(self, press: Press) -> None:
        if self._frames_left:
            self._frames_left = max(0, self._frames_left - press.frames)
        now, runner = time.monotonic(), self._agent.planner_runner
        is_due = now >= self._picture_at or self._frames_left == 0
        # After any press the game may stop for a model or an MCP client, and that frame must have been drawn.
        draws = is_due or runner.client is not None or runner.models.is_used
        self._emulator.run(press, draws)
        self._drawn = self._emulator.frame if draws else self._drawn
        if is_due:  # a status goes only with a picture, so that the two are of one moment
            self._picture_at = now + PICTURE_SECONDS
            self._display.show_screen(self._emulator.screen())
            if now >= self._status_at or self._frames_left == 0 or self._area_on_screen() != self._area:
                self._show_status()

    def _obey(self) -> None:
        """Carries out the orders that have come, and waits here while the run is paused."""
        while True:
            if self._stop.is_set():  # the round is played out at once, so that it can be saved
                self._frames_left = None
                self.pace.set(None)
                return
            if paused := self._frames_left == 0:
                self.keep_showing()
            if (order := self._display.next_order(STATUS_SECONDS if paused else 0)) is not None:
                self._carry_out(order)
            elif not paused:
                return
            if paused:
                self._while_paused()
                self.pace.set(self.pace.times)

    def _carry_out(self, order: Order) -> None:
        tree, planner_runner = self._agent.tree, self._agent.planner_runner
        match order:
            case Hold(buttons=buttons) if self._manual:
                self._holds.append(buttons)
            case Tell(order="nudge", text=text):
                self._log("nudge", text)
                nudge(planner_runner, text)
            case Tell(order="answer", text=text):
                self._log("answer", text)
                answer_help(planner_runner, text)
            case CommandOrder(text=str(text)):
                self._command(text, text)
            case CommandOrder(subgoal=subgoal) if subgoal is not None:
                party = self._snapshot.party if self._snapshot else ()
                self._command(subgoal, describe(subgoal, self._agent.game.atlas, party))
            case ModeOrder(order="pause") if self._frames_left is None:
                self._log("pause")
                self._frames_left, self._pause_at_subgoal = 1, False  # one more frame, to draw it
            case ModeOrder(order="play") if self._frames_left is not None or self._pause_at_subgoal:
                self._log("play")
                self._frames_left, self._pause_at_subgoal = None, False
            case StepOrder(frames=frames):
                self._log("step", "to the next subgoal" if frames is None else f"frames: {frames}")
                self._frames_left, self._pause_at_subgoal = frames, frames is None
            case Speed(times=times) if not self._manual:
                self._log("speed", "unpaced" if times is None else f"{times:g} times")
                self.pace.set(times)
            case ModeOrder(order="take_controls") if not self._manual:
                self._log("take_controls")
                tree.drop("The operator took the controls.")
                self._manual, self._held, self._agents_speed = True, frozenset(), self.pace.times
                self.pace.set(1)
            case ModeOrder(order="hand_back") if self._manual:
                self._log("hand_back")
                self._manual = False
                self._holds.clear()
                self.pace.set(self._agents_speed)
            case _:
                pass  # it asks for what is so already

    def _command(self, command: Subgoal | str, label: str) -> None:
        self._log("command", label)
        self._agent.tree.drop("The operator gave a command.")
        give_command(self._agent.planner_runner, command)
        self._commanded = True

    def _log(self, kind: Kind, text: str = "") -> None:
        self._interventions[kind] += 1
        self._record(Intervention(kind=kind, text=text))
        self._status_at = 0
