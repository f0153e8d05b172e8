"""`tallgrass evaluate`: scoring a walking, battle or skill policy, or the battle simulator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from ...bridge.io.user_code import load_module, names_class
from ..options import CartridgeArgument, Json
from ..terminal import stdout_reserved

if TYPE_CHECKING:
    from ...experiments.evaluation.intervals import Estimate, Rate

evaluate = typer.Typer(help="Score a policy, or the battle simulator, on the emulator.", no_args_is_help=True)

Policy = Annotated[
    str,
    typer.Option(metavar="SPEC", help="A policy file or your own MODULE:CLASS; learned is the shipped one."),
]
Episodes = Annotated[
    int,
    typer.Option(
        metavar="N", min=1, max=100_000, help="How many episodes. The policy and the baselines play the same."
    ),
]
Seed = Annotated[
    int,
    typer.Option(
        metavar="N", min=0, max=(1 << 32) - 1, help="Seeds the episodes and the bundled game's world."
    ),
]
Split = Annotated[
    Literal["train", "test", "all"],
    typer.Option(help="Which areas and trainers to use: test is the held-out third."),
]


@evaluate.command()
def navigate(
    cartridge: CartridgeArgument = None,
    policy: Policy = "learned",
    episodes: Episodes = 500,
    seed: Seed = 0,
    split: Split = "all",
    as_json: Json = False,
) -> None:
    """Score a walking policy against A*, A* that ignores grass, and a greedy walker, on the same goals."""
    with _counting(episodes) as count:
        from ...executor.navigation.walkers import SHIPPED_POLICY
        from ...experiments.evaluation.walks import evaluate_walker

        result = evaluate_walker(cartridge, _file(policy, SHIPPED_POLICY), episodes, seed, split, count)
    if as_json:
        typer.echo(result.model_dump_json())
        return
    title = f"{result.game}: {episodes} goals in {result.areas} areas, with 95% intervals"
    label = _label(policy)
    table = Table("walker", "reached", f"{label}'s steps / its", f"{label}'s frames / its", title=title)
    table.add_row(label, _rate(result.learned))
    for name, score in (("A*", result.classical), ("plain A*", result.plain), ("greedy", result.greedy)):
        ratios = score.learned_steps_ratio, score.learned_frames_ratio
        table.add_row(name, _rate(score), *(_estimate(ratio, ".3f") for ratio in ratios))
    Console().print(table)


@evaluate.command()
def battle(
    cartridge: CartridgeArgument = None,
    policy: Policy = "learned",
    episodes: Episodes = 300,
    seed: Seed = 0,
    split: Split = "test",
    search: Annotated[
        bool, typer.Option(help="Also score the search battler, which takes the longest.")
    ] = True,
    as_json: Json = False,
) -> None:
    """Score a battle policy and search against the rules, on close trainer battles and on catching."""
    with stdout_reserved():
        from ...executor.battle.battlers import SHIPPED_POLICY
        from ...experiments.evaluation.battles import catching_episodes, evaluate_battler

    with _counting(episodes + catching_episodes(episodes)) as count:
        file = _file(policy, SHIPPED_POLICY)
        result = evaluate_battler(cartridge, file, episodes, seed, split, count, search=search)
    if as_json:
        typer.echo(result.model_dump_json())
        return
    title = f"{result.game}: {result.trainers} trainers, with 95% intervals"
    table = Table("battles", "count", "battler", "success", "over the rules", title=title)
    bands = [(f"levels x{band.levels[0]}-{band.levels[1]}", band) for band in result.bands]
    for name, part in (*bands, ("all trainers", result), ("catching", result.catching)):
        table.add_row(name, str(part.episodes), "rules", _rate(part.classical))
        table.add_row("", "", _label(policy), _rate(part.learned), _estimate(part.difference, "+.1%"))
        if part.search:
            table.add_row("", "", "search", _rate(part.search), _estimate(part.search_difference, "+.1%"))
    Console().print(table)


@evaluate.command()
def skills(
    cartridge: CartridgeArgument = None,
    policy: Annotated[
        str,
        typer.Option(
            metavar="SPEC", help="A policy file or your own MODULE:CLASS; pixels is the shipped one."
        ),
    ] = "pixels",
    episodes: Annotated[
        int, typer.Option(metavar="N", min=1, max=100_000, help="How many of each skill.")
    ] = 100,
    seed: Seed = 0,
    split: Annotated[
        Literal["train", "test", "all"] | None,
        typer.Option(help="Which areas and trainers to use.", show_default="test; all for the bundled game"),
    ] = None,
    extend: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE", help="The module of a policy file's own feature extractor."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a policy that presses buttons against random buttons and the expert, skill by skill."""
    with stdout_reserved():
        from ...envs.skills.goals import KINDS
        from ...experiments.evaluation.skills import evaluate_skills

    with _counting(episodes * len(KINDS)) as count:
        for module in extend or ():
            load_module(module, f"extension {module}")
        result = evaluate_skills(
            cartridge, policy, episodes, seed, split or ("test" if cartridge else "all"), count
        )
    if as_json:
        typer.echo(result.model_dump_json())
        return
    title = f"{result.game}: {episodes} episodes of each skill, with 95% intervals"
    table = Table("skill", _label(policy), "random buttons", "expert", "actions / the expert's", title=title)
    scores = result.learned, result.random, result.expert
    for skill, (low, high) in result.learned.intervals.items():
        ours, *others = (f"{one.by_skill[skill]:.0%}" for one in scores)
        actions = f"{result.learned.actions[skill]:.1f} / {result.expert.actions[skill]:.1f}"
        table.add_row(skill, f"{ours} ({low:.0%} to {high:.0%})", *others, actions)
    table.add_row("mean", *(f"{one.success_rate:.1%}" for one in scores))
    Console().print(table)


@evaluate.command()
def simulator(
    cartridge: CartridgeArgument = None,
    turns: Annotated[
        int, typer.Option(metavar="N", min=1, max=100_000, help="How many turns to play on the emulator.")
    ] = 2000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Check the battle simulator against the emulator: does it allow each change of HP, turn by turn?"""
    with _counting(2 * turns, "turns played, then simulated") as count:
        from ...experiments.evaluation.simulator import evaluate_simulator

        result = evaluate_simulator(cartridge, turns, seed, count)
    if as_json:
        typer.echo(result.model_dump_json())
        return
    table = Table(
        "observations", "count", "allowed", title=f"{result.game}: {turns} turns, with 95% intervals"
    )
    wrong = ((f"changes, if {name}", part) for name, part in result.wrong_rules.items())
    for name, part in (("changes of HP", result.changes), ("no change", result.unchanged), *wrong):
        table.add_row(name, str(part.count), _rate(part.allowed) if part.allowed else "-")
    table.caption = f"A change's turn has a median of {result.median_width:g} outcomes: "
    table.caption += f"{result.median_width_share:.0%} of the creature's full HP."
    totals = Table("in all", "emulator", "simulator")
    sums = {"player's HP lost": result.player_hp_lost, "foe's HP lost": result.foe_hp_lost}
    for name, total in {**sums, "foe's items": result.foe_items}.items():
        totals.add_row(name, f"{total.emulator:.0f}", f"{total.simulator:.0f}")
    picks = Table(
        f"{result.picks} trainers' moves", "mean chance given", "called impossible", "counts off by"
    )
    for name, model in (("the simulator's foe", result.foe_model), ("uniform choice", result.uniform)):
        if model:
            picks.add_row(
                name, f"{model.mean_chance:.1%}", f"{model.impossible:.1%}", f"{model.distance:.1%}"
            )
    Console().print(table, totals, picks)


def _label(policy: str) -> str:
    """The policy's name in a table. A user's class need not have learned anything."""
    return policy.partition(":")[2] if names_class(policy) else Path(policy).stem


def _file(policy: str, shipped: Path) -> Path | str:
    if names_class(policy):
        return policy
    return shipped if policy == "learned" else Path(policy).expanduser()


@contextmanager
def _counting(total: int, what: str = "episodes") -> Iterator[Callable[[], None]]:
    """A progress bar. It yields a function to call after each episode."""
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True))
    task = bar.add_task(what, total=total)

    def count() -> None:
        bar.start()  # not before, so that an error about the input is printed alone
        bar.advance(task)

    with stdout_reserved():
        try:
            yield count
        finally:
            if bar.live.is_started:
                bar.stop()


def _rate(rate: "Rate") -> str:
    return f"{rate.success_rate:.1%} ({rate.interval[0]:.1%} to {rate.interval[1]:.1%})"


def _estimate(estimate: "Estimate | None", form: str) -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:{form}} ({estimate.interval[0]:{form}} to {estimate.interval[1]:{form}})"
