import json

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.cli.main import app
from tallgrass.executor.navigation.walkers import make_walker
from typer.testing import CliRunner

BARELY = """
policy = "navigate"
stages = [{ name = "a [/glance]", method = "imitation", rounds = 1, episodes = 2, updates = 1, batch = 1 }]
exam = { episodes = 4, success_rate = %s, tasks = { layouts = ["maze"], crowd = 0 } }
"""


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(success_rate, *options):
        # As Notepad saves it.
        (tmp_path / "plan.toml").write_text(BARELY % success_rate, "utf-8-sig", newline="\r\n")
        return CliRunner().invoke(app, ["train", "plan.toml", *options], catch_exceptions=False)

    return run


def test_it_writes_a_policy_that_can_be_played(train):
    result = train(0, "--seed", "7", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["seed"], report["classical"]["success_rate"]) == (0, 7, 1)
    assert "train-navigate-plan-7" in report["policy"]
    make_walker(report["policy"], 0)


def test_missing_the_exam_is_status_1(train):
    result = train(1, "--out", "here")
    assert result.exit_code == 1
    assert "a [/glance]" in result.stdout
    assert "missed" in result.stderr


def test_a_stage_that_is_never_passed_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.toml").write_text(
        (BARELY % 0).replace("rounds = 1", "rounds = 1, promote_at = 1, trial = 9")
    )
    result = CliRunner().invoke(app, ["train", "plan.toml"], catch_exceptions=False)
    assert result.exit_code == 1
    assert "stopped at 'a [/glance]'" in result.stderr


def test_a_missing_curriculum_points_to_the_shipped_one(tmp_path):
    result = CliRunner().invoke(app, ["train", str(tmp_path / "absent.toml")])
    assert isinstance(result.exception, BadInput)
    assert "curriculum.toml" in str(result.exception)
