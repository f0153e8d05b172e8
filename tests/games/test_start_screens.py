"""The agent regains control from every screen that a user's state can show."""

from random import Random

import pytest
from support.random_starts import press_at_random, regain_control
from support.screen_scenes import CRYSTAL, RED, crystal_scene, red_scene
from tallgrass.bridge.controls import hold, wait
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.cartridge import load_cartridge
from tallgrass.games.pokemon.screens import Screen


@pytest.fixture
def start(tmp_path):
    """Plays from the state that `prepare` leaves, until the player has taken a step."""

    def play(image, state, prepare):
        (tmp_path / "game.gbc").write_bytes(image)
        emulator = Emulator(image)
        if state:
            emulator.load_state(state)
        emulator.release_all()
        emulator.run(wait(20))
        prepare(emulator)
        (tmp_path / "state").write_bytes(emulator.save_state())
        return regain_control(load_cartridge(tmp_path / "game.gbc"), tmp_path / "state")

    return play


def tapping(*buttons, until=None):
    def prepare(emulator):
        for button in buttons:
            emulator.run(hold(button, frames=8))
            emulator.run(wait(70))
            if until and until(emulator):
                return
        assert until is None

    return prepare


def shows_keyboard(emulator):
    return bytes.fromhex("807f817f82") in bytes(emulator.memory[0xC3A0:0xC608])  # A B C


@pytest.mark.parametrize("name", RED)
def test_from_random_presses_in_red(start, red_image, name):
    area, cell, first = RED[name]
    rig, _ = start(
        red_image,
        red_scene(red_image, area, cell),
        lambda one: press_at_random(one, Random(f"{name} 0"), first),
    )
    assert rig.now.party


@pytest.mark.parametrize("name", CRYSTAL)
def test_from_random_presses_in_crystal(start, crystal_image, name):
    area, cell, first = CRYSTAL[name]
    scene = crystal_scene(crystal_image, area, cell)
    rig, _ = start(crystal_image, scene, lambda one: press_at_random(one, Random(f"{name} 1"), first))
    assert rig.now.party


def test_from_the_keyboard_for_the_players_name(start, red_image):
    rig, _ = start(red_image, None, tapping(*"a" * 120, until=shows_keyboard))
    assert rig.now.position.area == "home-2f"


def test_from_the_keyboard_for_a_nickname(start, red_image):
    area, cell, first = RED["naming"]
    prepare = tapping(*first, *"a" * 20, until=shows_keyboard)
    assert start(red_image, red_scene(red_image, area, cell), prepare)[0].now.position.area == area


def test_from_the_town_map(start, red_image):
    assert (
        start(red_image, red_scene(red_image, None, None), tapping(*RED["town map"][2]))[1] is Screen.PICTURE
    )


def test_an_evolution_is_not_stopped(start, red_image, crystal_image):
    red, _ = start(red_image, red_scene(red_image, None, None), tapping(*RED["evolution"][2]))
    scene = crystal_scene(crystal_image, None, None)
    crystal, _ = start(crystal_image, scene, tapping(*CRYSTAL["evolution"][2]))
    assert (red.now.party[0].species, crystal.now.party[0].species) == ("CHARMELEON", "QUILAVA")


def test_a_question_that_the_state_began_at_is_declined(start, red_image):
    tossing = tapping("start", "down", "down", "a", "down", "down", "a", "down", "a", "a", "a")
    rig, screen = start(red_image, red_scene(red_image, None, None), tossing)
    assert screen is Screen.YES_NO and rig.now.bag["POTION"] == 5
