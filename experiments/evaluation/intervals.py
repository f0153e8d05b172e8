"""95% confidence intervals for success rates and for paired comparisons."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel
from scipy import stats


class Rate(BaseModel):
    """A success rate with its 95% interval."""

    success_rate: float
    interval: tuple[float, float]  # Wilson's


class Estimate(BaseModel):
    """A statistic of paired samples with its 95% interval."""

    value: float
    interval: tuple[float, float]  # by a bootstrap over pairs of episodes


def rate(successes: Sequence[bool]) -> Rate:
    low, high = stats.binomtest(sum(successes), len(successes)).proportion_ci(method="wilson")
    return Rate(success_rate=sum(successes) / len(successes), interval=(low, high))


def mean(values: Sequence[float]) -> Estimate:
    return difference(values, [0] * len(values))


def difference(ours: Sequence[float], theirs: Sequence[float]) -> Estimate:
    """The difference of the means of paired samples."""
    return paired(ours, theirs, lambda first, second, axis: first.mean(axis) - second.mean(axis))


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> Estimate | None:
    """The ratio of the totals of paired samples. None if they are empty."""
    return (
        paired(ours, theirs, lambda first, second, axis: first.sum(axis) / second.sum(axis)) if ours else None
    )


def paired(ours: Sequence[float], theirs: Sequence[float], statistic: Callable[..., Any]) -> Estimate:
    """A statistic of paired samples, with a percentile bootstrap interval from a fixed seed."""
    samples = np.array(ours, float), np.array(theirs, float)
    value = low = high = float(statistic(*samples, axis=0))
    if len(ours) > 1:
        rng = np.random.default_rng(0)
        result = stats.bootstrap(samples, statistic, paired=True, method="percentile", batch=500, rng=rng)
        low, high = result.confidence_interval
    return Estimate(value=value, interval=(low, high))
