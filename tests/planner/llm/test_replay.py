"""`replay:RUN`."""

import pytest
from support.toy_world import World, play
from tallgrass.bridge.io.errors import BadInput
from tallgrass.planner.llm.errors import BadReply
from tallgrass.planner.registry import check_planner


def recorded(world, folder):
    lines = [event.model_dump_json() + "\n" for _, event in world.events]
    (folder / "events.jsonl").write_text("".join(lines) + '{"event": "model_call", "mod')
    return f"replay:{folder}"


def test_a_replay_repeats_a_run_and_its_bad_replies_with_no_server(server, tmp_path):
    server.faults = ["cut off", "500", "not an option", None, "not JSON"]
    world, planner_runner = play(1500)
    server.die()
    again, replayed = play(1500, recorded(world, tmp_path))
    assert again.chosen == world.chosen
    assert (replayed.usage.tokens, replayed.usage.cost) == (planner_runner.usage.tokens, 0)


@pytest.mark.parametrize("faults", [["not JSON"] * 3, ["401"]])
def test_a_run_that_fell_back_replays_only_with_a_fallback(server, tmp_path, faults):
    server.faults = [None, *faults]
    world, _ = play(350, planner_fallback="explorer")
    again, replayed = play(350, spec := recorded(world, tmp_path), planner_fallback="explorer")
    assert [event.label for _, event in again.chosen] == [event.label for _, event in world.chosen]
    assert replayed.decisions["fallback"] == 1
    with pytest.raises(BadReply):
        play(350, spec)


def test_a_replay_stops_where_it_leaves_the_recording(server, tmp_path):
    spec, world = recorded(play(150)[0], tmp_path), World()
    with pytest.raises(BadReply, match="never saw this prompt"):
        play(250, spec, world)
    assert [event.chosen_by for _, event in world.chosen] == ["planner", "planner"]


def test_only_a_run_with_a_model_can_be_replayed(tmp_path):
    with pytest.raises(BadInput, match="needs a run's folder"):
        check_planner(f"replay:{tmp_path}")
    with pytest.raises(BadInput, match="No model was called"):
        check_planner(recorded(play(150, "explorer")[0], tmp_path))
