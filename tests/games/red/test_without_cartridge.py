"""The parts of the adapter that need no image."""

import random

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.games.pokemon.text import SPACE
from tallgrass.games.pokemon.text_box import BOX_CORNER, Transcript
from tallgrass.games.red import check_battery_save
from tallgrass.games.red.addresses import RED as at
from tallgrass.games.red.rom.text import decode
from tallgrass.games.red.story import read_story


def draw(memory, top, bottom):
    for row, line in ((14, top), (16, bottom)):
        start = at.wTileMap + 20 * row + 1
        memory[start : start + 18] = [0x80 + ord(letter) - 65 for letter in line] + [SPACE] * (18 - len(line))


@pytest.mark.parametrize("seed", range(20))
def test_each_line_is_heard_once_however_often_the_box_is_looked_at(seed):
    luck, memory = random.Random(seed), [SPACE] * 0x10000
    memory[at.wTileMap + 20 * 12] = BOX_CORNER
    lines = [first + "".join(luck.choices("ABC", k=luck.randint(1, 17))) for first in "DEFGHIJKL"]
    transcript, box = Transcript(memory, at.wTileMap, decode), []
    for line in lines:
        if len(box) == 2:
            box = box[1:] if luck.random() < 0.5 else []
            draw(memory, "", "")
            transcript.listen()
        for shown in range(len(line) + 1):
            draw(memory, *[*box, line[:shown], ""][:2])
            # The game waits at the end of a full box, so that much is always seen.
            if luck.random() < 0.3 or (shown == len(line) and (box or line == lines[-1])):
                transcript.listen()
        box.append(line)
    assert transcript.take().text == " ".join(lines)
    assert transcript.take() is None


def test_scenery_is_not_read_as_text():
    memory = [0x54, 0x85] * 0x8000  # the codes of a ligature and of a letter
    transcript = Transcript(memory, at.wTileMap, decode)
    assert transcript.screen_text() == ""
    memory[:] = [0x54] * 0x10000
    draw(memory, "HELLO", "THERE")
    assert transcript.screen_text() == "HELLO THERE"


def test_the_seed_picks_the_starter():
    assert len({read_story(seed).route[1].subgoal.thing for seed in range(3)}) == 3


def test_every_step_of_the_route_has_facts_that_show_it_done():
    assert all(step.subgoal.until for step in read_story(0).route)


def test_the_backbone_is_not_in_the_order_of_play():
    ids = [deed.id for deed in read_story(0).backbone.deeds]
    assert ids == sorted(set(ids))


@pytest.mark.parametrize(
    ("data", "cause"), [(bytes(0x8000), "no saved game"), (random.Random(0).randbytes(0x8000), "checksum")]
)
def test_a_battery_save_that_is_not_this_game_s_is_refused(data, cause):
    with pytest.raises(BadInput, match=cause):
        check_battery_save(data)
