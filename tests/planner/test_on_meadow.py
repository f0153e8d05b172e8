"""What needs a real game: a model's attacks, the screen, caps, and a shuffled backbone."""

import io
import json
import random
from base64 import b64decode
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image
from support.servers import SPEC
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.experiments.agent import assemble_agent
from tallgrass.experiments.api import BadInput, Settings, play, resume
from tallgrass.games.cartridge import load_cartridge
from tallgrass.games.meadow import MeadowGame

COACHED = {"planner": "explorer", "advisor": SPEC, "battle": "model", "latency": 30, "until": "badge-1"}


def logged(run, kind):
    events = map(json.loads, (run / "events.jsonl").read_text().splitlines())
    return [event for event in events if event["event"] == kind]


def test_the_models_tactic_is_the_move_that_is_used_on_trainers(server, tmp_path):
    server.choose = lambda labels: min(labels, key=lambda label: (not label.startswith("Attack"), label))
    summary = play(Settings(**COACHED), tmp_path)
    chosen = {event["label"].removeprefix("Attack with ") for event in logged(tmp_path, "tactic")}
    actions = [
        one for battle in logged(tmp_path, "battle") if not battle["wild"] for one in battle["actions"]
    ]
    moves = [one for one in actions if not one.startswith(("use ", "send "))]
    assert summary.outcome == "reached"
    assert set(moves) <= chosen
    assert summary.attacks["model"] >= len(moves) > 0  # the run may end before its last battle is logged
    assert summary.model_calls == len(logged(tmp_path, "tactic")) < len(moves)


def test_an_attack_that_the_model_fails_to_choose_stops_the_run_unless_a_fallback_is_asked_for(
    server, tmp_path
):
    server.faults, server.always = [None], "not JSON"
    stopped = play(Settings(**COACHED), tmp_path)
    assert (stopped.outcome, stopped.stopped_by, stopped.attacks["fallback"]) == ("stopped", "reply", 0)
    helped = resume(tmp_path, planner_fallback="explorer")
    assert helped.outcome == "reached"
    assert helped.attacks["model"] == 0 < helped.attacks["fallback"]


def test_battle_model_needs_a_model(tmp_path):
    with pytest.raises(BadInput, match="needs a served model"):
        play(Settings(battle="model"), tmp_path)


def test_screenshots_show_the_game_and_change_no_press_and_a_cap_can_be_raised(server, tmp_path):
    server.capabilities.append("vision")
    common = {"planner": SPEC, "clock": "pause"}
    assert play(Settings(**common, screenshots=True, max_calls=2), tmp_path / "seeing").outcome == "budget"
    seeing = resume(tmp_path / "seeing", max_calls=4)
    blind = play(Settings(**common, max_calls=4), tmp_path / "blind")
    assert (seeing.model_calls - seeing.dropped_calls, seeing.wram_sha256) == (4, blind.wram_sha256)
    for call in logged(tmp_path / "seeing", "model_call"):
        picture = Image.open(io.BytesIO(b64decode(call["image"])))
        assert (picture.size, len(picture.getcolors()) > 1) == ((160, 144), True)


def test_shuffling_the_backbones_entries_and_ids_changes_no_press():
    def played(backbone=None):
        def make_game(*arguments):
            game = MeadowGame(*arguments)
            game.story = game.story.model_copy(update={"backbone": backbone or game.story.backbone})
            return game

        cartridge = load_cartridge(None, 3)
        cartridge = replace(cartridge, adapter=replace(cartridge.adapter, make_game=make_game))
        with closing(Emulator(cartridge.image)) as emulator:
            agent = assemble_agent(Settings(seed=3), cartridge, emulator, lambda event: None, lambda: False)
            while emulator.frame < 200_000 and "badge-2" not in agent.game.snapshot().milestones:
                agent.planner_runner.step(agent.tree, emulator.frame)
                for press in agent.tree.tick():
                    emulator.run(press)
            return agent.game.story.backbone, emulator.frame, emulator.wram_sha256()

    backbone, *usual = played()
    luck = random.Random(0)
    deeds = [one.model_copy(update={"id": str(luck.random())}) for one in backbone.deeds]
    shuffled = backbone.model_copy(
        update={"deeds": tuple(luck.sample(deeds, len(deeds))), "gates": backbone.gates[::-1]}
    )
    assert played(shuffled) == (shuffled, *usual)
    assert usual[0] < 200_000
