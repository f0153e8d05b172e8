"""Whole runs on the real games, as far as a test suite can wait."""

import io
import json

import pytest
from tallgrass.bridge.controls import wait
from tallgrass.bridge.subgoals import GoTo
from tallgrass.experiments.api import Settings, play, replay
from tallgrass.games.pokemon.screens import Screen
from tallgrass.games.red.addresses import RED as at

SAVE_ROW = 4


def image_file(tmp_path, image):
    (path := tmp_path / "game.gb").write_bytes(image)
    return path


def test_blue_is_played_to_the_first_badge(tmp_path, blue_image):
    settings = Settings(
        cartridge=image_file(tmp_path, blue_image), planner="walkthrough", seed=1, until="badge-1"
    )
    summary = play(settings, tmp_path / "run")
    assert (summary.outcome, summary.decisions["fallback"]) == ("reached", 0)
    assert summary.steps["policy"] >= 19 * summary.steps["fallback"]
    assert replay(tmp_path / "run").reproduces


@pytest.mark.parametrize("kind", ["state", "battery save"])
def test_the_story_is_picked_up_from_a_save(tmp_path, rig, red_image, kind):
    rig.hero()
    rig.write(at.wObtainedBadges, [0])
    rig.warp("pewter-city", 2)
    rig.succeed(GoTo(area="pewter-city", cell=(16, 18)))
    if kind == "state":
        saved = rig.machine.save_state()
    else:
        menus, pad = rig.game._menus, rig.game._pad
        for routine in (menus.open(SAVE_ROW), pad.choose(Screen.YES_NO, 0), pad.settle()):
            for press in routine:
                rig.machine.run(press)
        rig.machine.run(wait(60))
        battery = io.BytesIO()
        rig.machine._pyboy.stop(ram_file=battery)
        saved = battery.getvalue()
    (start := tmp_path / "saved").write_bytes(saved)
    cartridge = image_file(tmp_path, red_image)
    summary = play(
        Settings(cartridge=cartridge, planner="walkthrough", state=start, until="badge-1"), tmp_path / "run"
    )
    events = map(json.loads, (tmp_path / "run/events.jsonl").read_text().splitlines())
    subgoals = [event["subgoal"] for event in events if event["event"] == "subgoal"]
    things = [one["thing"] for one in subgoals if one["kind"] == "talk_to"]
    assert summary.outcome == "reached" and things == ["pewter-gym/brock"]
