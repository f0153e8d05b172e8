"""Each arm beside the base, seed by seed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy import stats

from ...bridge.outcomes import Layer
from ..intervals import Estimate, Rate, difference, paired, rate
from .rows import Row

LEVEL = 0.05
FEWEST_SEEDS = 6  # with fewer, no paired test can reach that level
CENSORED = 0.5  # added to a frame, it marks a run that had not reached its goal by then
CANNOT = "The data cannot tell it from the base"


class Contrast(BaseModel):
    """An arm less the base."""

    frames: Estimate
    success: Estimate
    milestones: Estimate
    p_value: float  # of the difference in frames, adjusted for the number of arms
    distinct: bool
    verdict: str
    added_failures: dict[Layer, int]  # over all seeds

    def share(self, layer: Layer) -> float | None:
        """Of the added failures. A layer that has fewer than in the base offsets no other."""
        total = sum(max(0, count) for count in self.added_failures.values())
        return max(0, self.added_failures[layer]) / total if total else None


class ArmResult(BaseModel):
    label: str
    runs: int
    reached: int
    crashed: int
    success: Rate
    mean_frames: float | None  # to the goal, restricted to the budget; None if the arm was cut short
    against_base: Contrast | None


def times(rows: Sequence[Row], budget: int) -> list[float]:
    """A stuck, lost or crashed run is known not to reach the goal within the budget."""
    return [
        row.frames if row.reached else (row.frames if row.outcome == "budget" else budget) + CENSORED
        for row in rows
    ]


def is_cut_short(rows: Sequence[Row], budget: int) -> bool:
    """A cap on the models ended the longest run, so the curve's tail is unknown."""
    longest = max(times(rows, budget))
    return longest < budget and longest % 1 == CENSORED


def restricted_mean(samples: NDArray[Any], budget: int, axis: int = -1) -> NDArray[Any]:
    """The area under the Kaplan-Meier curve up to the budget. SciPy's takes only one sample at a time."""
    ordered = np.sort(np.moveaxis(samples, axis, -1))
    frames = np.floor(ordered)
    still_playing = np.cumprod(1 - (ordered == frames) / np.arange(ordered.shape[-1], 0, -1), axis=-1)
    return frames[..., 0] + (still_playing * np.diff(frames, append=budget)).sum(axis=-1)


def compare_arms(rows: Mapping[str, Sequence[Row]], budget: int) -> list[ArmResult]:
    """The first arm is the base, and each has its rows in the same order of seeds."""

    def gap(ours: NDArray[Any], theirs: NDArray[Any], axis: int) -> NDArray[Any]:
        return restricted_mean(ours, budget, axis) - restricted_mean(theirs, budget, axis)

    base, *others = rows.values()
    pairs = [(times(arm, budget), times(base, budget)) for arm in others]
    tests = [_permutation_p(pair, gap) for pair in pairs]
    contrasts = [
        _contrast(arm, base, paired(*pair, gap), float(p_value), budget)
        for arm, pair, p_value in zip(others, pairs, stats.false_discovery_control(tests), strict=True)
    ]
    return [
        ArmResult(
            label=label,
            runs=len(arm),
            reached=sum(row.reached for row in arm),
            crashed=sum(row.outcome == "failed" for row in arm),
            success=rate([row.reached for row in arm]),
            mean_frames=_mean(arm, budget),
            against_base=contrast,
        )
        for (label, arm), contrast in zip(rows.items(), [None, *contrasts], strict=True)
    ]


def _mean(rows: Sequence[Row], budget: int) -> float | None:
    return (
        None if is_cut_short(rows, budget) else float(restricted_mean(np.array(times(rows, budget)), budget))
    )


def _permutation_p(pair: tuple[list[float], list[float]], statistic: Any) -> float:
    if len(pair[0]) < 2:
        return 1.0
    rng = np.random.default_rng(0)
    result = stats.permutation_test(pair, statistic, permutation_type="samples", batch=500, rng=rng)
    return float(result.pvalue)


def _contrast(
    arm: Sequence[Row], base: Sequence[Row], frames: Estimate, p_value: float, budget: int
) -> Contrast:
    def charged(rows: Sequence[Row], layer: Layer) -> int:
        return sum(failure.layer is layer for row in rows for failure in row.failures)

    low, high = frames.interval
    leans = not low <= 0 <= high
    cut_short = is_cut_short(arm, budget) or is_cut_short(base, budget)
    distinct = leans and p_value <= LEVEL and not cut_short
    verdict = _verdict(arm, base, "slower" if frames.value > 0 else "faster", leans, distinct)
    return Contrast(
        frames=frames,
        success=difference(*([float(row.reached) for row in rows] for rows in (arm, base))),
        milestones=difference(*([len(row.milestones) for row in rows] for rows in (arm, base))),
        p_value=p_value,
        distinct=distinct,
        verdict=f"{CANNOT}: a cap on calls or tokens ended runs too soon." if cut_short else verdict,
        added_failures={layer: charged(arm, layer) - charged(base, layer) for layer in Layer},
    )


def _verdict(arm: Sequence[Row], base: Sequence[Row], way: str, leans: bool, distinct: bool) -> str:
    if distinct:
        return f"{way.capitalize()} than the base."
    endings = [
        [row.summary and (row.frames, row.summary.wram_sha256) for row in rows] for rows in (arm, base)
    ]
    if endings[0] == endings[1] and all(endings[0]):
        return "No difference: every run ended on the same frame, with the same memory, as the base's."
    if not any(row.reached for row in (*arm, *base)):
        return f"{CANNOT}: neither reached the goal."
    if not leans:
        return f"{CANNOT}."
    few = f"that takes at least {FEWEST_SEEDS} seeds" if len(arm) < FEWEST_SEEDS else "that may be chance"
    return f"{CANNOT}: it looks {way}, but {few}."
