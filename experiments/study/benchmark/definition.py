"""The benchmark's study, and the results that are shipped with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ....bridge.io.errors import BadInput
from ....planner.config import ModelOptions
from ...run.records import Record
from ...settings import FLAT
from ..design import BUDGETS, Study, Value, load_study

NAME, VERSION = "benchmark", 1
SHIPPED = ("random", "hints", "explorer", "local")
CONTROL = "explorer"  # whose frames each planner's are compared with
_HERE = Path(__file__).parent
_OPEN_OPTIONS = [name for name in ModelOptions.model_fields if name not in BUDGETS]


class BenchmarkRun(BaseModel):
    """One world's result."""

    seed: int
    outcome: str
    frames: int
    calls: int
    tokens: int | None
    cost_usd: float | None
    decisions: dict[str, int]  # by who made them


class PlannerScores(Record):
    """benchmark.json: one planner's runs."""

    benchmark_version: Literal[1] = VERSION
    planner: str  # with the options that were set
    menu_version: int
    code_digests: list[str]
    weights_sha256: str | None = None  # of a local model
    runs: list[BenchmarkRun]


def benchmark_study(planner: str, options: Mapping[str, Value]) -> Study:
    """`options` may only say how a model is asked."""
    if fixed := sorted(options.keys() - {*_OPEN_OPTIONS}):
        raise BadInput(
            f"In the benchmark, --set cannot change {fixed[0]}. It takes {', '.join(_OPEN_OPTIONS)}."
        )
    if planner.startswith(FLAT):
        raise BadInput("The benchmark is for planners. `tallgrass study flat` plays the flat baselines.")
    return load_study(_HERE / "benchmark.toml", base={"planner": planner, **options})


def shipped_file(planner: str) -> Path:
    return _HERE / "results" / f"{planner}.json"


def shipped_scores() -> list[PlannerScores]:
    return [PlannerScores.model_validate_json(shipped_file(name).read_bytes()) for name in SHIPPED]


def expected_calls(study: Study, runs_left: int) -> dict[str, int]:
    """The most model calls that the runs can make, and about how many a good and a poor planner would."""
    decisions = {
        one.planner: sum(run.decisions["planner"] for run in one.runs) / len(one.runs)
        for one in shipped_scores()
    }
    return {
        "most": int(str(study.base["max_calls"])) * runs_left,
        "like_local": round(decisions["local"] * runs_left),
        "like_random": round(decisions["random"] * runs_left),
    }
