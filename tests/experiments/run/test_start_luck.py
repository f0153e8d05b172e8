"""From a state, the seed changes the game's luck, and by buttons alone."""

import json
import zipfile

import pytest
from support.run_checks import assert_bare_pyboy_agrees, events_of
from tallgrass.experiments.api import Settings, play, resume
from tallgrass.games.cartridge import load_cartridge

SEEDS = range(0, 18, 3)  # they all pick the same starter


def start_from(image, folder, **options):
    (cartridge := folder / "game.gb").write_bytes(image)
    settings = Settings(cartridge=cartridge, executor="astar", until="starter", **options)
    assert play(settings, folder / "opening").outcome == "reached"
    with zipfile.ZipFile(folder / "opening" / "checkpoint.zip") as checkpoint:
        state = checkpoint.extract("emulator.state", folder)
    return Settings(cartridge=cartridge, state=state, executor="astar", **options)


def battles(run):
    return json.dumps([(one["foes"], one["actions"]) for one in events_of(run, "battle")])


def assert_seeds_differ(settings, folder, seeds):
    for seed in seeds:
        play(settings.model_copy(update={"seed": seed}), folder / str(seed))
    assert len({battles(folder / str(seed)) for seed in seeds}) == len(seeds)


@pytest.fixture(scope="module")
def meadow(tmp_path_factory):
    return start_from(load_cartridge(None, 0).image, tmp_path_factory.mktemp("luck"), max_frames=5000)


def test_six_seeds_play_six_games_of_meadow(meadow, tmp_path):
    assert_seeds_differ(meadow, tmp_path, SEEDS)
    assert_bare_pyboy_agrees(tmp_path / "3")


def test_a_run_that_stopped_while_it_idled_resumes_to_the_same_inputs(meadow, tmp_path):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    play(meadow.model_copy(update={"seed": 2, "max_frames": 1500}), whole)
    play(meadow.model_copy(update={"seed": 2, "max_frames": 50}), parts)
    resume(parts, max_frames=1500)
    assert json.loads((whole / "run.json").read_text())["start_wait_frames"] == 194
    assert events_of(whole, "subgoal")[0]["frame"] >= 194
    assert (parts / "inputs.csv").read_bytes() == (whole / "inputs.csv").read_bytes()


def test_seeds_play_different_games_of_red(red_image, tmp_path):
    settings = start_from(red_image, tmp_path, planner="walkthrough", max_frames=20_000)
    assert_seeds_differ(settings, tmp_path, SEEDS[:3])


def test_seeds_play_different_games_of_crystal(crystal_image, tmp_path):
    settings = start_from(crystal_image, tmp_path, planner="walkthrough", max_frames=20_000)
    assert_seeds_differ(settings, tmp_path, SEEDS[:3])
