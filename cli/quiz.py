"""`tallgrass quiz`: score a planner on fixed decisions, or make new ones."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from ..bridge.io.errors import BadInput
from ..experiments.settings import Settings
from .options import Json, with_settings
from .terminal import print_json, print_rows, printable, stdout_reserved

if TYPE_CHECKING:
    from ..experiments.evaluation.quiz import QuizResult


@with_settings(
    "planner", "planner_timeout", "temperature", "thinking", "reply_tokens", "prompts", "prompt_tokens"
)
def quiz(
    settings: Settings,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Ask only N questions.")] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Questions from --make, not the bundled ones.")
    ] = None,
    make: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask nothing, and write new questions here.")
    ] = None,
    worlds: Annotated[
        int, typer.Option(metavar="N", min=1, max=16, help="With --make: how many worlds, from --seed on.")
    ] = 8,
    seed: Annotated[int, typer.Option(metavar="N", help="Shuffles the questions and their options.")] = 0,
    as_json: Json = False,
) -> None:
    """Score a planner on decisions frozen from the bundled game."""
    settings = Settings.parse(**settings.model_dump() | {"seed": seed})
    if make:
        with stdout_reserved():
            count = _make(make, range(seed, seed + worlds))
        print_json({"questions": count}) if as_json else print(f"Wrote {count} questions.")
        return
    with stdout_reserved(), Progress(console=Console(stderr=True), transient=True) as progress:
        from ..experiments.evaluation.quiz import take_quiz
        from ..experiments.evaluation.quiz_questions import BUNDLED, read_questions

        task = progress.add_task("questions")
        result = take_quiz(
            read_questions(questions or BUNDLED),
            settings,
            limit,
            lambda done, total: progress.update(task, completed=done, total=total),
        )
    if as_json:
        print_json(result.model_dump())
    else:
        print(printable(f"{result.planner}: accuracy, with its 95% interval"))
        print_rows(_rows(result))


def _make(path: Path, worlds: range) -> int:
    if path.exists() or not path.parent.is_dir():
        raise BadInput(f"--make needs a new file in a folder that exists, and {path} is not one.")
    Settings.parse(seed=worlds[-1])
    from ..experiments.evaluation.quiz_making import make_questions
    from ..experiments.evaluation.quiz_questions import write_questions

    made = [question for world in worlds for question in make_questions(world)]
    write_questions(path, made)
    return len(made)


def _rows(result: "QuizResult") -> Iterator[tuple[str, str]]:
    for name, score in {"all": result, **result.kinds}.items():
        low, high = score.interval
        yield (
            name,
            f"{score.accuracy:.0%} ({low:.0%}-{high:.0%}) of {score.questions}; chance {score.chance:.0%}",
        )
    yield "latency", f"a median of {result.median_seconds:.3f} s, for {result.median_options:g} options"
    if result.model_calls:
        tokens = "an unknown number of" if (mean := result.mean_prompt_tokens) is None else f"{mean:.0f}"
        yield "model", f"{result.model_calls} calls, with a mean prompt of {tokens} tokens"
    if result.model_cost:
        yield "cost", f"${result.model_cost:,.4f}"
    yield "unanswered", str(result.unanswered)
