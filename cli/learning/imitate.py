"""`tallgrass imitate` and `tallgrass compare-learning`: learning from datasets."""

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
    policy: Annotated[Literal["battle", "navigate"], Option(help="Which policy to train.")] = "battle",
    method: Annotated[
        Literal["cloning", "cql"],
        Option(help="Behaviour cloning, or conservative Q-learning from the rewards."),
    ] = "cloning",
    rounds: Annotated[
        int, Option(metavar="N", min=1, help="How long to train. A round is 50 gradient updates.")
    ] = 20,
    learning_rate: Annotated[
        float | None,
        Option(
            metavar="RATE",
            help="The optimiser's step size.",
            show_default="0.001 for battle, 0.02 for navigate",
        ),
    ] = None,
    conservatism: Annotated[
        float, Option(metavar="WEIGHT", help="CQL's alpha: the penalty on actions outside the data.")
    ] = 1.0,
    player: Annotated[
        str | None,
        Option(metavar="WHO", help="Use only one player's episodes: person, agent, imported, or a name."),
    ] = None,
    start: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Start from this policy file's weights.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="Seeds the initial weights and the batches.")] = 0,
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="The folder to write, or to resume.", show_default="runs/METHOD-POLICY-SEED"
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Train a policy on a dataset. Run it again to resume after a stop, or to add rounds."""
    if learning_rate is not None and not 0 < learning_rate <= 1:
        raise BadInput(f"--learning-rate cannot be {learning_rate}: it should be above 0 and at most 1.")
    if not 0 <= conservatism < math.inf:
        raise BadInput(f"--conservatism cannot be {conservatism}: it should be 0 or more.")
    with stdout_reserved():
        from ...experiments.demonstrations.storage import read_splits

        splits, players = read_splits(dataset, policy, player)
        # After the dataset is checked: this imports torch, which takes seconds.
        from ...executor.training import offline_trainer

        config = offline_trainer.OfflineConfig(
            policy=policy, method=method, seed=seed, conservatism=conservatism, learning_rate=learning_rate
        )
        folder = out or Path("runs", f"{method}-{policy}-{seed}")
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
            task = bars.add_task(method, total=rounds)
            report = offline_trainer.imitate(
                config, splits, players, rounds, folder, start, lambda done: bars.update(task, completed=done)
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
        list[Path],
        Argument(
            metavar="DATASET...", help="Folders that `tallgrass dataset` wrote. Each is tried by itself."
        ),
    ],
    seconds: Annotated[
        int, Option(metavar="N", min=1, help="CPU seconds of training for each method and seed.")
    ] = 20,
    seeds: Annotated[
        int, Option(metavar="N", min=1, help="How many seeds to train with, counting from 0.")
    ] = 3,
    battles: Annotated[
        int, Option(metavar="N", min=1, help="How many held-out battles to score on, for each game.")
    ] = 300,
    cartridge: Annotated[
        Path | None, Option(metavar="FILE", help="Also score on this game's held-out trainers.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write, or to resume.")] = Path(
        "runs/compare-learning"
    ),
    as_json: Json = False,
) -> None:
    """Compare PPO, cloning, CQL, and cloning followed by PPO, by wins and deaths in held-out battles."""
    with stdout_reserved():
        from ...experiments.demonstrations.comparison import ComparisonConfig, compare, tabulate

        config = ComparisonConfig(datasets=datasets, cartridge=cartridge, seconds=seconds, battles=battles)
        messages = Console(stderr=True, markup=False, highlight=False)
        trials = compare(config, range(seeds), out, lambda trial: messages.print(printable(trial.label)))
    if as_json:
        print(json.dumps({"trials": [trial.model_dump() for trial in trials]}))
    else:
        print("\n".join(map(printable, tabulate(trials))))
