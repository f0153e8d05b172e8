"""`tallgrass record`: keep a person's play as a run folder."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option

from ...bridge.controls import game_time
from ...bridge.io.errors import BadInput
from ...bridge.io.signals import stop_on_signals
from ...experiments.settings import RulesName, Settings
from ..options import DEFAULT, CartridgeArgument, Json, State, Symbols
from ..progress import ProgressDisplay
from ..terminal import print_json, print_rows, printable, stdout_reserved

LONGEST_NAME = 100
_SETTINGS = ("cartridge", "symbols", "state", "seed", "rules", "until", "max_frames")


def record(
    context: Context,
    cartridge: CartridgeArgument = None,
    log: Annotated[
        Path | None,
        Option("--import", metavar="FILE", help="No window: take a PyBoy .replay or an inputs.csv."),
    ] = None,
    unchecked: Annotated[
        bool, Option("--unchecked", help="Import without comparing with the log's screens or checksums.")
    ] = False,
    resume: Annotated[Path | None, Option(metavar="RUN", help="Play on in an earlier recording.")] = None,
    player: Annotated[str, Option(metavar="NAME", help="Who plays. Datasets carry it.")] = "",
    symbols: Symbols = None,
    state: State = None,
    seed: Annotated[int, Option(metavar="N", help="Picks the bundled game's world.")] = DEFAULT.seed,
    rules: Annotated[RulesName, Option(help="The rules that the player means to keep.")] = DEFAULT.rules,
    until: Annotated[str, Option(metavar="GOAL", help="What counts as reached.")] = DEFAULT.until,
    max_frames: Annotated[int, Option(metavar="N", help="The longest it may be.")] = DEFAULT.max_frames,
    scale: Annotated[int, Option(metavar="N", min=1, max=16, help="Times 160x144 pixels.")] = 4,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder for the run.")] = None,
    as_json: Json = False,
) -> None:
    """Play in a window, or import a log, and keep it as a run folder."""
    settings = Settings.parse(**{name: context.params[name] for name in _SETTINGS})
    if len(player) > LONGEST_NAME or not player.isprintable():
        raise BadInput(f"--player takes up to {LONGEST_NAME} printable characters.")
    if unchecked and not log:
        raise BadInput("--unchecked needs --import FILE.")
    if resume and (log or out or player or settings != Settings.parse(cartridge=cartridge)):
        raise BadInput("--resume keeps the run's own settings. It takes only a moved cartridge and --scale.")
    with stop_on_signals() as stop, stdout_reserved(), ProgressDisplay() as display:
        if log:
            from ...experiments.demonstrations.importing import import_log

            summary = import_log(log, settings, out, player, unchecked, stop, display.update, _say)
        else:
            from ...envs.emulator.window import KEYS_IN_WORDS
            from ...experiments.demonstrations import interactive

            _say(f"Keys: {KEYS_IN_WORDS}.")
            if resume:
                summary = interactive.resume_recording(
                    resume, settings.cartridge, scale, stop, display.update
                )
            else:
                summary = interactive.record(settings, out, player, scale, stop, display.update)
    if as_json:
        print_json({**summary.model_dump(), "folder": str(display.folder)})
    else:
        print(f"{summary.game}: {'only PART of the log is kept' if summary.error else 'recorded'}.")
        rows = [("cause", summary.error)] if summary.error else []
        rows.append(("game time", f"{game_time(summary.frames)} ({summary.frames:,} frames)"))
        rows += [("milestones", ", ".join(summary.milestones) or "none"), ("folder", str(display.folder))]
        print_rows(rows)
    raise Exit(1 if summary.error else 0)


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
