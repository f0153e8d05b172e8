"""The results of `world-model evaluate` and `transfer`, as tables."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from ...experiments.world_model.transfer import TransferReport
    from ...world_model.scores import WorldModelReport

ARMS = {
    "model": "trained in the model",
    "emulator": "trained on the emulator",
    "heading": "heading for the goal, blind",
    "random": "random",
    "astar": "A*, from memory",
}
RATES = {
    "on the emulator": "real_success",
    "in the model": "model_success",
    "detours, on the emulator": "real_detour_success",
    "detours, in the model": "model_detour_success",
}


def print_evaluation(result: "WorldModelReport") -> None:
    console = Console(markup=False, highlight=False)
    console.print(*_evaluation_tables(result))
    console.print(
        f"{result.game}: {result.outcome_accuracy:.1%} of one-step consequences are right, as the mean over "
        f"kinds. The reader gets {result.reader_accuracy:.1%} on real stills."
    )
    if result.missing_kinds:
        console.print(f"The mean lacks {', '.join(result.missing_kinds)}: the data has none.")
    if first := result.breaks_first:
        console.print(f"First to break: {first.kind}, with {first.accuracy:.0%} at horizon {first.horizon}.")
    console.print(f"{result.predictions_per_second:.0f} predictions a second. Threads: {result.threads}.")


def _evaluation_tables(result: "WorldModelReport") -> Iterator[Table]:
    yield _table(
        "One press",
        ("kind", "count", "right", "reader", "head", "error", "copying"),
        (
            (
                name,
                str(each.count),
                *_shares(each.accuracy, each.reader_accuracy, each.head_accuracy),
                *_errors(each.error, each.copy_last_error),
            )
            for name, each in result.kinds.items()
        ),
    )
    yield _table(
        f"{result.rollouts} rollouts, never corrected",
        ("horizon", "error", "copying", "from one still", "no wrong consequence"),
        (
            (
                at,
                *_errors(error, result.copy_last_error[at], result.context["1"].error.get(at)),
                *_shares(result.unbroken[at]),
            )
            for at, error in result.error.items()
        ),
    )
    horizons = sorted({at for row in result.accuracy_by_horizon.values() for at in row}, key=int)
    yield _table(
        "Right at horizon",
        ("kind", *horizons),
        ((name, *_shares(*map(row.get, horizons))) for name, row in result.accuracy_by_horizon.items()),
    )
    yield _table(
        "Corrections",
        ("every", "error", "copying", "presses right"),
        (
            (every, *_errors(each.error, each.copy_last_error), *_shares(each.consequences_right))
            for every, each in result.corrections.items()
        ),
    )
    yield _table(
        "Through a door and back",
        ("presses away", "count", "came back", "same place", "error in", "back", "from one still"),
        (
            (
                away,
                str(each.count),
                *_shares(each.came_back, each.same_place),
                *_errors(each.error_going, each.error_back, each.error_back_one_still),
            )
            for away, each in result.door_and_back.items()
        ),
    )
    yield _table(
        "Context",
        ("stills", "right at one press"),
        ((stills, *_shares(each.outcome_accuracy)) for stills, each in result.context.items()),
    )


def print_transfer(result: "TransferReport") -> None:
    def cell(rates: list[float | None]) -> str:
        known = [rate for rate in rates if rate is not None]
        return f"{fmean(known):.1%} ({', '.join(f'{100 * rate:.0f}' for rate in known)})" if known else "-"

    terms, rows = result.terms, []
    for arm, name in ARMS.items():
        trials = [trial for trial in result.trials if trial.arm == arm]
        rows.append((name, *(cell([getattr(trial, key) for trial in trials]) for key in RATES.values())))
    title = f"{terms.data.game}: {result.trials[0].episodes} held-out goals reached (each seed)"
    console = Console(markup=False, highlight=False)
    console.print(_table(title, ("walker", *RATES), rows))
    console.print(f"Each trained for {terms.presses:,} presses; the model on {terms.model_transitions:,}.")
    console.print(f"Play one with: tallgrass play --executor {result.trials[0].policy}", soft_wrap=True)


def _table(title: str, heads: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    table = Table(*heads, title=title)
    for row in rows:
        table.add_row(*row)
    return table


def _shares(*shares: float | None) -> tuple[str, ...]:
    return tuple("-" if share is None else f"{share:.1%}" for share in shares)


def _errors(*errors: float | None) -> tuple[str, ...]:
    return tuple("-" if error is None else f"{error:.4f}" for error in errors)
