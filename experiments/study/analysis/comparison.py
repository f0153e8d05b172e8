"""Paired statistics: each arm against the base, seed by seed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy import stats

from ....bridge.outcomes import Layer
from ....planner.llm import battle_planner
from ....planner.runtime import runner
from ...evaluation.intervals import Estimate, Rate, difference, paired, rate
from ...run.records import planner_share
from ..rows import Row

LEVEL = 0.05
FEWEST_SEEDS = 6  # with fewer, no paired test can reach that level
CENSORED = 0.5  # added to a frame, it marks a run that had not reached its goal by then
LEAST_OWN_SHARE = 0.95  # of an arm's decisions, for it to get a verdict
CANNOT = "The data cannot tell it from the base"


class Contrast(BaseModel):
    """The paired differences of an arm from the base, and the verdict on them."""

    samples: int  # the seeds on which neither repeats an earlier run
    frames: Estimate
    success: Estimate
    milestones: Estimate
    p_value: float | None  # of the difference in frames, adjusted for the number of arms; None if not tested
    is_judged: bool  # it was tested, and no cap cut its runs short
    distinct: bool
    verdict: str
    added_failures: dict[Layer, int]  # over all seeds

    def share(self, layer: Layer) -> float | None:
        """The layer's share of the added failures. A layer with fewer than in the base offsets no other."""
        total = sum(max(0, count) for count in self.added_failures.values())
        return max(0, self.added_failures[layer]) / total if total else None


class ArmResult(BaseModel):
    """An arm's results over all its seeds."""

    label: str
    runs: int
    samples: int  # runs that repeat no earlier one; `success` and `mean_frames` are of these
    reached: int
    crashed: int
    success: Rate
    mean_frames: float | None  # to the goal, restricted to the budget; None if the arm was cut short
    decisions: dict[str, int]  # of all runs, by who made them
    attacks: dict[str, int]  # the same under battle=model
    no_verdict: str | None  # why, if too many of them were not its planner's
    against_base: Contrast | None


def times(rows: Sequence[Row], budget: int) -> list[float]:
    """Each run's frames to the goal, plus CENSORED if it did not get there.

    A stuck, lost or crashed run is known not to reach the goal within the budget.
    """
    return [
        row.frames if row.reached else (row.frames if row.outcome == "budget" else budget) + CENSORED
        for row in rows
    ]


def is_cut_short(rows: Sequence[Row], budget: int) -> bool:
    """Whether a cap on the models ended the longest run, so that the survival curve's tail is unknown."""
    longest = max(times(rows, budget))
    return longest < budget and longest % 1 == CENSORED


def restricted_mean(samples: NDArray[Any], budget: int, axis: int = -1) -> NDArray[Any]:
    """The area under the Kaplan-Meier curve up to the budget. SciPy's takes only one sample at a time."""
    ordered = np.sort(np.moveaxis(samples, axis, -1))
    frames = np.floor(ordered)
    still_playing = np.cumprod(1 - (ordered == frames) / np.arange(ordered.shape[-1], 0, -1), axis=-1)
    return frames[..., 0] + (still_playing * np.diff(frames, append=budget)).sum(axis=-1)


def compare_arms(rows: Mapping[str, Sequence[Row]], budget: int) -> list[ArmResult]:
    """Each arm's result. The first arm is the base, and each has its rows in the same order of seeds."""

    def gap(ours: NDArray[Any], theirs: NDArray[Any], axis: int) -> NDArray[Any]:
        return restricted_mean(ours, budget, axis) - restricted_mean(theirs, budget, axis)

    base, *others = rows.values()
    pairs = [
        (times(ours, budget), times(theirs, budget)) for ours, theirs in (_pair(a, base) for a in others)
    ]
    tested = [at for at, arm in enumerate(others) if not (_why_no_verdict(base) or _why_no_verdict(arm))]
    adjusted = stats.false_discovery_control([_permutation_p(pairs[at], gap) for at in tested])
    p_values = dict(zip(tested, map(float, adjusted), strict=True))
    contrasts = [
        _contrast(arm, base, paired(*pairs[at], gap), p_values.get(at), budget)
        for at, arm in enumerate(others)
    ]
    return [
        _result(label, arm, contrast, budget)
        for (label, arm), contrast in zip(rows.items(), [None, *contrasts], strict=True)
    ]


def _result(label: str, arm: Sequence[Row], contrast: Contrast | None, budget: int) -> ArmResult:
    samples = [row for row in arm if row.duplicate_of is None]
    return ArmResult(
        label=label,
        runs=len(arm),
        samples=len(samples),
        reached=sum(row.reached for row in arm),
        crashed=sum(row.outcome == "failed" for row in arm),
        success=rate([row.reached for row in samples]),
        mean_frames=_mean(samples, budget),
        decisions={who: sum(row.decisions[who] for row in arm) for who in runner.CHOOSERS},
        attacks={who: sum(row.attacks[who] for row in arm) for who in battle_planner.CHOOSERS},
        no_verdict=_why_no_verdict(arm),
        against_base=contrast,
    )


def _pair(arm: Sequence[Row], base: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The rows of the seeds on which neither repeats an earlier run. The first seed is always one."""
    kept = [pair for pair in zip(arm, base, strict=True) if all(row.duplicate_of is None for row in pair)]
    return [ours for ours, _ in kept], [theirs for _, theirs in kept]


def _why_no_verdict(arm: Sequence[Row]) -> str | None:
    decisions = sum((row.decisions for row in arm), Counter[str]())
    if (share := planner_share(decisions)) is not None and share < LEAST_OWN_SHARE:
        others = (f"{who} {count:,}" for who, count in decisions.items() if who not in ("planner", "forced"))
        return f"{1 - share:.1%} of its decisions were not its planner's ({', '.join(others)})"
    own, lent = (sum(row.attacks[who] for row in arm) for who in ("model", "fallback"))
    if lent and (share := own / (own + lent)) < LEAST_OWN_SHARE:
        return f"{1 - share:.1%} of its attacks were not its model's (fallback {lent:,})"
    return None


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
    arm: Sequence[Row], base: Sequence[Row], frames: Estimate, p_value: float | None, budget: int
) -> Contrast:
    def charged(rows: Sequence[Row], layer: Layer) -> int:
        return sum(failure.layer is layer for row in rows for failure in row.failures)

    ours, theirs = _pair(arm, base)
    low, high = frames.interval
    leans = not low <= 0 <= high
    cut_short = is_cut_short(ours, budget) or is_cut_short(theirs, budget)
    distinct = leans and p_value is not None and p_value <= LEVEL and not cut_short
    if why := _why_no_verdict(arm):
        verdict = f"No verdict: {why}."
    elif why := _why_no_verdict(base):
        verdict = f"No verdict, because of the base: {why}."
    elif cut_short:
        verdict = f"{CANNOT}: a cap on calls or tokens ended runs too soon."
    else:
        verdict = _verdict(arm, base, "slower" if frames.value > 0 else "faster", leans, distinct)
    return Contrast(
        samples=len(ours),
        frames=frames,
        success=difference(*([float(row.reached) for row in rows] for rows in (ours, theirs))),
        milestones=difference(*([len(row.milestones) for row in rows] for rows in (ours, theirs))),
        p_value=p_value,
        is_judged=p_value is not None and not cut_short,
        distinct=distinct,
        verdict=verdict,
        added_failures={layer: charged(arm, layer) - charged(base, layer) for layer in Layer},
    )


def _verdict(arm: Sequence[Row], base: Sequence[Row], way: str, leans: bool, distinct: bool) -> str:
    if distinct:
        return f"{way.capitalize()} than the base."
    endings = [[row.wram_sha256 and (row.frames, row.wram_sha256) for row in rows] for rows in (arm, base)]
    if endings[0] == endings[1] and all(endings[0]):
        return "No difference: every run ended on the same frame, with the same memory, as the base's."
    if not any(row.reached for row in (*arm, *base)):
        return f"{CANNOT}: neither reached the goal."
    if not leans:
        return f"{CANNOT}."
    if (samples := len(_pair(arm, base)[0])) >= FEWEST_SEEDS:
        return f"{CANNOT}: it looks {way}, but that may be chance."
    differing = " whose runs differ" if samples < len(arm) else ""
    return f"{CANNOT}: it looks {way}, but that takes at least {FEWEST_SEEDS} seeds{differing}."
