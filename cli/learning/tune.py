"""`tallgrass tune`: tuning the local planner."""

import shlex
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from ...bridge.io.errors import BadInput, bad_option
from ...experiments.tuning.settings import TuningRecord, TuningSettings, default_out
from ...planner.local.spec import LOCAL, SHIPPED_ADAPTER, BaseSpec, read_card
from ..options import Json
from ..terminal import stdout_reserved

USUAL = TuningSettings()
PLAIN_LINE_SECONDS = 60


def tune(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE.jsonl]...", help="Decisions to learn from. Without any, it runs DAgger."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The folder to write, or to resume.", show_default="runs/tune-NAME-SEED"
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="DIR", help="Start from this adapter; local is the shipped one."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FOLDER", help="The pretrained model.", show_default=USUAL.base.name),
    ] = None,
    layers: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="How many of its layers to keep.", show_default=str(USUAL.base.layers)
        ),
    ] = None,
    rounds: Annotated[
        int, typer.Option(metavar="N", help="Rounds of DAgger, or passes over the files.")
    ] = USUAL.rounds,
    examples: Annotated[
        int, typer.Option(metavar="N", help="The examples in a round of DAgger.")
    ] = USUAL.examples,
    held_out: Annotated[
        int, typer.Option(metavar="N", help="The examples that measure accuracy; of files, at most a fifth.")
    ] = USUAL.held_out,
    batch: Annotated[int, typer.Option(metavar="N", help="The examples in an update.")] = USUAL.batch,
    learning_rate: Annotated[
        float, typer.Option(metavar="RATE", help="The highest learning rate.")
    ] = USUAL.learning_rate,
    seed: Annotated[int, typer.Option(metavar="N", help="The random seed.")] = USUAL.seed,
    as_json: Json = False,
) -> None:
    """Tune a small language model as a planner, with LoRA. Run it again to resume after a stop."""
    files, adapter = files or [], start and (SHIPPED_ADAPTER if start == LOCAL else Path(start).expanduser())
    numbers = {"rounds": rounds, "examples": examples, "held_out": held_out, "batch": batch, "seed": seed}
    try:
        settings = TuningSettings(
            base=_base(adapter or None, base, layers), learning_rate=learning_rate, **numbers
        )
    except ValidationError as error:
        raise bad_option(error) from None
    folder, messages = out or default_out(files, seed), Console(stderr=True, markup=False, highlight=False)
    try:
        with stdout_reserved(), closing(_TuningDisplay(messages)) as display:
            from ...experiments.tuning import trainer  # it imports torch, which takes seconds

            record = trainer.tune(settings, folder, files, adapter or None, display.show)
    except KeyboardInterrupt:
        messages.print(f"Stopped. The same command goes on from the last checkpoint in {folder}.")
        raise typer.Exit(1) from None
    if as_json:
        typer.echo(record.model_dump_json(exclude={"trained", "loss_sum"}))
    else:
        _print_report(record, folder)


def _base(adapter: Path | None, name: str | None, layers: int | None) -> BaseSpec:
    if adapter:
        if name or layers:
            raise BadInput("--from brings its own base model. Leave out --base and --layers.")
        if (card := read_card(adapter)) is None:
            raise BadInput(f"{adapter} holds no adapter from a finished `tallgrass tune`.")
        return card.base
    if name and (folder := Path(name).expanduser()).is_dir():
        name = str(folder.resolve())  # the adapter may be played from anywhere
    chosen = BaseSpec(name=name, revision=None) if name and name != USUAL.base.name else USUAL.base
    return chosen.model_copy(update={"layers": layers or chosen.layers})


class _TuningDisplay(Progress):
    """A bar for the round, and a line for each result. Without a terminal, a line each minute."""

    def __init__(self, console: Console) -> None:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._task, self._rounds, self._last_line = self.add_task("Loading", total=None), 0, 0.0

    def show(self, record: TuningRecord, activity: str, total: int | None) -> None:
        self.start()  # not before, since it would garble a download's own bar
        for number, done in list(enumerate(record.rounds, 1))[self._rounds :]:
            self.console.print(f"Round {number}: loss {done.loss:.3f}, held-out accuracy {done.accuracy:.1%}")
        self._rounds = len(record.rounds)
        loss = f", loss {record.loss_sum / record.trained:.3f}" if record.trained else ""
        words = f"Round {self._rounds + 1} of {record.settings.rounds}: {activity}{loss}"
        self.update(self._task, description=words, completed=record.trained, total=total)
        is_due = (
            time.monotonic() - self._last_line > PLAIN_LINE_SECONDS and self._rounds < record.settings.rounds
        )
        if self.disable and is_due:
            self._last_line = time.monotonic()
            self.console.print(words + (f", {record.trained:,} of {total:,} examples" if total else ""))

    def close(self) -> None:
        if self.live.is_started:
            self.stop()


def _print_report(record: TuningRecord, folder: Path) -> None:
    table = Table("who chooses", "right", title=f"{record.held_out:,} held-out decisions", min_width=32)
    rows = [("a uniform pick", record.chance), ("hints", record.hints)]
    rows += [] if record.before is None else [("before tuning", record.before)]
    rows += [(f"after round {number}", one.accuracy) for number, one in enumerate(record.rounds, 1)]
    for name, accuracy in rows:
        table.add_row(name, f"{accuracy:.1%}")
    Console().print(table)
    if record.skipped:
        typer.echo(f"{record.skipped:,} decisions were left out, since their reply is not on their menu.")
    typer.echo(f"Play it with: tallgrass play --planner {shlex.quote(f'{LOCAL}:{folder}')}")
