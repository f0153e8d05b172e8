"""Nicknames in Red."""

from tallgrass.games.red.ram.screens import has_usual_naming_screen
from tallgrass.games.red.rom.world import read_world


def test_the_starter_is_named_with_one_letter(rig, red_image):
    start = read_world(red_image).rom.at.wPartyMonNicks
    assert rig.machine.memory[start : start + 2] == [0x80, 0x50]  # A, and the end of the text


def test_both_editions_have_the_usual_naming_screen(red_image, blue_image):
    assert all(has_usual_naming_screen(read_world(image).rom) for image in (red_image, blue_image))
