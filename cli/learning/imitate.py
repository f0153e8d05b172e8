"""`tallgrass imitate`, and `tallgrass compare-learning`."""

import json
import math
from pathlib import Path
from typing import Annotated, Literal

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from typer import Argument, Option

from ...bridge.io.errors import BadInput
from ..options import Json
from ..terminal import print_rows, printable, stdout_reserved

Dataset = Annotated[Path, Argument(metavar="DATASET", help="A folder that `tallgrass dataset` wrote.")]


def imitate(
    dataset: Dataset,
    policy: Annotated[Literal["battle", "navigate"], Option(help="Which policy to learn.")] = "battle",
    method: Annotated[
        Literal["cloning", "cql"],
        Option(help="Copy the player, or conservative Q-learning from the rewards."),
    ] = "cloning",
    rounds: Annotated[int, Option(metavar="N", min=1, help="Of 50 updates each.")] = 20,
    learning_rate: Annotated[
        float | None, Option(metavar="RATE", show_default="0.001 for battle, 0.02 for navigate")
    ] = None,
    conservatism: Annotated[float, Option(metavar="WEIGHT", help="CQL's alpha.")] = 1.0,
    player: Annotated[
        str | None, Option(metavar="WHO", help="Only episodes by person, agent, imported or this name.")
    ] = None,
    start: Annotated[
        Path | None, Option("--from", metavar="FILE", help="A policy file to go on from.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="Picks the first weights and the batches.")] = 0,
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="The folder to write or go on with.", show_default="runs/METHOD-POLICY-SEED"
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Learn a policy from a dataset. The same command, or one with more rounds, goes on after a stop."""
    if learning_rate is not None and not 0 < learning_rate <= 1:
        raise BadInput(f"--learning-rate cannot be {learning_rate}: it should be above 0 and at most 1.")
    if not 0 <= conservatism < math.inf:
        raise BadInput(f"--conservatism cannot be {conservatism}: it should be 0 or more.")
    with stdout_reserved():
        from ...experiments.demonstrations.storage import read_splits

        splits, players = read_splits(dataset, policy, player)
        # After the dataset is checked: this imports torch, which takes seconds.
        from ...executor.training import offline_trainer

        lesson = offline_trainer.OfflineConfig(
            policy=policy, method=method, seed=seed, conservatism=conservatism, learning_rate=learning_rate
        )
        folder = out or Path("runs", f"{method}-{policy}-{seed}")
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
            task = bars.add_task(method, total=rounds)
            report = offline_trainer.imitate(
                lesson, splits, players, rounds, folder, start, lambda done: bars.update(task, completed=done)
            )
    if as_json:
        print(report.model_dump_json())
        return
    rows = [("played by", ", ".join(players))]
    for split, count in report.transitions.items():
        share = report.agreement[split]
        rows.append(
            (
                split,
                f"{count:,} actions" + (f"; does as the player in {share:.1%}" if share is not None else ""),
            )
        )
    print_rows(rows)
    option = "battle" if policy == "battle" else "executor"
    print(printable(f"Play it with: tallgrass play --{option} {report.policy}"))
    print(printable(f"Train it on with: tallgrass train CURRICULUM.toml --from {report.policy}"))


def compare_learning(
    datasets: Annotated[
        list[Path], Argument(metavar="DATASET...", help="Each is one kind of demonstration.")
    ],
    seconds: Annotated[int, Option(metavar="N", min=1, help="Of processor time, for an arm and seed.")] = 20,
    seeds: Annotated[int, Option(metavar="N", min=1, help="How many, from 0.")] = 3,
    battles: Annotated[int, Option(metavar="N", min=1, help="In each exam.")] = 300,
    cartridge: Annotated[Path | None, Option(metavar="FILE", help="Examine on its trainers too.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write or go on with.")] = Path(
        "runs/compare-learning"
    ),
    as_json: Json = False,
) -> None:
    """Compare PPO, cloning, CQL, and cloning followed by PPO, by wins and deaths in held-out battles."""
    with stdout_reserved():
        from ...experiments.demonstrations.comparison import ComparisonConfig, compare, tabulate

        terms = ComparisonConfig(datasets=datasets, cartridge=cartridge, seconds=seconds, battles=battles)
        messages = Console(stderr=True, markup=False, highlight=False)
        trials = compare(terms, range(seeds), out, lambda trial: messages.print(printable(trial.label)))
    if as_json:
        print(json.dumps({"trials": [trial.model_dump() for trial in trials]}))
    else:
        print("\n".join(map(printable, tabulate(trials))))
