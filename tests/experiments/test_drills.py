import json

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.executor.navigation.astar import cheapest_moves
from tallgrass.executor.training.curriculum import parse_curriculum
from tallgrass.executor.training.trainer import train_policy
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.drills import find_drills


def drilling(policy):
    stage = {
        "name": "again",
        "method": "drill",
        "runs": ["run"],
        "rounds": 1,
        "envs": 2,
        "steps": 4,
        "batch": 8,
    }
    return parse_curriculum({"policy": policy, "stages": [stage], "exam": {"episodes": 1}})


def logged(run, kind):
    events = map(json.loads, (run / "events.jsonl").read_text().splitlines())
    return [event for event in events if event["event"] == kind]


@pytest.mark.parametrize("no_fallback", [False, True])
def test_walks_that_failed_become_tasks(tmp_path, no_fallback):
    settings = Settings(
        planner="walkthrough", executor="random", no_fallback=no_fallback, max_frames=20_000, until="starter"
    )
    play(settings, tmp_path / "run")
    drills = find_drills(drilling("navigate"), tmp_path)
    assert drills[0] and all(cheapest_moves(task.view) for task in drills[0])
    for task, event in zip(drills[0], logged(tmp_path / "run", "walker_fallback"), strict=False):
        (x, y), (u, v) = event["cell"], event["waypoint"]
        assert task.view.waypoint == (7 + u - x, 7 + v - y)
    assert train_policy(drilling("navigate"), tmp_path / "out", drills=drills).stages[0].rounds
    with pytest.raises(BadInput, match=r"stages\.0\.runs: .*no lost battle"):
        find_drills(drilling("battle"), tmp_path)


def test_battles_that_were_lost_become_scenarios(tmp_path):
    play(Settings(planner="random", battle="random", seed=1, max_frames=40_000), tmp_path / "run")
    lost = [event for event in logged(tmp_path / "run", "battle") if event["result"] == "lost"]
    drills = find_drills(drilling("battle"), tmp_path)
    assert [f"{one.foes[0].species} {one.foes[0].level}" for one in drills[0]] == [
        one["foes"][0] for one in lost
    ]
    for one in drills[0]:  # as on the first turn; a member may have fainted before the battle
        assert one.foes[0].hp == one.foes[0].max_hp and any(member.hp for member in one.party)
    assert train_policy(drilling("battle"), tmp_path / "out", drills=drills).stages[0].rounds


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no run in"):
        find_drills(drilling("battle"), tmp_path)
