"""`tallgrass world-model`: collecting data for a diffusion model of the screen, training it and using it."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from typer import Argument, Option

from ...bridge.io.errors import BadInput
from ...bridge.io.signals import stop_on_signals
from ...world_model.data.kinds import Button
from ...world_model.models.presets import PRESETS, PresetName
from ..options import CartridgeArgument, Json, State
from ..progress import PLAIN_LINE_SECONDS
from ..terminal import print_json, print_rows, printable, stdout_reserved
from .world_model_tables import print_evaluation, print_transfer

world_model = typer.Typer(
    help="Train, play in and evaluate a diffusion model of the screen.", no_args_is_help=True
)

HOME = Path("runs/world-model")
DATA, MOST_PRESSES = HOME / "data", 1000
Model = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="A model file that `world-model train` wrote.", show_default="the bundled game's"
    ),
]
EulerSteps = Annotated[
    int,
    Option(metavar="N", min=1, max=3, help="Denoising steps for each frame. Fewer are faster and blurrier."),
]
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write, or to resume.")]
Seed = Annotated[int, Option(metavar="N", min=0, max=(1 << 32) - 1, help="The random seed.")]


@world_model.command()
def collect(
    cartridge: CartridgeArgument = None,
    out: Out = DATA,
    worlds: Annotated[
        int,
        Option(
            metavar="N", min=0, max=1000, help="How many worlds of the bundled game to record for training."
        ),
    ] = 16,
    held_out: Annotated[
        int,
        Option(
            metavar="N",
            min=1,
            max=1000,
            help="How many worlds to record for testing. A cartridge holds out maps instead.",
        ),
    ] = 4,
    steps: Annotated[
        int | None,
        Option(
            metavar="N",
            min=0,
            max=10_000_000,
            help="How many presses of noisy play to record in each world.",
            show_default="6000; 60000 on a cartridge",
        ),
    ] = None,
    until: Annotated[
        str, Option(metavar="GOAL", help="The milestone at which each playthrough ends.")
    ] = "champion",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Record screens and presses from playthroughs and noisy play. Run it again to resume after a stop."""
    with _showing("parts") as show:
        from ...experiments.world_model import collecting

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
    data: Annotated[Path, Argument(metavar="DATA", help="A folder that `world-model collect` wrote.")] = DATA,
    out: Out = HOME / "model",
    preset: Annotated[
        PresetName, Option(help="The model's size: small suits a CPU, and full needs a GPU.")
    ] = "small",
    steps: Annotated[
        int | None,
        Option(
            metavar="N", min=1, max=100_000_000, help="Total training steps.", show_default="the preset's"
        ),
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a world model on collected data. Run it again to resume after a stop."""
    chosen = PRESETS[preset].model_copy(update={"steps": steps} if steps else {})
    with stop_on_signals() as stop, _showing("steps") as show:
        from ...world_model.data.dataset import ClipDataset

        dataset = ClipDataset(data)
        from ...world_model import trainer  # after the data is checked: torch takes seconds

        card = trainer.train(dataset, chosen, seed, out, stop, show)
    finished, model = card.steps_done == chosen.steps, str(out / trainer.MODEL_FILE)
    if as_json:
        print_json({**card.model_dump(), "model": model})
    else:
        print(f"{card.data.game}: {'trained' if finished else 'stopped; the same command goes on'}.")
        steps_row = f"{card.steps_done:,} in {card.processor_seconds / 60:.1f} minutes of processor time"
        print_rows([("steps", steps_row), ("model", model), ("samples", str(out / trainer.SAMPLES_FILE))])
    raise typer.Exit(0 if finished else 1)


@world_model.command()
def play(
    cartridge: CartridgeArgument = None,
    model: Model = None,
    correct_every: Annotated[
        str, Option(metavar="N|never", help="Reset the model's context to the real frames every N presses.")
    ] = "10",
    presses: Annotated[
        str | None,
        Option(metavar="BUTTONS", help="Press these buttons and open no window, as in up,up,left,a."),
    ] = None,
    video: Annotated[Path | None, Option(metavar="FILE.gif", help="Write a GIF of the --presses.")] = None,
    state: State = None,
    euler_steps: EulerSteps = 3,
    scale: Annotated[
        int, Option(metavar="N", min=1, max=8, help="How many times to enlarge the window.")
    ] = 3,
    seed: Annotated[
        int, Option(metavar="N", min=0, max=(1 << 32) - 1, help="The seed of the bundled game's world.")
    ] = 0,
) -> None:
    """Play inside the model by keyboard, side by side with the emulator under the same presses."""
    if not re.fullmatch("never|[1-9][0-9]{0,8}", correct_every):
        raise BadInput(
            f"--correct-every cannot be {correct_every!r}. Give a number of presses from 1, or never."
        )
    if video and (presses is None or video.suffix.lower() != ".gif" or not video.parent.is_dir()):
        raise BadInput("--video needs --presses, and a name that ends in .gif in a folder that exists.")
    interval = None if correct_every == "never" else int(correct_every)
    buttons = None if presses is None else _buttons(presses)
    with stdout_reserved():
        from ...experiments.world_model import playing

        with playing.open_side_by_side(cartridge, model, state, interval, euler_steps, seed) as duet:
            if buttons is None:
                print(f"Keys: {playing.KEYS_IN_WORDS}.")
                playing.play_by_keyboard(duet, scale)
                return
            said = playing.play_presses(duet, buttons, video)
    for button, (imagined, real) in zip(buttons, said, strict=True):
        print_rows([(button.name.lower(), f"model: {imagined:<9} game: {real}")])


@world_model.command()
def evaluate(
    cartridge: CartridgeArgument = None,
    model: Model = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="A folder that `world-model collect` wrote.", show_default="collects its own"
        ),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the report and sample rollouts.")] = HOME
    / "evaluation",
    samples: Annotated[
        int, Option(metavar="N", min=1, max=500, help="How many samples for each kind of event and horizon.")
    ] = 32,
    euler_steps: EulerSteps = 3,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure a model's prediction error by horizon on held-out data, against repeating the last frame."""
    with _showing("stages") as show:
        from ...experiments.world_model.evaluating import evaluate_model

        result = evaluate_model(cartridge, model, data, out, samples, seed, euler_steps, show)
    if as_json:
        typer.echo(result.model_dump_json())
    else:
        print_evaluation(result)
        print(f"The report and film strips are in {printable(str(out))}.")


@world_model.command()
def transfer(
    cartridge: CartridgeArgument = None,
    model: Model = None,
    data: Annotated[
        Path, Option(metavar="DIR", help="A folder that `world-model collect` wrote, for its start states.")
    ] = DATA,
    out: Out = HOME / "transfer",
    presses: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            max=100_000_000,
            help="How many presses to train each walker for.",
            show_default="as many as the model trained on",
        ),
    ] = None,
    episodes: Annotated[
        int, Option(metavar="N", min=1, max=100_000, help="How many held-out goals to score on.")
    ] = 300,
    seeds: Annotated[
        int, Option(metavar="N", min=1, max=100, help="How many seeds, counting from --seed.")
    ] = 3,
    euler_steps: EulerSteps = 1,
    seed: Annotated[int, Option(metavar="N", min=0, max=1 << 31, help="The first seed.")] = 0,
    as_json: Json = False,
) -> None:
    """Train screen-only walkers inside the model and on the emulator, and score each in both."""
    with _showing("presses") as show:
        from ...experiments.world_model.transfer import run_transfer

        chosen = list(range(seed, seed + seeds))
        result = run_transfer(cartridge, model, data, out, chosen, presses, episodes, euler_steps, show)
    if as_json:
        typer.echo(result.model_dump_json())
    else:
        print_transfer(result)


def _buttons(presses: str) -> list[Button]:
    known = {button.name.lower(): button for button in Button if button is not Button.NONE}
    names = presses.lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        raise BadInput(f"--presses cannot hold {unknown[0][:40]!r}. The buttons are {', '.join(known)}.")
    if not 0 < len(names) <= MOST_PRESSES:
        raise BadInput(f"--presses takes 1 to {MOST_PRESSES} buttons.")
    return [known[name] for name in names]


@contextmanager
def _showing(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a progress callback, which draws a bar on a terminal and prints occasional lines elsewhere."""
    console = Console(stderr=True)
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True)
    task, due = bar.add_task(unit), time.monotonic() + PLAIN_LINE_SECONDS

    def show(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        if console.is_terminal:
            bar.start()  # not before, so that an error about the input is printed alone
        elif time.monotonic() > due:
            due = time.monotonic() + PLAIN_LINE_SECONDS
            console.print(f"{done:,} of {total:,} {unit}")

    with stdout_reserved():
        try:
            yield show
        finally:
            if bar.live.is_started:
                bar.stop()
