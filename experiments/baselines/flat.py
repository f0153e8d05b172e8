"""Flat baselines: one policy picks each button, as in Play-v0.

There is no planner, tree or executor. The result is a run folder that replays, but cannot be resumed.
"""

import random
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol

from ...bridge.controls import BUTTONS, Press, hold, wait
from ...bridge.events import Event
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
from ..run.loop import main_loop
from ..run.milestones import MilestoneLog
from ..run.provenance import describe_run
from ..run.records import RunEnded, RunOutcome, Summary, model_stop, usage_fields
from ..settings import FLAT, Settings
from .flat_model import ModelPresser


class Presser(Protocol):
    """A flat policy over the console's buttons."""

    def choose(self) -> str | None:
        """A button, or None to press nothing."""
        ...


class RandomPresser:
    """Picks uniformly among the buttons and no button."""

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def choose(self) -> str | None:
        return self._rng.choice((*BUTTONS, None))


class FlatController:
    """A `Presser` as the main loop's controller. A round is one press, and it is never stuck."""

    stuck = None

    def __init__(self, game: Game, presser: Presser) -> None:
        self._presses = _presses(game, presser)

    def plan(self, frame: int) -> None:
        pass

    def presses(self) -> Iterable[Press]:
        return (next(self._presses),)


def _presses(game: Game, presser: Presser) -> Iterator[Press]:
    """The adapter plays the opening, since Play-v0 too starts at the player's first step."""
    while (mode := game.mode()) is not Mode.FREE:
        yield from game.begin() if mode is Mode.TITLE else game.advance()
    while True:
        button = presser.choose()
        yield hold(button, frames=HELD) if button else wait(HELD)
        yield wait(RELEASED)


def parse_flat(spec: str) -> tuple[str, str]:
    """Splits `flat:KIND:REST` into its kind and the rest. Raises BadInput for an unknown baseline."""
    kind, colon, rest = spec.removeprefix(FLAT).partition(":")
    steps = rest.isdecimal() and len(rest) < 12 and int(rest) > 0
    if not {"random": not colon, "ppo": steps}.get(kind, rest and is_served(f"{kind}:{rest}")):
        raise BadInput(
            f"There is no baseline {spec!r}. Use flat:random, flat:ppo:STEPS, or flat: before a model, as in "
            "flat:ollama:MODEL or flat:model:FILE.toml."
        )
    return kind, rest


def play_flat(settings: Settings, out: Path, stop: threading.Event) -> Summary:
    """Plays the baseline that `settings.planner` names into the folder `out`.

    Of the other options, only the game, goal, seed, budgets and those of models count.
    """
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
        setup_seconds, milestones = time.perf_counter() - began, MilestoneLog(record)

        def look() -> RunOutcome | None:
            for call in models.tracker.drain():
                record(call)
            milestones.update(game.snapshot(), emulator.frame)
            return "reached" if settings.until in milestones.won else "stopped" if stop.is_set() else None

        error: CapReached | ModelError | None = None
        try:
            controller, run = FlatController(game, presser), partial(emulator.run, render=kind == "ppo")
            main_loop(controller, emulator, settings.max_frames, run=run, after_round=look)
        except (CapReached, ModelError) as ending:
            error = ending
        outcome = look()  # a round that the budget or a model cut short has had none
        stopped_by = model_stop(error) if isinstance(error, ModelError) else None
        outcome = outcome or ("stopped" if stopped_by else "budget")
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
            milestones=milestones.won,
            decisions=presser.decisions if isinstance(presser, ModelPresser) else {},
            steps={},
            policy_share=None,
            on_time_share=None,
            wram_sha256=emulator.wram_sha256(),
        )
        folder.write(folder.summary, summary)
    return summary
