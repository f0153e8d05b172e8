"""A recorded run of the agent: the hooks that tie the main loop to a run's folder, goal and limits."""

import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...bridge.controls import Press, wait
from ...bridge.events import Event, SubgoalChosen
from ...bridge.io.errors import BadInput, storage_fault
from ...bridge.io.home import without_home
from ...bridge.io.signals import Abandoned
from ...bridge.snapshot import Mode
from ...envs.emulator.checksums import ChecksumLog
from ...envs.emulator.machine import Emulator
from ...envs.emulator.run_window import RunWindow
from ...games.cartridge import Cartridge
from ...planner.config import Interface
from ...planner.llm.errors import CapReached, ModelError
from ...planner.llm.prompting.templates import Templates
from ..agent import assemble_agent
from .checkpoints import Checkpointer
from .client_link import ClientLink, ending_words
from .collector import lighter_collection
from .dropped_calls import keep_dropped_calls, read_dropped_calls
from .folder import RunFolder
from .logs import RunLogs
from .loop import AgentController, main_loop
from .milestones import MilestoneLog
from .pace import Pace
from .records import Checkpoint, Manifest, ModelStop, RunEnded, RunOutcome, RunResumed, Summary, model_stop
from .summary import agent_fields, share
from .viewer import Viewer, WatchedController, WatchedRun, is_assisted

LOOK_EVERY = 120  # frames between looks for a milestone
LONGEST_SCENE = 3600  # frames that the wait at the start is put off for
OUTAGE_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Progress:
    """Where a run stands, as `on_progress` is told."""

    folder: Path
    frame: int
    milestones: dict[str, int]
    subgoal: str  # the last one chosen, in plain words
    reason: str
    subgoals: int = 0  # how many were chosen since the run was started or resumed


class Playthrough:
    """A run from its start or its checkpoint to its next stop.

    Making it checks the settings and writes nothing. `began` is the `perf_counter` time of the command.
    """

    def __init__(
        self,
        manifest: Manifest,
        cartridge: Cartridge,
        folder: RunFolder,
        *,
        start_state: bytes | None,
        saved: tuple[Checkpoint, bytes] | None,
        began: float,
        stop: threading.Event,
        on_progress: Callable[[Progress], None] | None,
        viewer: Viewer | None = None,
        client: ClientLink | None = None,
    ) -> None:
        settings, self._start_wait = manifest.settings, manifest.start_wait_frames
        self._settings, self._folder, self._adapter = settings, folder, cartridge.adapter
        self._stop, self._on_progress, self._began = stop, on_progress, began
        self._client = client
        self._emulator = emulator = Emulator(cartridge.image)
        self._before = before = saved[0] if saved else Checkpoint()
        if state := (saved[1] if saved else start_state):
            emulator.load_state(state, before.frame, frozenset(before.held))
        self._milestones = MilestoneLog(self._record, before.milestones)
        self._scene_frames = before.scene_frames
        self._interventions = Counter(before.interventions)
        self._watched: WatchedController | None = None
        self._window: RunWindow | None = None
        self._chosen = ("", "", 0)
        self._round_began = 0  # a frame
        self._error: str | None = None
        self._stopped_by: ModelStop | None = None
        self._agent = agent = assemble_agent(settings, cartridge, emulator, self._record, self._interrupted)
        self._models, self._outage_seconds = agent.planner_runner.models, 0.0
        self._models.reply_stops = manifest.model_stops.get("reply", 0)
        if self._models.interface and manifest.interface:
            self._models.interface = manifest.interface
        counts = before.frames_on_time, before.frames_late
        if viewer:
            run = WatchedRun(
                agent,
                emulator,
                self._record,
                stop,
                self._interventions,
                *counts,
                self._status,
                self._poll_window,
            )
            self._watched = viewer.attach(run)
        speed = 1 if settings.clock == "realtime" else None
        self._pace = self._watched.pace if self._watched else Pace(emulator.run, speed, *counts)
        if saved:
            try:
                agent.restore(before.agent)
            except (KeyError, TypeError, ValueError) as error:
                raise BadInput(
                    f"{folder.checkpoint} does not fit this agent ({error!r}). Use the Tallgrass and the "
                    "planner that wrote it, or delete it, and the run starts over when resumed."
                ) from error

    def settle_interface(self, check_models: bool) -> Interface | None:
        """The interface of the planner's model. Raises BadInput with the words of a server that fails.

        With `check_models`, or if the interface is still open, each served model is really called.
        """
        if check_models or self._models.interface == "auto":
            self._models.check(self._stop.is_set)
        return self._models.interface

    def open_window(self, is_wanted: bool) -> AbstractContextManager[object]:
        """Shows the run until it is left. Raises BadInput if there is no display."""
        if not is_wanted:
            return nullcontext()
        paces = self._settings.clock != "realtime" and self._watched is None
        self._window = RunWindow(self._adapter.name, self._emulator, self._stop, paces)
        return self._window

    def run(self) -> Summary:
        """Plays until the run ends. The caller holds the folder's lock."""
        folder, emulator = self._folder, self._emulator
        keep_dropped_calls(folder, self._before.events_bytes)
        with (
            closing(emulator),
            closing(RunLogs(folder, emulator, self._before, with_tree=True)) as self._logs,
        ):
            assert self._logs.tree_file is not None
            self._agent.tree.log_to(self._logs.tree_file)
            self._setup_seconds = self._before.setup_seconds + time.perf_counter() - self._began
            if emulator.frame:
                self._record(RunResumed())
            if self._watched:
                self._watched.begin(folder.path)
            if self._client:
                goal = (self._agent.nuzlocke_game or self._agent.game).story.goal
                self._client.begin(Templates(self._settings.prompts).fill("tools.txt", {"goal": goal}))
            ended = self._play_to_the_end()
            self._record(ended)
            self._logs.end()
            summary = self._summarise(ended.outcome)
        self._agent.planner_runner.write_knowledge(folder.path)
        folder.write(folder.summary, summary)
        if self._watched:
            self._watched.end(summary.outcome)
        if self._client:
            self._client.end(ending_words(summary), is_error=summary.outcome == "failed")
        return summary

    def _play_to_the_end(self) -> RunEnded:
        with closing(self._agent.planner_runner), lighter_collection():
            try:
                outcome = self._play()
                self._look()
            except Abandoned as abandoned:
                outcome, self._error = "stopped", str(abandoned)
            except Exception as error:
                if storage_fault(error):
                    raise  # the run is left as a kill would leave it
                # A fault in any layer still leaves a log that replays and a checkpoint to go on from.
                self._error = f"{type(error).__name__}: {error}"
                return RunEnded(outcome="failed", traceback=traceback.format_exc())
        return RunEnded(outcome="reached" if self._settings.until in self._milestones.won else outcome)

    def _play(self) -> RunOutcome:
        emulator, max_frames = self._emulator, self._settings.max_frames
        controller = self._watched or AgentController(self._agent)
        is_paced = self._settings.clock == "realtime" or self._watched is not None
        self._checkpointer = Checkpointer(
            self._folder,
            self._logs,
            emulator,
            self._agent,
            self._counters,
            max_frames=max_frames,
            is_paced=is_paced,
        )
        self._checksums = ChecksumLog(self._folder.checksums, emulator)
        self._report()
        try:
            outcome = main_loop(
                controller,
                emulator,
                max_frames,
                run=self._run_paced if is_paced else None,
                before_round=self._before_round,
                after_plan=self._after_plan,
                after_round=self._after_round,
            )
        except CapReached as cap:
            self._error = str(cap)
            return "budget"
        except ModelError as error:
            self._error, self._stopped_by = str(error), model_stop(error)
            return "stopped"
        if outcome == "stuck":
            self._error = controller.stuck
        return outcome

    def _run_paced(self, press: Press) -> None:
        if self._stop.is_set():  # the round is played out at once, so that it can be saved
            self._pace.set(None)
        self._pace.run(press)

    def _before_round(self) -> RunOutcome | None:
        """The only place where a run can be saved. An end anywhere else leaves the last checkpoint."""
        settings, nuzlocke_game = self._settings, self._agent.nuzlocke_game
        while settings.until not in self._milestones.won and not self._stop.is_set():
            self._round_began = frame = self._emulator.frame
            if nuzlocke_game and nuzlocke_game.lost:
                return "lost"
            if frame >= settings.max_frames:
                self._checkpointer.save()
                return "budget"
            if finished := self._agent.planner_runner.finished:
                self._error = finished
                break
            if self._wait_out_outage() or self._serve_client():
                continue
            self._checkpointer.save_if_due()
            if not self._idle_for_luck():
                return None
        if not (self._models.outage.waits or self._models.failure):
            self._checkpointer.save()
        return "stopped"

    def _idle_for_luck(self) -> bool:
        """Runs some of the wait that a run from a state begins with. Says whether any was left.

        It counts from when the game first asks for a button, since a wait during a scene changes nothing.
        """
        frame, end = self._emulator.frame, self._scene_frames + self._start_wait
        if frame >= end:
            return False
        if frame == self._scene_frames < LONGEST_SCENE and self._agent.game.mode() is Mode.BUSY:
            self._scene_frames = end = frame + 1
        self._pace.run(wait(min(end, self._settings.max_frames) - frame))
        return True

    def _after_plan(self) -> RunOutcome | None:
        is_cut_short = self._stop.is_set() and not self._client  # a wait for the planner may have been
        return "stopped" if is_cut_short else None

    def _after_round(self) -> None:
        self._checksums.note()
        # By the frame alone, so that a resumed run looks when an unbroken one would.
        if self._emulator.frame // LOOK_EVERY != self._round_began // LOOK_EVERY:
            self._look()

    def _serve_client(self) -> bool:
        """Keeps the game still until an MCP client gives a plan. Says whether one was waited for."""
        planner_runner = self._agent.planner_runner
        if not (self._client and planner_runner.awaits_client):
            return False
        self._look()
        if self._settings.until not in self._milestones.won:
            frame, save = self._emulator.frame, self._checkpointer.save
            self._client.serve(planner_runner, frame, self._record, save, self._interrupted)
        planner_runner.awaits_client = False
        self._pace.set(self._pace.times)
        return True

    def _wait_out_outage(self) -> bool:
        """Keeps the game still while a model's server is waited for. Says whether there was an outage."""
        models, outage = self._models, self._models.outage
        if models.failure:
            raise models.failure  # before a checkpoint is taken without the plan that failed
        if not outage.waits and outage.seconds == self._outage_seconds:
            return False
        while outage.waits and not self._interrupted():
            time.sleep(OUTAGE_POLL_SECONDS)
        self._outage_seconds = outage.seconds
        self._pace.set(self._pace.times)
        return True

    def _look(self) -> None:
        self._milestones.update(self._agent.game.snapshot(), self._emulator.frame)
        self._report()

    def _report(self) -> None:
        if self._on_progress:
            frame, milestones = self._emulator.frame, dict(self._milestones.won)
            self._on_progress(Progress(self._folder.path, frame, milestones, *self._chosen))

    def _interrupted(self) -> bool:
        """Polled while the game waits for the planner."""
        if self._watched:
            self._watched.keep_showing()
        self._poll_window()
        return self._stop.is_set()

    def _poll_window(self) -> None:
        if self._window:
            self._window.poll()

    def _record(self, event: Event) -> None:
        if self._watched:
            self._watched.note(event)
        self._logs.events.write(event, self._emulator.frame)
        if isinstance(event, SubgoalChosen):
            self._chosen = (event.label, event.reason, self._chosen[2] + 1)
            self._report()

    def _status(self) -> dict[str, Any]:
        self._logs.flush()  # so that the console can seek up to now
        return {
            "goals": self._adapter.milestones,
            "milestones": dict(self._milestones.won),
            "assisted": is_assisted(self._interventions, self._settings.clock),
            "on_time_share": self._on_time_share(),
        }

    def _counters(self) -> dict[str, Any]:
        return {
            "wall_seconds": self._wall_seconds(),
            "setup_seconds": self._setup_seconds,
            "scene_frames": self._scene_frames,
            "frames_on_time": self._pace.on_time,
            "frames_late": self._pace.late,
            "interventions": self._interventions,
            "milestones": self._milestones.won,
        }

    def _summarise(self, outcome: RunOutcome) -> Summary:
        return Summary(
            game=self._adapter.name,
            outcome=outcome,
            error=without_home(self._error),
            stopped_by=self._stopped_by if outcome == "stopped" else None,
            out_of_commands=outcome == "stopped" and self._agent.planner_runner.finished is not None,
            frames=self._emulator.frame,
            wall_seconds=round(self._wall_seconds(), 3),
            setup_seconds=round(self._setup_seconds, 3),
            milestones=self._milestones.won,
            on_time_share=self._on_time_share(),
            interventions=self._interventions,
            assisted=is_assisted(self._interventions, self._settings.clock),
            wram_sha256=self._emulator.wram_sha256(),
            **agent_fields(self._agent, self._emulator.frame, list(read_dropped_calls(self._folder))),
        )

    def _on_time_share(self) -> float | None:
        return share(self._pace.on_time, self._pace.late) if self._settings.clock == "realtime" else None

    def _wall_seconds(self) -> float:
        return self._before.wall_seconds + time.perf_counter() - self._began
