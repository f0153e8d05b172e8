"""The `tallgrass` command. Each command imports its work when it runs, so that --help is quick."""

import errno
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from ..bridge.io.errors import BadInput, storage_fault
from ..planner.llm.errors import ModelError
from .learning.dataset import dataset
from .learning.evaluate import evaluate
from .learning.imitate import compare_learning, imitate
from .learning.train import train
from .learning.tune import tune
from .learning.world_model import world_model
from .options import GroupedCommand
from .quiz import quiz
from .runs.audit import audit
from .runs.bench import bench
from .runs.console import console
from .runs.decisions import decisions
from .runs.doctor import doctor
from .runs.knowledge import knowledge
from .runs.mcp import mcp
from .runs.play import play, resume
from .runs.record import record
from .runs.replay import replay
from .runs.save import save
from .study import study
from .terminal import printable

AFTER_A_FULL_DISK = (
    "What was saved is whole. Make room, or write elsewhere. Then `tallgrass resume RUN` goes on with a run, "
    "and the same command with anything else."
)

app = typer.Typer(
    help="A layered agent for Game Boy RPGs. Exit status: 0 done, 1 ran but missed its goal, 2 bad input.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command(cls=GroupedCommand)(play)
app.command(cls=GroupedCommand)(resume)
app.command(cls=GroupedCommand)(mcp)
app.command()(replay)
app.command()(save)
app.command()(audit)
app.command()(console)
app.command(cls=GroupedCommand)(bench)
app.command(cls=GroupedCommand)(doctor)
app.command(cls=GroupedCommand)(quiz)
app.command()(knowledge)
app.command()(train)
app.command()(decisions)
app.command()(tune)
app.command()(record)
app.command()(dataset)
app.command()(imitate)
app.command()(compare_learning)
app.command()(study)
app.add_typer(evaluate, name="evaluate")
app.add_typer(world_model, name="world-model")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tallgrass {version('tallgrass')}")
        raise typer.Exit


@app.callback()
def _common(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    # PyBoy imports SDL, which announces itself.
    warnings.filterwarnings("ignore", "Using SDL2 binaries")


def main() -> None:
    """Runs the command, and turns an expected error into one line and an exit status."""
    try:
        app(prog_name="tallgrass")
    except (BadInput, OSError, ModelError) as error:
        words, status = str(error), 2 if isinstance(error, BadInput) else 1  # a lost server may work later
        if (fault := storage_fault(error)) and fault.errno != errno.EIO:
            where = f" ({fault.filename})" if fault.filename else ""
            words, status = f"Writing failed: {fault.strerror}{where}. {AFTER_A_FULL_DISK}", 1
        print(f"tallgrass: {printable(words)}", file=sys.stderr)
        sys.exit(status)
