"""`tallgrass audit`: check an input log against Nuzlocke rules."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ...bridge.controls import game_time
from ...bridge.ledger import Tally
from ...experiments.settings import CLAUSES_HELP
from ..options import Json
from ..terminal import print_json, print_rows, stdout_reserved


def audit(
    log: Annotated[Path, Argument(metavar="RUN|INPUTS.csv", help="A run's folder, or a bare input log.")],
    cartridge: Annotated[
        Path | None, Option(metavar="FILE", help="The image: for a bare log, or for a run's that has moved.")
    ] = None,
    clauses: Annotated[
        str | None, Option(metavar="LIST", help=f"By default the run's own. {CLAUSES_HELP}")
    ] = None,
    state: Annotated[
        Path | None, Option(metavar="FILE", help="The PyBoy state that a bare log counts from.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Replay any input log under Nuzlocke rules, and list its encounters, deaths and breaches."""
    from rich.console import Console
    from rich.progress import Progress

    from ...experiments.replay.audit import audit as check

    terminal = Console(stderr=True)
    with (
        stdout_reserved(),
        Progress(console=terminal, transient=True, disable=not terminal.is_terminal) as bar,
    ):
        task = bar.add_task("Replaying", total=None)
        report = check(
            log,
            cartridge=cartridge,
            clauses=clauses,
            state=state,
            on_progress=lambda frame, last: bar.update(task, completed=frame, total=last),
        )
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        print(f"{report.game}, {game_time(report.frames)}, clauses {report.clauses}: {headline(report)}.")
        print_rows((game_time(frame), words) for frame, words in sorted(_lines(report)))
        if report.reproduces is False:
            print(
                "The log DOES NOT end as the run's summary says, so this may not be the game that was played."
            )
    raise Exit(1 if report.breaches or report.reproduces is False else 0)


def headline(tally: Tally) -> str:
    """A Nuzlocke run's counts, in one line."""
    if tally.began is None:
        return "the rules never came into force"
    caught = sum(one.caught for one in tally.encounters)
    return (
        f"first encounters {len(tally.encounters)}, caught {caught}, "
        f"deaths {len(tally.deaths)}, breaches {len(tally.breaches)}"
    )


def _lines(tally: Tally) -> Iterator[tuple[int, str]]:
    if tally.began is not None:
        yield tally.began, "The rules begin."
    for met in tally.encounters:
        yield (
            met.frame,
            f"{'Caught' if met.caught else 'Not caught'}: {met.species} {met.level}, in {met.area}.",
        )
    for death in tally.deaths:
        cause = f"against {death.foe}" if death.foe else "outside battle"
        yield death.frame, f"Died: {death.species} {death.level}, {cause}, in {death.area}."
    if tally.wiped is not None:
        yield tally.wiped, "The whole party is dead."
    for breach in tally.breaches:
        yield breach.frame, f"BREACH ({breach.offence}), in {breach.area}: {breach.detail}"
