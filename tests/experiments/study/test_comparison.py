from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from tallgrass.experiments.study.analysis.comparison import CENSORED, compare_arms, restricted_mean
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


def decided(rows, attacks=(), **decisions):
    return [replace(row, decisions=Counter(decisions), attacks=Counter(dict(attacks))) for row in rows]


@pytest.mark.parametrize(
    ("who", "verdict"),
    [
        ({"planner": 19, "fallback": 1, "forced": 50}, "Faster than the base."),
        ({"planner": 18, "fallback": 1, "forced": 50}, "No verdict: 5.3% of its decisions"),
        ({"planner": 36, "advisor": 1, "operator": 1}, "(advisor 8, operator 8)"),
        ({"planner": 9, "attacks": {"model": 19, "fallback": 1}}, "Faster than the base."),
        ({"planner": 9, "attacks": {"model": 9, "fallback": 1, "forced": 90}}, "10.0% of its attacks"),
    ],
)
def test_an_arm_gets_a_verdict_only_for_its_own_decisions(who, verdict):
    found = contrast(decided(arm(*[100] * 8), **who), arm(*[200] * 8))
    assert verdict in found.verdict and found.distinct == verdict.startswith("Faster")


def test_a_base_that_did_not_decide_leaves_no_arm_a_verdict():
    rows = {"base": decided(arm(*[200] * 8), fallback=3), "ours": arm(*[100] * 8)}
    base, ours = compare_arms(rows, BUDGET)
    assert "100.0% of its decisions" in base.no_verdict and ours.no_verdict is None
    assert "because of the base" in ours.against_base.verdict
    assert (ours.against_base.distinct, ours.against_base.p_value) == (False, None)


def test_a_seed_is_dropped_if_either_of_its_runs_repeats_an_earlier_one():
    ours, base = arm(100, 100, 110, 120), arm(200, 900, 200, 220)
    ours[1], base[2] = replace(ours[1], duplicate_of=0), replace(base[2], duplicate_of=0)
    found = contrast(ours, base)
    assert (found.samples, found.frames.interval) == (2, pytest.approx((-100, -100)))


def test_arms_that_differ_by_luck_alone_are_seldom_called_different():
    rng = np.random.default_rng(0)
    draws = ([arm(*rng.integers(100, 900, 7).tolist()) for _ in range(2)] for _ in range(40))
    assert sum(contrast(*pair).distinct for pair in draws) <= 4
