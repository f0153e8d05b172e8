"""`make results`: writes results.md from the files in results/, and options.md from the command line.

Given names of measurements, it first plays those again, in runs/results/.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import jinja2
import typer
from pydantic import BaseModel
from tallgrass.bridge.controls import game_time
from tallgrass.bridge.snapshot import MILESTONES
from tallgrass.cli.main import app
from tallgrass.experiments.evaluation.intervals import difference
from tallgrass.experiments.settings import Settings
from tallgrass.experiments.study.analysis.comparison import compare_arms
from tallgrass.experiments.study.analysis.report_tables import verdict_row
from tallgrass.experiments.study.analysis.tables import Table, csv_text, estimate_figures
from tallgrass.experiments.study.benchmark.definition import SHIPPED, PlannerScores, shipped_file
from tallgrass.experiments.study.benchmark.scores import benchmark_table, frames_to_goal
from tallgrass.experiments.study.design import Arm
from tallgrass.experiments.study.materials import code_digest
from tallgrass.experiments.study.rows import Row
from tallgrass.planner.config import HelpGroup
from tallgrass.planner.runtime.runner import CHOOSERS

DOCS = Path(__file__).absolute().parent
RESULTS, COMMITS = DOCS / "results", DOCS / "results/commits.json"
IMAGES = ("RED", "CRYSTAL")
# A single run that misses its goal exits with 1.
MAY_MISS = 'tallgrass() { command tallgrass "$@" || test $? = 1; }; '
KEPT_COLUMNS = (
    *("arm", "seed", "outcome", "frames", *MILESTONES),
    *(*(f"{who}_plans" for who in CHOOSERS), "duplicate_of_seed", "wram_sha256"),
)


class Measurement(BaseModel):
    """An entry of measurements.toml.

    A `study` or `playthroughs` keeps its runs from results.csv, and a `benchmark` the benchmark.json of each
    of its `planners`. A `table` keeps figures that were copied from its commands' output.
    """

    kind: Literal["study", "playthroughs", "benchmark", "table"] = "table"
    commands: list[str]
    needs: str = ""  # what its commands cannot do without, which keeps `make results` from playing it
    max_frames: int = 0  # of a study's runs
    planners: list[str] = []  # each is an --out of its commands


MEASUREMENTS = {
    name: Measurement.model_validate(entry)
    for name, entry in tomllib.loads((RESULTS / "measurements.toml").read_text("utf-8")).items()
}


def play(name: str, commit: str) -> None:
    """A study or a training goes on where it was stopped, as long as the code is the same."""
    measurement = MEASUREMENTS[name]
    (work := DOCS.parent / "runs/results" / code_digest()[:12] / name).mkdir(parents=True, exist_ok=True)
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    images = {key: str(Path(os.environ[key]).expanduser().absolute()) for key in IMAGES if key in os.environ}
    environment = os.environ | images | {"PATH": path, "ROOT": str(DOCS.parent)}
    for command in measurement.commands:
        script = MAY_MISS * (measurement.kind == "table") + command
        if status := subprocess.run(["sh", "-euc", script], cwd=work, env=environment).returncode:
            sys.exit(f"This stopped with status {status}: {command}")
    if measurement.kind == "table":
        print(f"Copy the figures above into results/{name}.csv, and {commit} into results/{COMMITS.name}.")
        return
    for planner in measurement.planners:
        shutil.copyfile(work / planner / "benchmark.json", scores_file(planner))
    if not measurement.planners:
        keep_runs(name, read_csv(work / "study/results.csv"))
    commits = json.loads(COMMITS.read_bytes()) | {name: commit}
    COMMITS.write_text(json.dumps(commits, indent=2) + "\n", "utf-8")


def keep_runs(name: str, runs: Sequence[dict[str, str]]) -> None:
    kept = [{key: cell for key, cell in run.items() if key in KEPT_COLUMNS} for run in runs]
    (RESULTS / f"{name}.csv").write_text(csv_text(kept).replace("\r\n", "\n"), "utf-8")


def scores_file(planner: str) -> Path:
    return shipped_file(planner) if planner in SHIPPED else RESULTS / f"{planner}.json"


def read_scores(planner: str) -> PlannerScores:
    return PlannerScores.model_validate_json(scores_file(planner).read_bytes())


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def study_rows(name: str) -> dict[str, list[Row]]:
    arms = defaultdict[str, list[Row]](list)
    for run in read_csv(RESULTS / f"{name}.csv"):
        won = {milestone: int(run[milestone]) for milestone in MILESTONES if run.get(milestone)}
        arms[run["arm"]].append(
            Row(
                *("", Arm(run["arm"], {}), int(run["seed"]), run["outcome"], int(run["frames"])),
                *("", won, "", [], {}, None),
                decisions=Counter({who: int(run[f"{who}_plans"]) for who in CHOOSERS}),
                wram_sha256=run["wram_sha256"],
                duplicate_of=int(run["duplicate_of_seed"]) if run["duplicate_of_seed"] else None,
            )
        )
    return arms


def ending(run: Row) -> str:
    time, badges = game_time(run.frames).rpartition(":")[0], sum("badge" in one for one in run.milestones)
    return (
        time
        if run.reached
        else f"badges: {badges}" + f", {run.outcome} at {time}" * (run.outcome != "budget")
    )


def table_of(name: str) -> Table:
    measurement = MEASUREMENTS[name]
    if measurement.kind == "benchmark":
        return benchmark_table(list(map(read_scores, measurement.planners)))
    if measurement.kind == "study":
        return Table(name, list(map(verdict_row, compare_arms(study_rows(name), measurement.max_frames))))
    if measurement.kind == "playthroughs":
        arms = study_rows(name)
        seeds = zip(*arms.values(), strict=True)
        return Table(
            name,
            [{"seed": str(runs[0].seed)} | dict(zip(arms, map(ending, runs), strict=True)) for runs in seeds],
        )
    return Table(name, read_csv(RESULTS / f"{name}.csv"))


def results_page() -> str:
    commits = json.loads(COMMITS.read_bytes())

    def show(name: str) -> str:
        commands = "\n".join(MEASUREMENTS[name].commands)
        summary = f"<summary>{name}, at commit {commits[name]}</summary>"
        return f"{table_of(name).as_markdown()}\n<details>{summary}\n\n```sh\n{commands}\n```\n\n</details>"

    def gap(planner: str, other: str) -> str:
        frames = (frames_to_goal(read_scores(name)) for name in (planner, other))
        return estimate_figures("", difference(*frames), ",.0f").text

    text = (RESULTS / "page.md").read_text("utf-8")
    return jinja2.Template(text, keep_trailing_newline=True).render(show=show, gap=gap)


def commands_under(command: Any, words: str) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield words, command
    for name, one in getattr(command, "commands", {}).items():
        yield from commands_under(one, f"{words} {name}")


def option_table(parameters: Sequence[Any]) -> str:
    def row(parameter: Any) -> dict[str, str]:
        name = (
            " / ".join([parameter.opts[0], *parameter.secondary_opts])
            if parameter.param_type_name == "option"
            else ""
        )
        choices = getattr(parameter.type_descriptor.annotation, "__args__", ())
        value = parameter.metavar or ", ".join(one for one in choices if isinstance(one, str))
        default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
        shown = "" if default is None or default is False else str(default)
        return {"option": f"{name} {value}".strip(), "default": shown, "meaning": parameter.help or ""}

    return Table("", list(map(row, parameters))).as_markdown()


def option_names(parameters: Sequence[Any]) -> str:
    return ", ".join(
        f"`{one.opts[0] if one.param_type_name == 'option' else one.metavar}`" for one in parameters
    )


def options_page() -> str:
    commands = dict(commands_under(typer.main.get_command(app), "tallgrass"))
    of_a_run = {
        one.name: one for one in commands["tallgrass play"].params if one.name in Settings.model_fields
    }
    parts = [
        "# Commands and options\n\n`make results` writes this page from the code. `--help` shows the same.\n",
        "## Options of a run\n\nWith underscores, they are keys of `Settings` and of a study (not `seed`).\n",
    ]
    for group in HelpGroup:
        own = [one for one in of_a_run.values() if (one.rich_help_panel or HelpGroup.GAME) == group]
        parts += [f"### {group}\n", option_table(own)]
    for words, command in commands.items():
        shared = [
            one for one in command.params if one.name in of_a_run and one.help == of_a_run[one.name].help
        ]
        parts.append(f"## {words}\n\n{command.help}\n")
        if len(shared) > len(of_a_run) / 2:
            own = {one.name for one in command.params}
            missing = option_names([one for one in of_a_run.values() if one.name not in own])
            parts.append(f"It takes the options of a run{f', except {missing}' * bool(missing)}.\n")
        elif shared:
            parts.append(f"Of the options of a run, it takes {option_names(shared)}.\n")
        parts.append(option_table([one for one in command.params if one not in shared]))
    return "\n".join(parts)


def pages() -> dict[Path, str]:
    return {DOCS / "results.md": results_page(), DOCS / "options.md": options_page()}


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - MEASUREMENTS.keys():
        sys.exit(f"There is no measurement {min(unknown)!r}. The names are: {', '.join(MEASUREMENTS)}.")
    if unplayable := next((name for name in sys.argv[1:] if MEASUREMENTS[name].needs), None):
        sys.exit(f"{unplayable} needs {MEASUREMENTS[unplayable].needs}. Run its commands yourself.")
    if sys.argv[1:]:
        head = subprocess.check_output(["git", "describe", "--always", "--dirty"], cwd=DOCS, text=True)
        for asked in sys.argv[1:]:
            play(asked, head.strip())
    for page, content in pages().items():
        page.write_text(content, "utf-8")
