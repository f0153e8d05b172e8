"""The tables of a study's report."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....bridge.attribution import ChargedFailure
from ....bridge.outcomes import Layer
from ....bridge.snapshot import MILESTONES
from ...evaluation.intervals import Rate
from ..rows import Row
from .comparison import ArmResult
from .tables import Entry, Figures, Table, estimate_figures, number_text

EXAMPLES = 3  # of each cause in each arm, from different runs
_COSTS = (
    *("subgoals", "invalid_plans", "stale_plans", "recoveries", "policy_steps", "fallback_steps"),
    *("idle_frames", "model_calls", "dropped_calls", "bad_replies", "reply_stops", "tokens"),
)


class FailureGroup(NamedTuple):
    """An arm's failures of one layer and cause, with a few examples."""

    layer: Layer
    cause: str
    total: int
    examples: list[tuple[Row, ChargedFailure]]


def report_tables(
    rows: Mapping[str, Sequence[Row]], arms: Sequence[ArmResult], goal: str
) -> dict[str, Table]:
    """By name. One that would have no rows is left out."""
    every_row = [row for arm in rows.values() for row in arm]
    won = [name for name in MILESTONES if name == goal or any(name in row.milestones for row in every_row)]
    has_attacks = any(row.attacks.total() for row in every_row)
    found: dict[str, Sequence[Mapping[str, Entry]]] = {
        "verdicts": [verdict_row(arm) for arm in arms],
        "outcomes": [_outcomes(arm, rows[arm.label]) for arm in arms],
        "milestones": [
            {"arm": label} | {name: _milestone(arm, name) for name in won} for label, arm in rows.items()
        ],
        "added": [_added(arm) for arm in arms if arm.against_base],
        "failures": [
            {"arm": label, "layer": group.layer.value, "cause": group.cause, "count": group.total}
            for label, arm in rows.items()
            for group in failure_groups(arm)
        ],
        "decisions": [
            {"arm": arm.label, **arm.decisions}
            | {f"{who} attacks": count for who, count in arm.attacks.items() if has_attacks}
            for arm in arms
        ],
        "models": [
            {"arm": label, "as": option, "provider": one.provider}
            | {"address": one.address or "not recorded", "model": one.name}
            for label, arm in rows.items()
            for option, one in sorted({pair for row in arm for pair in row.models.items()})
        ],
        "costs": [_costs(label, arm) for label, arm in rows.items()],
    }
    return {name: Table(name, lines) for name, lines in found.items() if lines}


def failure_groups(rows: Sequence[Row]) -> list[FailureGroup]:
    found = defaultdict[tuple[Layer, str], list[tuple[Row, ChargedFailure]]](list)
    for row in rows:
        for failure in row.failures:
            found[failure.layer, failure.cause].append((row, failure))
    groups = [
        FailureGroup(
            layer, cause, len(cases), list({row.run: (row, one) for row, one in cases}.values())[:EXAMPLES]
        )
        for (layer, cause), cases in found.items()
    ]
    return sorted(groups, key=lambda group: (list(Layer).index(group.layer), -group.total, group.cause))


def success_figures(reached: int, runs: int, rate: Rate) -> Figures:
    low, high = rate.interval
    numbers = {"reached": reached, "runs": runs, "success_low": low, "success_high": high}
    return Figures(f"{reached} of {runs} ({low:.0%}–{high:.0%})", numbers)


def frames_figures(arm: ArmResult) -> Figures:
    bound = "≥ " if arm.reached < arm.runs and arm.mean_frames is not None else ""
    return Figures(
        bound + number_text(arm.mean_frames),
        {"mean_frames": arm.mean_frames, "mean_is_lower_bound": int(bool(bound))},
    )


def verdict_row(arm: ArmResult) -> dict[str, Entry]:
    contrast = arm.against_base
    return {
        "arm": arm.label,
        "reached (95% interval)": success_figures(arm.reached, arm.runs, arm.success),
        "mean frames": frames_figures(arm),
        "paired samples": contrast.samples if contrast else "",
        "minus the base's (95% interval)": (
            estimate_figures("frames_minus_base", contrast.frames, ",.0f") if contrast else ""
        ),
        "verdict": contrast.verdict if contrast else "",
    }


def _outcomes(arm: ArmResult, rows: Sequence[Row]) -> dict[str, Entry]:
    outcomes, contrast = Counter(row.outcome for row in rows), arm.against_base
    p_value = contrast and contrast.p_value
    return {
        "arm": arm.label,
        "out of budget": outcomes["budget"],
        "stuck or lost": outcomes["stuck"] + outcomes["lost"],
        "crashed": arm.crashed,
        "success, minus the base's": (
            estimate_figures("success_minus_base", contrast.success, ".0%") if contrast else ""
        ),
        "milestones, minus the base's": (
            estimate_figures("milestones_minus_base", contrast.milestones, ".1f") if contrast else ""
        ),
        "adjusted p (frames)": Figures("–" if p_value is None else f"{p_value:.2g}", {"p_value": p_value}),
    }


def _milestone(rows: Sequence[Row], name: str) -> Figures:
    """The median frame over all runs, if more than half won it, and how many did."""
    median = statistics.median(row.milestones.get(name, float("inf")) for row in rows)
    known, count = None if median == float("inf") else median, sum(name in row.milestones for row in rows)
    text = f"{'–' if known is None else number_text(known)} ({count})"
    return Figures(text, {f"{name}_median_frame": known, f"{name}_runs": count})


def _added(arm: ArmResult) -> dict[str, Entry]:
    contrast = arm.against_base
    assert contrast is not None
    line: dict[str, Entry] = {"arm": arm.label}
    for layer, count in contrast.added_failures.items():
        text = f"{count:+,}".replace("-", "−") + (
            f" ({share:.0%})" if (share := contrast.share(layer)) else ""
        )
        line[layer.value] = Figures(text, {layer.value: count})
    return line


def _costs(label: str, rows: Sequence[Row]) -> dict[str, Entry]:
    def mean(key: str) -> float | None:
        """It is unknown if any run's count is."""
        known = [count for row in rows if (count := row.counts[key]) is not None]
        return statistics.fmean(known) if len(known) == len(rows) else None

    dollars = Figures(f"{cost:,.4f}" if (cost := mean("cost_usd")) else number_text(cost), {"cost_usd": cost})
    return {"arm": label, **{key.replace("_", " "): mean(key) for key in _COSTS}, "US dollars": dollars}
