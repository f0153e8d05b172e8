"""`tallgrass decisions`: exporting runs for fine-tuning."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import MovedCartridge
from ..terminal import printable, stdout_reserved


def decisions(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="The folders of runs that have ended.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="The file to write. It must be new.")],
    cartridge: MovedCartridge = None,
) -> None:
    """Write each decision of these runs as a chat example, with its outcome."""
    with stdout_reserved():
        from ...experiments.replay.decisions import export_decisions

        counts = export_decisions(
            runs, out, cartridge, lambda run: typer.echo(printable(f"Replaying {run}"), err=True)
        )
    on_menu = f"{counts.on_menu:,} are on their menu, which `tallgrass tune` needs"
    typer.echo(printable(f"Wrote {counts.decisions:,} decisions to {out}. {on_menu}."))
