"""Baselines with layers taken away: whoever plays picks each button, as in Play-v0.

There is no planner, tree or executor. The result is a run folder that replays, but cannot be resumed.
"""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Protocol

from ...bridge.controls import BUTTONS, Press, hold, wait
from ...bridge.events import Event, MilestoneReached
from ...bridge.game import Game
from ...bridge.io.errors import BadInput
from ...bridge.io.files import sync
from ...bridge.snapshot import Mode
from ...envs.emulator.input_log import InputLog
from ...envs.emulator.machine import Emulator
from ...envs.play import HELD, RELEASED
from ...games.cartridge import load_cartridge
from ...planner.llm.config import is_served
from ...planner.llm.errors import CapReached, ModelError
from ...planner.llm.pool import ModelPool
from ..models import model_options
from ..run.event_log import EventLog
from ..run.folder import RunFolder
from ..run.launch import write_starting_files
from ..run.provenance import describe_run
from ..run.records import RunEnded, RunOutcome, Summary, model_stop, usage_fields
from ..settings import FLAT, Settings
from .flat_model import ModelPresser


class Presser(Protocol):
    def choose(self) -> str | None:
        """A button, or None to press nothing."""
        ...


class RandomPresser:
    def __init__(self, seed: int) -> None:
        self._luck = random.Random(seed)

    def choose(self) -> str | None:
        return self._luck.choice((*BUTTONS, None))


def parse_flat(spec: str) -> tuple[str, str]:
    kind, colon, rest = spec.removeprefix(FLAT).partition(":")
    steps = rest.isdecimal() and len(rest) < 12 and int(rest) > 0
    if not {"random": not colon, "ppo": steps}.get(kind, rest and is_served(f"{kind}:{rest}")):
        raise BadInput(
            f"There is no baseline {spec!r}. Use flat:random, flat:ppo:STEPS, or flat: before a model, as in "
            "flat:ollama:MODEL or flat:model:FILE.toml."
        )
    return kind, rest


def play_flat(settings: Settings, out: Path, stop: threading.Event) -> Summary:
    """`settings.planner` names the baseline. Of the other options, the game, goal, seed and budgets count."""
    if settings.rules != "normal":
        raise BadInput("A flat baseline plays by normal rules. Its log can be judged with tallgrass audit.")
    began, folder = time.perf_counter(), RunFolder(out)
    cartridge = load_cartridge(settings.cartridge, settings.seed, settings.symbols)
    models = ModelPool(model_options(settings))
    folder.require_unused()
    with (
        folder.locked(),
        closing(Emulator(cartridge.image)) as emulator,
        folder.open_log(folder.inputs, 0) as inputs_file,
        folder.open_log(folder.events, 0) as events_file,
    ):
        folder.write(
            folder.manifest, describe_run(settings, cartridge).model_copy(update={"policy_sha256": {}})
        )
        write_starting_files(folder, cartridge, None)
        inputs, events = InputLog(inputs_file), EventLog(events_file)
        emulator.on_change = inputs.change
        game = cartridge.adapter.make_game(cartridge.image, emulator, settings.seed)

        def record(event: Event) -> None:
            events.write(event, emulator.frame)

        kind, rest = parse_flat(settings.planner)
        if kind == "ppo":
            from .flat_ppo import PPOPresser  # torch takes seconds to import

            presser: Presser = PPOPresser(settings, int(rest), emulator, record, stop)
        elif kind == "random":
            presser = RandomPresser(settings.seed)
        else:
            presser = ModelPresser(f"{kind}:{rest}", models, game, settings.seed, stop)
        setup_seconds, won = time.perf_counter() - began, dict[str, int]()
        error: CapReached | ModelError | None = None
        try:
            for press in _presses(game, presser):
                frames = min(press.frames, settings.max_frames - emulator.frame)
                emulator.run(press._replace(frames=frames), render=kind == "ppo")
                for call in models.tracker.drain():
                    record(call)
                for name in game.snapshot().milestones:
                    if name not in won:
                        won[name] = emulator.frame
                        record(MilestoneReached(name=name))
                if settings.until in won or emulator.frame >= settings.max_frames or stop.is_set():
                    break
        except (CapReached, ModelError) as ending:
            error = ending
        for call in models.tracker.drain():
            record(call)
        stopped_by = model_stop(error) if isinstance(error, ModelError) else None
        stopped = stop.is_set() or stopped_by
        outcome: RunOutcome = "reached" if settings.until in won else "stopped" if stopped else "budget"
        record(RunEnded(outcome=outcome))
        inputs.end(emulator.frame)
        sync(inputs_file)
        sync(events_file)
        summary = Summary(
            game=cartridge.adapter.name,
            outcome=outcome,
            error=str(error) if error else None,
            stopped_by=stopped_by,
            frames=emulator.frame,
            wall_seconds=round(time.perf_counter() - began, 3),
            setup_seconds=round(setup_seconds, 3),
            planner_wait_frames=0,
            **usage_fields(models.tracker.usage),
            milestones=won,
            decisions=presser.decisions if isinstance(presser, ModelPresser) else {},
            steps={},
            policy_share=None,
            on_time_share=None,
            wram_sha256=emulator.wram_sha256(),
        )
        folder.write(folder.summary, summary)
    return summary


def _presses(game: Game, presser: Presser) -> Iterator[Press]:
    """The adapter plays the opening, since Play-v0 too starts at the player's first step."""
    while (mode := game.mode()) is not Mode.FREE:
        yield from game.begin() if mode is Mode.TITLE else game.advance()
    while True:
        button = presser.choose()
        yield hold(button, frames=HELD) if button else wait(HELD)
        yield wait(RELEASED)
