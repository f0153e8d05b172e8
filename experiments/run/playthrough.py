"""The main loop: the director attends, the tree ticks, and the emulator runs what it yields."""

import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...bridge.controls import wait
from ...bridge.events import Event, MilestoneReached, SubgoalChosen
from ...bridge.io.errors import BadInput
from ...envs.emulator.checksums import ChecksumLog
from ...envs.emulator.machine import Emulator
from ...games.cartridge import Cartridge
from ...planner.llm.errors import CapReached, ModelError
from ..agent import assemble_agent
from ..orders import is_assisted
from ..watch import Viewer, Watch
from .folder import RunFolder
from .keyframes import KEYFRAME_EVERY
from .logs import RunLogs
from .pace import Pace
from .records import (
    Checkpoint,
    Manifest,
    ModelStop,
    RunEnded,
    RunOutcome,
    RunResumed,
    Summary,
    model_stop,
    usage_fields,
)

LOOK_EVERY = 120  # frames between looks for a milestone
CHECKPOINT_SECONDS = 5.0  # saving takes 1% of this
REALTIME_CHECKPOINT_SECONDS = 30.0  # each one makes two or three frames late
NEAR_BUDGET = 600  # frames; a checkpoint here lets a run that spent its budget go on from close to its end
MAX_EMPTY_TICKS = 1000
OUTAGE_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Progress:
    folder: Path
    frame: int
    milestones: dict[str, int]
    subgoal: str  # the last one chosen, in plain words
    reason: str


class Playthrough:
    """One sitting of a run. Making it checks the settings and writes nothing."""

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
    ) -> None:
        settings, self._start_wait = manifest.settings, manifest.start_wait_frames
        self._settings, self._folder, self._game_name = settings, folder, cartridge.adapter.name
        self._stop, self._on_progress, self._began = stop, on_progress, began
        self._emulator = emulator = Emulator(cartridge.image)
        self._before = saved[0] if saved else Checkpoint()
        if state := (saved[1] if saved else start_state):
            emulator.load_state(state, self._before.frame, frozenset(self._before.held))
        self._milestones = dict(self._before.milestones)
        self._interventions = Counter(self._before.interventions)
        self._goals, self._audience = cartridge.adapter.milestones, viewer
        self._watch: Watch | None = None
        self._chosen = ("", "")
        self._last_state = (-1, b"")
        self._error: str | None = None
        self._stopped_by: ModelStop | None = None
        self._agent = assemble_agent(settings, cartridge, emulator, self._record, self._interrupted)
        self._models, self._outage_seconds = self._agent.planner_runner.models, 0.0
        self._models.reply_stops = manifest.model_stops.get("reply", 0)
        counts = self._before.frames_on_time, self._before.frames_late
        if viewer:
            self._watch = Watch(
                viewer,
                self._agent,
                emulator,
                self._record,
                stop,
                self._interventions,
                counts,
                self._standing,
            )
        realtime = settings.clock == "realtime"
        self._pace = self._watch.pace if self._watch else Pace(emulator.run, 1 if realtime else None, *counts)
        if saved:
            try:
                self._agent.restore(self._before.agent)
            except (KeyError, TypeError, ValueError) as error:
                raise BadInput(
                    f"{folder.checkpoint} does not fit this agent ({error!r}). Use the Tallgrass and the "
                    "planner that wrote it, or delete it, and the run starts over when resumed."
                ) from error

    def check_models(self) -> None:
        """One real call to each served model. Raises BadInput with the server's words."""
        self._models.check(self._stop.is_set)

    def run(self) -> Summary:
        """Plays until the run ends. The caller holds the folder's lock."""
        folder, emulator = self._folder, self._emulator
        with closing(emulator), closing(RunLogs(folder, emulator, self._before)) as self._logs:
            self._setup_seconds = self._before.setup_seconds + time.perf_counter() - self._began
            if emulator.frame:
                self._record(RunResumed())
            if self._audience:
                self._audience.open(folder.path)
            ended = self._play_to_the_end()
            self._record(ended)
            self._logs.end()
            summary = self._summarise(ended.outcome)
        self._agent.planner_runner.write_knowledge(folder.path)
        folder.write(folder.summary, summary)
        if self._audience:
            self._audience.show_status({"ended": summary.outcome})
        return summary

    def _play_to_the_end(self) -> RunEnded:
        with closing(self._agent.planner_runner):
            try:
                outcome = self._play_while_models_answer()
                self._look()
            except Exception as error:
                # A fault in any layer still leaves a log that replays and a checkpoint to go on from.
                self._error = f"{type(error).__name__}: {error}"
                return RunEnded(outcome="failed", traceback=traceback.format_exc())
        return RunEnded(outcome="reached" if self._settings.until in self._milestones else outcome)

    def _play_while_models_answer(self) -> RunOutcome:
        try:
            return self._play()
        except CapReached as cap:
            self._error = str(cap)
            return "budget"
        except ModelError as error:
            self._error, self._stopped_by = str(error), model_stop(error)
            return "stopped"

    def _play(self) -> RunOutcome:
        """Only the top of the loop may be saved. Other exits leave the last checkpoint standing."""
        settings, emulator, stopping = self._settings, self._emulator, self._stop.is_set
        tree, planner_runner, bound = self._agent.tree, self._agent.planner_runner, self._agent.bound
        realtime = settings.clock == "realtime"
        watch = self._watch
        run = self._pace.run if realtime or watch else emulator.run
        interval = REALTIME_CHECKPOINT_SECONDS if realtime or watch else CHECKPOINT_SECONDS
        until, budget = settings.until, settings.max_frames
        save_at_time, save_at_frame = time.monotonic() + interval, budget - NEAR_BUDGET
        empty_ticks, keyframe_at = 0, _next_keyframe(emulator.frame)
        checksums = ChecksumLog(self._folder.checksums, emulator)
        self._report()
        while until not in self._milestones and not stopping():
            frame = emulator.frame
            if bound and bound.lost:
                return "lost"
            if frame >= budget:
                self._save()
                return "budget"
            if self._wait_out_outage():
                continue
            if frame >= keyframe_at:
                self._logs.keep_keyframe(self._agent.game.state(), self._state())
                keyframe_at = _next_keyframe(frame)
                if save_at_time - time.monotonic() < interval / 4:
                    save_at_time = 0  # a checkpoint that is nearly due can share the state
            if frame >= save_at_frame or time.monotonic() >= save_at_time:
                self._save()
                save_at_time = time.monotonic() + interval
                if frame >= save_at_frame:
                    save_at_frame = budget

            if frame < self._start_wait:
                run(wait(min(self._start_wait, budget) - frame))
                continue
            if not (watch and watch.manual):
                planner_runner.step(tree, frame)
            if stuck := planner_runner.stuck or tree.stuck:
                self._error = stuck
                return "stuck"
            if stopping():
                return "stopped"  # a wait for the planner may have been cut short

            for press in watch.presses() if watch else tree.tick():
                if emulator.frame + press.frames > budget:
                    run(press._replace(frames=budget - emulator.frame))
                    return "budget"
                run(press)

            empty_ticks = empty_ticks + 1 if emulator.frame == frame else 0
            if empty_ticks > MAX_EMPTY_TICKS:
                raise RuntimeError(f"the tree was ticked {MAX_EMPTY_TICKS} times without running a frame")
            checksums.note()
            # By the frame alone, so that a resumed run looks when an unbroken one would.
            if emulator.frame // LOOK_EVERY != frame // LOOK_EVERY:
                self._look()
        if not (self._models.outage.waits or self._models.failure):
            self._save()
        return "stopped"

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
        for name in self._agent.game.snapshot().milestones:
            if name not in self._milestones:
                self._milestones[name] = self._emulator.frame
                self._record(MilestoneReached(name=name))
        self._report()

    def _report(self) -> None:
        if self._on_progress:
            frame, milestones = self._emulator.frame, dict(self._milestones)
            self._on_progress(Progress(self._folder.path, frame, milestones, *self._chosen))

    def _interrupted(self) -> bool:
        """The director asks this again and again while the game waits for the planner."""
        if self._watch:
            self._watch.keep_showing()
        return self._stop.is_set()

    def _standing(self) -> dict[str, Any]:
        """The part of a watcher's status that only the main loop knows."""
        self._logs.flush_inputs()  # so that the console can seek up to now
        return {
            "goals": self._goals,
            "milestones": dict(self._milestones),
            "assisted": is_assisted(self._interventions, self._settings.clock),
            "on_time_share": self._on_time_share(),
        }

    def _on_time_share(self) -> float | None:
        return _share(self._pace.on_time, self._pace.late) if self._settings.clock == "realtime" else None

    def _record(self, event: Event) -> None:
        if self._watch:
            self._watch.note(event)
        self._logs.events.write(event, self._emulator.frame)
        if isinstance(event, SubgoalChosen):
            self._chosen = (event.label, event.reason)

    def _wall_seconds(self) -> float:
        return self._before.wall_seconds + time.perf_counter() - self._began

    def _state(self) -> bytes:
        if self._last_state[0] != self._emulator.frame:
            self._last_state = self._emulator.frame, self._emulator.save_state()
        return self._last_state[1]

    def _save(self) -> None:
        if self._agent.planner_runner.request_failed:
            return  # resumed from here, the run would ask again on a later frame than an unbroken one
        checkpoint = self._logs.checkpoint(
            wall_seconds=self._wall_seconds(),
            setup_seconds=self._setup_seconds,
            frames_on_time=self._pace.on_time,
            frames_late=self._pace.late,
            interventions=self._interventions,
            milestones=self._milestones,
            agent=self._agent.state(),
        )
        self._folder.write_checkpoint(checkpoint, self._state())

    def _summarise(self, outcome: RunOutcome) -> Summary:
        planner_runner, steps, bound = (
            self._agent.planner_runner,
            dict(self._agent.tree.steps),
            self._agent.bound,
        )
        return Summary(
            game=self._game_name,
            outcome=outcome,
            error=self._error,
            stopped_by=self._stopped_by if outcome == "stopped" else None,
            frames=self._emulator.frame,
            wall_seconds=round(self._wall_seconds(), 3),
            setup_seconds=round(self._setup_seconds, 3),
            planner_wait_frames=planner_runner.wait_frames,
            **usage_fields(planner_runner.usage),
            rungs=planner_runner.rungs,
            milestones=self._milestones,
            decisions=dict(planner_runner.decisions),
            attacks=planner_runner.battle_planner.attacks if planner_runner.battle_planner else {},
            steps=steps,
            policy_share=_share(steps["policy"], steps["fallback"]),
            on_time_share=self._on_time_share(),
            interventions=self._interventions,
            assisted=is_assisted(self._interventions, self._settings.clock),
            nuzlocke=bound and bound.referee.ledger.tally,
            overruled=bound.overruled if bound else {},
            wram_sha256=self._emulator.wram_sha256(),
        )


def _next_keyframe(frame: int) -> int:
    return (frame // KEYFRAME_EVERY + 1) * KEYFRAME_EVERY


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
