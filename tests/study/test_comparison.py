import numpy as np
import pytest
from scipy import stats
from tallgrass.experiments.study.comparison import CENSORED, compare_arms, restricted_mean
from tallgrass.experiments.study.design import Arm
from tallgrass.experiments.study.rows import Row

BUDGET = 1000


def arm(*endings):
    pairs = [("reached", ending) if isinstance(ending, int) else ending for ending in endings]
    return [Row("", Arm("", {}), seed, *pair, "", {}, "", [], {}, None) for seed, pair in enumerate(pairs)]


def contrast(ours, base):
    return compare_arms({"base": base, "ours": ours}, BUDGET)[1].against_base


@pytest.mark.parametrize("seed", range(20))
def test_the_restricted_mean_is_the_area_under_scipys_kaplan_meier_curve(seed):
    rng = np.random.default_rng(seed)
    frames, censored = rng.integers(1, 11, 8) * 100, rng.random(8) < 0.4
    curve = stats.ecdf(stats.CensoredData.right_censored(frames, censored)).sf
    area = curve.evaluate(np.arange(BUDGET)).sum()
    assert restricted_mean(frames + CENSORED * censored, BUDGET) == pytest.approx(area)


def test_a_run_that_ends_early_without_the_goal_never_looks_fast():
    ours = arm(("failed", 1), ("stuck", 50), ("budget", 20), ("budget", BUDGET))
    assert contrast(ours, arm(400, 400, 400, 400)).frames.value == BUDGET - 400


def test_pairing_finds_a_small_steady_difference_among_unlike_seeds():
    base = list(range(100, 900, 100))
    found = contrast(arm(*(frames + 5 for frames in base)), arm(*base))
    assert (found.frames.interval, found.verdict) == (pytest.approx((5, 5)), "Slower than the base.")


@pytest.mark.parametrize(
    ("ours", "base", "why"),
    [
        (arm(*[("budget", 50)] * 8), arm(*[100] * 8), "a cap on calls"),
        (arm(900), arm(100), "at least 6 seeds"),
        (arm(900, 800, 900), arm(100, 200, 100), "at least 6 seeds"),
        (arm(*[100, 300] * 4), arm(*[300, 100] * 4), "from the base."),
        (arm(*[("budget", BUDGET)] * 6), arm(*[("stuck", 5)] * 6), "neither reached"),
    ],
)
def test_it_says_when_it_cannot_tell(ours, base, why):
    found = contrast(ours, base)
    assert not found.distinct and "cannot tell" in found.verdict and why in found.verdict


def test_arms_that_differ_by_luck_alone_are_seldom_called_different():
    rng = np.random.default_rng(0)
    draws = ([arm(*rng.integers(100, 900, 7).tolist()) for _ in range(2)] for _ in range(40))
    assert sum(contrast(*pair).distinct for pair in draws) <= 4
