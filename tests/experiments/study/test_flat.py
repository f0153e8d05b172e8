import threading

import pytest
from support.run_checks import assert_bare_pyboy_agrees, events_of
from tallgrass.behavior_trees.runner import TreeRunner
from tallgrass.experiments.baselines.flat import play_flat
from tallgrass.experiments.settings import Settings


def run(folder, planner, **options):
    summary = play_flat(
        Settings(planner=planner, **{"max_frames": 1500} | options), folder, threading.Event()
    )
    assert_bare_pyboy_agrees(folder)
    return summary


def buttons(folder):
    return [
        row.split(",")[1] for row in (folder / "inputs.csv").read_text().splitlines()[1:] if row[-1] != ","
    ]


def test_a_model_presses_every_button_itself_and_is_asked_again_after_a_bad_reply(
    tmp_path, serve, monkeypatch
):
    monkeypatch.delattr(TreeRunner, "tick")
    server, choices = serve(), iter(["left", "up", "b", "down"])
    server.choose, server.faults = lambda _: next(choices), [None, "not JSON"]
    summary = run(tmp_path, f"flat:{server.spec}", max_calls=4)
    assert (summary.outcome, summary.model_calls, buttons(tmp_path)[-3:]) == (
        "budget",
        4,
        ["left", "b", "down"],
    )
    assert "@" in events_of(tmp_path, "model_call")[0]["messages"][1]["content"]


def test_random_presses_end_on_the_budget(tmp_path):
    assert run(tmp_path, "flat:random").frames == 1500
    assert len(set(buttons(tmp_path))) == 8


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_ppo_trains_for_its_steps_and_then_plays(tmp_path, monkeypatch):
    from tallgrass.experiments.baselines import flat_ppo

    monkeypatch.setattr(flat_ppo, "ROLLOUT", 64)
    assert run(tmp_path, "flat:ppo:128").frames == 1500
    [trained] = events_of(tmp_path, "trained")
    assert (trained["steps"], trained["episodes"]) == (128, 3)
