import json
from functools import partial

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.cli.main import app
from tallgrass.executor.navigation.walkers import SHIPPED_POLICY
from tallgrass.executor.navigation.weights import FORM, load_weights
from tallgrass.experiments.evaluation import battles, walks
from tallgrass.experiments.evaluation.intervals import difference, rate, ratio
from typer.testing import CliRunner


@pytest.fixture(autouse=True)
def in_brief(monkeypatch):
    monkeypatch.setattr(walks, "evaluate_walker", partial(walks.evaluate_walker, until="starter"))
    monkeypatch.setattr(battles, "evaluate_battler", partial(battles.evaluate_battler, calibration=6))


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout


def test_navigate_scores_each_walker_on_the_same_goals():
    result = json.loads(evaluate("navigate", "--episodes", 10, "--json"))
    assert result["episodes"] == 10
    assert result["learned"]["success_rate"] == result["classical"]["success_rate"] == 1
    assert result["greedy"]["success_rate"] < 1
    assert result["classical"]["learned_steps_ratio"]["value"] == pytest.approx(1, abs=0.1)


def test_nothing_falls_back_for_a_policy_that_only_waits(tmp_path):
    weights = load_weights(SHIPPED_POLICY)
    weights["action_bias"][-1] = 1e6
    (tmp_path / "idle").write_bytes(FORM.encode(weights))
    table = evaluate("navigate", "--episodes", 1, "--policy", tmp_path / "idle")
    assert "│ 0.0%" in next(line for line in table.splitlines() if "│ idle" in line)


def test_battle_reports_bands_and_catching():
    result = json.loads(evaluate("battle", "--episodes", 4, "--json"))
    assert sum(band["episodes"] for band in result["bands"]) == result["episodes"] == 4
    gap = result["learned"]["success_rate"] - result["classical"]["success_rate"]
    assert (result["difference"]["value"], result["catching"]["episodes"]) == (gap, 2)
    gap = result["search"]["success_rate"] - result["classical"]["success_rate"]
    assert result["search_difference"]["value"] == gap
    table = evaluate("battle", "--episodes", 1, "--no-search")
    assert "catching" in table and "search" not in table


def test_a_class_is_scored_in_place_of_a_policy_file():
    walker = "tallgrass.executor.navigation.walkers:GreedyWalker"
    walked = json.loads(evaluate("navigate", "--episodes", 4, "--policy", walker, "--json"))
    assert walked["greedy"]["learned_steps_ratio"]["value"] == 1
    battler = "tallgrass.executor.battle.rule_battler:RuleBattler"
    fought = json.loads(evaluate("battle", "--episodes", 2, "--policy", battler, "--no-search", "--json"))
    assert fought["learned"] == fought["classical"]


@pytest.mark.parametrize(
    ("policy", "cause"), [(SHIPPED_POLICY, "not a usable battle"), ("absent", "cannot be read")]
)
def test_a_wrong_policy_is_refused(policy, cause):
    with pytest.raises(BadInput, match=cause):
        evaluate("battle", "--policy", policy)


def test_intervals():
    assert rate([True] * 81 + [False] * 182).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    # Pairing removes what the two have in common.
    assert difference([2, 102, 52], [0, 100, 50]).interval == pytest.approx((2, 2))
    assert (ratio([1, 5], [2, 2]).value, ratio([], [])) == (1.5, None)


def test_simulator_allows_what_the_bundled_game_does_and_wrong_rules_do_not():
    result = json.loads(evaluate("simulator", "--turns", 80, "--json"))
    assert result["turns"] == 80
    assert result["changes"]["count"] > 80
    assert result["changes"]["allowed"]["success_rate"] == result["unchanged"]["allowed"]["success_rate"] == 1
    assert result["wrong_rules"]["moves only do damage"]["allowed"]["success_rate"] < 1
    assert result["median_width_share"] < 0.3
    assert "uniform choice" in evaluate("simulator", "--turns", 8)
