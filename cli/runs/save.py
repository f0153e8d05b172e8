"""`tallgrass save`: a battery save of a run, for another emulator."""

from pathlib import Path
from typing import Annotated

import typer

from ...bridge.controls import game_time
from ..options import MovedCartridge
from ..terminal import printable, stdout_reserved


def save(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, or RUN@MILESTONE.")],
    out: Annotated[Path, typer.Option(metavar="FILE.sav", help="The file to write. It must be new.")],
    cartridge: MovedCartridge = None,
) -> None:
    """Write a battery save of where a run stands, to go on with in your own emulator."""
    with stdout_reserved():
        from ...experiments.replay.battery import save_game

        saved = save_game(run, out, cartridge)
    battle = (
        " A battle was under way, and the rule-based battler finished it first." * saved.finished_a_battle
    )
    typer.echo(printable(f"Wrote {out}: the game at {game_time(saved.frame)}, in {saved.area}.{battle}"))
