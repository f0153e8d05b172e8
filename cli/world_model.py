"""`tallgrass world-model`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from typer import Argument, Option

from ..world_model.presets import PRESETS, PresetName
from .options import CartridgeArgument, Json
from .progress import PLAIN_LINE_SECONDS
from .terminal import print_json, print_rows, stdout_reserved, stop_on_interrupt

world_model = typer.Typer(
    help="A diffusion model of the screen: make one, play in it, and test it.", no_args_is_help=True
)

DATA, MODEL = Path("runs/world-model/data"), Path("runs/world-model/model")
Data = Annotated[Path, Argument(metavar="DATA", help="A folder from collect.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write, or to go on with.")]
Seed = Annotated[int, Option(metavar="N", min=0, max=(1 << 32) - 1, help="Fixes all that is drawn by lot.")]


@world_model.command()
def collect(
    cartridge: CartridgeArgument = None,
    out: Out = DATA,
    worlds: Annotated[
        int, Option(metavar="N", min=0, max=1000, help="Of the bundled game, to train on.")
    ] = 16,
    held_out: Annotated[
        int, Option(metavar="N", min=1, max=1000, help="Worlds to test on. A cartridge holds out maps.")
    ] = 4,
    steps: Annotated[
        int | None,
        Option(
            metavar="N",
            min=0,
            max=10_000_000,
            help="Presses of noisy play in each world.",
            show_default="6000; 60000 on a cartridge",
        ),
    ] = None,
    until: Annotated[str, Option(metavar="GOAL", help="Where each playthrough ends.")] = "champion",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Film playthroughs and noisy play. The same command goes on with a collection that was stopped."""
    with _showing("parts") as show:
        from ..experiments.imagination import collecting

        steps = (60_000 if cartridge else 6_000) if steps is None else steps
        plan = collecting.plan_collection(cartridge, seed, worlds, held_out, steps, until)
        result = collecting.describe(collecting.collect(cartridge, plan, out, show))
    if as_json:
        typer.echo(result.model_dump_json())
        return
    print(f"{result.game}: collected, at {result.bytes_per_still:.0f} bytes a still.")
    counts = (f"{sum(part.values()):,} presses" for part in (result.training, result.held_out))
    print_rows([*zip(("training", "held out"), counts, strict=True), ("folder", result.folder)])


@world_model.command()
def train(
    data: Data = DATA,
    out: Out = MODEL,
    preset: Annotated[PresetName, Option(help="small suits a processor; full needs a GPU.")] = "small",
    steps: Annotated[
        int | None, Option(metavar="N", min=1, max=100_000_000, help="In all.", show_default="the preset's")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a model. The same command goes on with training that was stopped."""
    chosen = PRESETS[preset].model_copy(update={"steps": steps} if steps else {})
    with stop_on_interrupt() as stop, _showing("steps") as show:
        from ..world_model.dataset import Dataset

        dataset = Dataset(data)
        from ..world_model import training  # after the data is checked: torch takes seconds

        card = training.train(dataset, chosen, seed, out, stop, show)
    finished, model = card.steps_done == chosen.steps, str(out / training.MODEL_FILE)
    if as_json:
        print_json({**card.model_dump(), "model": model})
    else:
        print(f"{card.data.game}: {'trained' if finished else 'stopped; the same command goes on'}.")
        steps_row = f"{card.steps_done:,} in {card.processor_seconds / 60:.1f} minutes of processor time"
        print_rows([("steps", steps_row), ("model", model), ("samples", str(out / training.SAMPLES_FILE))])
    raise typer.Exit(0 if finished else 1)


@contextmanager
def _showing(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line now and then elsewhere."""
    console = Console(stderr=True)
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True)
    task, due = bar.add_task(unit), time.monotonic() + PLAIN_LINE_SECONDS

    def show(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        if console.is_terminal:
            bar.start()  # not before, so that a refusal stands alone
        elif time.monotonic() > due:
            due = time.monotonic() + PLAIN_LINE_SECONDS
            console.print(f"{done:,} of {total:,} {unit}")

    with stdout_reserved():
        try:
            yield show
        finally:
            if bar.live.is_started:
                bar.stop()
