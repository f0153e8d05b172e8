"""A finished run as one row of results."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...bridge.attribution import ChargedFailure, charge_failures
from ...bridge.io.errors import BadInput
from ...bridge.outcomes import Cause, Layer
from ...bridge.snapshot import MILESTONES
from ...planner.llm import battle_planner
from ...planner.llm.config import is_served
from ...planner.runtime import runner
from ..models import served_specs
from ..replay.seeker import last_logged_frame
from ..run.folder import RunFolder
from ..run.records import Summary
from ..settings import FLAT
from .analysis.tables import csv_text
from .design import Arm
from .folder import read_crash
from .jobs import Job
from .materials import PLANNERS
from .model_specs import declared_config

RESULTS_VERSION = 1


class ServedModel(NamedTuple):
    """Which model a run called, and where."""

    provider: str = ""
    address: str = ""  # empty where the run did not record it
    name: str = ""


@dataclass(frozen=True)
class Row:
    """The results of one run, as results.csv and the report use them."""

    run: str
    arm: Arm
    seed: int
    outcome: str
    frames: int
    cause: str  # why it is stuck, crashed, or ended before its frames were spent
    milestones: dict[str, int]
    last_subgoal: str
    failures: list[ChargedFailure]
    counts: dict[str, float | None]  # the same keys in every row; None where a server did not say
    summary: Summary | None  # None for a run that left none
    decisions: Counter[str] = field(default_factory=Counter)  # by who made them
    attacks: Counter[str] = field(default_factory=Counter)  # under battle=model, by who chose them
    models: dict[str, ServedModel] = field(default_factory=dict)  # by the option that named each
    interface: str = ""  # of the planner's model
    duplicate_of: int | None = None  # an earlier seed that played the same game; known once all have ended
    wram_sha256: str = ""  # of the memory at its end; empty for a run that left no summary
    code: str = ""  # the digest of the code that played it
    had_automatic_fallback: bool = False  # the fallback decided for a model, though the study did not ask

    @property
    def reached(self) -> bool:
        return self.outcome == "reached"


def read_row(job: Job, run: Path, code: str) -> Row:
    """Reads a finished run's folder. `code` is the digest of the code that played it."""
    folder, crash = RunFolder(run), read_crash(run)
    summary = None if crash else folder.read_summary()
    try:
        events = list(_events(folder.events))
        failures = charge_failures(events)
    except (KeyError, ValueError) as error:
        raise BadInput(f"{folder.events} is damaged ({error}). Delete {run} to play it again.") from None
    labels = [event["label"] for event in events if event["event"] == "subgoal"]
    decisions, attacks = (
        _decisions(job, events, summary),
        Counter(summary.attacks if summary else _tactics(events)),
    )
    fell_back = decisions["fallback"] + attacks["fallback"] > 0
    return Row(
        run=job.name,
        arm=job.arm,
        seed=job.settings.seed,
        outcome=summary.outcome if summary else "failed",
        frames=summary.frames if summary else last_logged_frame(folder),
        cause=(summary and summary.error) or (crash and crash.cause) or "",
        milestones={event["name"]: event["frame"] for event in events if event["event"] == "milestone"},
        last_subgoal=labels[-1] if labels else "",
        failures=failures,
        counts=_count(events, failures, summary) | _model_counts(events, folder),
        summary=summary,
        decisions=decisions,
        attacks=attacks,
        models=_models(job, folder),
        interface=_interface(job, folder),
        wram_sha256=summary.wram_sha256 if summary else "",
        code=code,
        had_automatic_fallback=fell_back and _always_fell_back(job, folder),
    )


def results_csv(rows: Sequence[Row], varied: Iterable[str]) -> bytes:
    """results.csv. It holds no wall time, so a study that repeats exactly gives the same bytes anywhere."""
    won = [name for name in MILESTONES if any(name in row.milestones for row in rows)]
    served = [option for option in PLANNERS if any(option in row.models for row in rows)]
    table = [
        {"arm": row.arm.label, "seed": row.seed}
        | {key: row.arm.value(key) for key in varied}
        | {"outcome": row.outcome, "frames": row.frames, "cause": row.cause}
        | {name: row.milestones.get(name, "") for name in won}
        | {f"{chooser}_plans": row.decisions[chooser] for chooser in runner.CHOOSERS}
        | {f"{chooser}_attacks": row.attacks[chooser] for chooser in battle_planner.CHOOSERS}
        | row.counts
        | {
            f"{option}_{part}": text
            for option in served
            for part, text in row.models.get(option, ServedModel())._asdict().items()
        }
        | ({"planner_interface": row.interface} if "planner" in served else {})
        | {"duplicate_of_seed": row.duplicate_of}
        | {"wram_sha256": row.wram_sha256, "run": row.run}
        | {"code_digest": row.code, "format_version": RESULTS_VERSION}
        for row in rows
    ]
    return csv_text(table).encode(errors="replace")


def _events(path: Path) -> Iterator[dict[str, Any]]:
    """The run's events without their bulky prompts. A killed process may have left half of its last line."""
    if path.exists():
        with path.open("rb") as file:
            for line in file:
                if line.endswith(b"\n"):
                    yield json.loads(line) | {"messages": None, "reply_schema": None}


def _decisions(job: Job, events: Sequence[dict[str, Any]], summary: Summary | None) -> Counter[str]:
    if summary and summary.decisions:
        return Counter(summary.decisions)
    if summary and job.settings.planner.startswith(FLAT):  # older summaries lack them; a call was one press
        calls = (event for event in events if event["event"] == "model_call")
        return Counter("fallback" if call["error"] else "planner" for call in calls)
    return Counter(event["chosen_by"] for event in events if event["event"] == "subgoal")


def _tactics(events: Sequence[dict[str, Any]]) -> list[str]:
    """Who chose each tactic. It stands in for the count of attacks, which only a summary has."""
    return ["model" if event["label"] else "fallback" for event in events if event["event"] == "tactic"]


def _always_fell_back(job: Job, folder: RunFolder) -> bool:
    """Whether it is a model's run from before `planner_fallback`, when every model had the fallback."""
    if not (served_specs(job.settings) and folder.manifest.exists()):
        return False
    return "planner_fallback" not in folder.read_manifest().settings.model_fields_set


def _models(job: Job, folder: RunFolder) -> dict[str, ServedModel]:
    specs = served_specs(job.settings)
    recorded = folder.read_manifest().models if specs and folder.manifest.exists() else {}
    configs = {option: recorded.get(option) or declared_config(spec) for option, spec in specs.items()}
    return {option: ServedModel(one.provider, one.address, one.name) for option, one in configs.items()}


def _interface(job: Job, folder: RunFolder) -> str:
    if not (is_served(job.settings.planner) and folder.manifest.exists()):
        return ""
    return folder.read_manifest().interface or "menu"  # older runs have none


def _count(
    events: Sequence[dict[str, Any]], failures: Sequence[ChargedFailure], summary: Summary | None
) -> dict[str, float | None]:
    kinds = Counter(event["event"] for event in events)
    layers, causes = Counter(one.layer for one in failures), Counter(one.cause for one in failures)
    return {
        "subgoals": kinds["subgoal"],
        **{f"{layer.name.lower()}_failures": layers[layer] for layer in Layer},
        "invalid_plans": causes[Cause.INVALID],
        "stale_plans": causes[Cause.STALE],
        "recoveries": sum(failure.recovered for failure in failures),
        "fallback_steps": summary.steps.get("fallback", 0) if summary else 0,
        "policy_steps": summary.steps.get("policy", 0) if summary else 0,
        "idle_frames": summary.planner_wait_frames if summary else 0,
    }


def _model_counts(events: Sequence[dict[str, Any]], folder: RunFolder) -> dict[str, float | None]:
    dropped = list(_events(folder.dropped_calls))
    calls = [event for event in events if event["event"] == "model_call"] + dropped
    replies = [call for call in calls if call["reply"] is not None]
    # Older runs logged usage that was not reported as 0, and no prompt is empty.
    has_usage = all(call["prompt_tokens"] and call["reply_tokens"] is not None for call in replies)
    has_cost = all(call.get("cost") is not None for call in replies)
    stops = folder.read_manifest().model_stops if calls else {}
    return {
        "model_calls": len(calls),
        "dropped_calls": len(dropped),
        "reply_stops": stops.get("reply", 0),
        "bad_replies": sum(call["error"] not in (None, "cancelled") for call in calls),
        "tokens": sum(call["prompt_tokens"] + call["reply_tokens"] for call in replies)
        if has_usage
        else None,
        "cost_usd": round(sum(call["cost"] for call in replies), 9) if has_cost else None,
    }
