"""Crystal's saves as people have them: edited, made upstairs, or from a console whose clock ran."""

import pytest
from support.crystal_stage import BY_WARP, ENTERING, ENTRY_METHOD, SPAWN_POINT
from support.random_starts import regain_control, until_free
from tallgrass.bridge.controls import wait
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.subgoals import GoTo
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.envs.emulator.start_states import prepare_start_state
from tallgrass.experiments.api import Settings, play, replay
from tallgrass.experiments.run.folder import RunFolder
from tallgrass.games.banks import read_ram_bank
from tallgrass.games.cartridge import load_cartridge
from tallgrass.games.crystal import addresses as at
from tallgrass.games.crystal.ram.clock import time_of_day
from tallgrass.games.crystal.ram.memory import Ram
from tallgrass.games.crystal.ram.saved_game import COPIES
from tallgrass.games.crystal.rom.maps import read_map
from tallgrass.games.crystal.rom.places import AREA_IDS, MAP_NUMBERS
from tallgrass.games.crystal.rom.wild import MORNING

MAIN, BACKUP = COPIES
UPSTAIRS, PLACE = (20, 1), at.sCurMapData + at.wMapGroup - at.wCurMapData
# Maps outside the atlas on which the game can be saved, each with a cell. None stands for the last warp's.
ASIDE = dict.fromkeys([*((3, place) for place in range(29, 37)), (15, 8), (22, 15), (22, 16)])
ASIDE |= {UPSTAIRS: (13, 3), (15, 1): (7, 14), (22, 11): (7, 7)}


@pytest.fixture
def cartridge(tmp_path, crystal_image):
    (tmp_path / "game.gbc").write_bytes(crystal_image)
    return load_cartridge(tmp_path / "game.gbc")


def battery_save(rig):
    for press in rig.game.save():
        rig.machine.run(press)
    return bytearray(b"".join(read_ram_bank(rig.machine.memory, bank) for bank in range(4)))


def edited(save, copy, place, data):
    save[place : place + len(data)] = data
    total = copy.bank * 0x2000 + copy.checksum_at - 0xA000
    save[total : total + 2] = copy.checksum(save)
    return save


def written(tmp_path, data):
    (tmp_path / "game.sav").write_bytes(data)
    return tmp_path / "game.sav"


def put(rig, number, x, y):
    rig.hand.write(at.wMapGroup, [*number, y, x])
    for address, value in ((SPAWN_POINT, 0xFF), (ENTRY_METHOD, BY_WARP), (at.wMapStatus, ENTERING)):
        rig.hand.write(address, [value])
    rig.machine.run(wait(120))


def test_the_backup_is_loaded_if_the_main_copy_fails(tmp_path, rig, cartridge):
    save = battery_save(rig)
    save[MAIN.place(PLACE)] ^= 0x55
    assert regain_control(cartridge, written(tmp_path, save))[0].now.position.area == "elms-lab"
    save[BACKUP.place(PLACE)] ^= 0x55
    with pytest.raises(BadInput, match="and so does its backup"):
        prepare_start_state(written(tmp_path, save), cartridge)


@pytest.mark.parametrize("trailer", [16, 44, 48])
def test_what_follows_the_ram_is_ignored(tmp_path, rig, cartridge, trailer):
    path = written(tmp_path, battery_save(rig) + b"\x07" * trailer)
    assert regain_control(cartridge, path)[0].now.party


def test_a_save_from_upstairs_in_a_center_plays_on(tmp_path, rig, cartridge):
    rig.hero()
    rig.write(at.wBackupMapGroup - 1, [3, *MAP_NUMBERS["violet-center"]])
    rig.write(at.wHallOfFameCount, [1])  # so that the agent stays there to save
    put(rig, UPSTAIRS, 5, 3)
    save = edited(battery_save(rig), MAIN, MAIN.player_place(at.wHallOfFameCount), b"\0")
    path = written(tmp_path, save)
    (commands := tmp_path / "commands.txt").write_text("go to Violet City")
    settings = Settings(cartridge=tmp_path / "game.gbc", state=path, planner=f"commands:{commands}")
    assert play(settings, tmp_path / "run").commands == {"done": 1}


def test_every_map_outside_the_atlas_is_walked_out_of(rig):
    rig.hero()
    rig.write(at.wBackupMapGroup - 1, [3, *MAP_NUMBERS["violet-center"]])
    for number, cell in ASIDE.items():
        assert number not in AREA_IDS
        rig.write(at.wRepelEffect, [255])
        put(rig, number, *(cell or read_map(rig.world.rom, number).warps[-1].cell))
        area = until_free(rig).area
        assert MAP_NUMBERS[area] == tuple(rig.ram.read(at.wMapGroup, 2)), number
        links = rig.game.atlas.areas[area].links
        assert any(rig.do(GoTo(area=link.target.area)).succeeded for link in links), (number, area)


@pytest.mark.parametrize(
    ("number", "words"), [((20, 2), "link room"), ((13, 2), "Kanto"), ((99, 99), "Kanto")]
)
def test_a_place_that_cannot_be_left_is_named(tmp_path, rig, cartridge, number, words):
    save = edited(battery_save(rig), MAIN, MAIN.place(PLACE), bytes([*number, 6, 5]))
    with pytest.raises(BadInput, match=words):
        prepare_start_state(written(tmp_path, save), cartridge)


@pytest.mark.parametrize("kind", ["battery save", "state"])
def test_the_time_of_day_is_that_of_the_save_and_the_run_replays(tmp_path, rig, cartridge, kind):
    if kind == "state":  # its clock had run for 11 hours
        for address, value in ((at.hRTCDayLo + 1, 11), (at.hHours, 7), (at.wCurDay, 1)):
            rig.hand.write(address, [value])
        data = rig.machine.save_state()
    else:
        data = edited(battery_save(rig), MAIN, MAIN.player_place(at.wRTC), bytes([1, 7, 30, 0]))
    path = written(tmp_path, data)
    emulator = Emulator(cartridge.image)
    emulator.load_state(prepare_start_state(path, cartridge))
    assert time_of_day(Ram(emulator.memory)) == MORNING
    play(Settings(cartridge=tmp_path / "game.gbc", state=path, max_frames=3000), tmp_path / "run")
    assert replay(tmp_path / "run").reproduces and path.read_bytes() == data
    emulator.load_state(prepare_start_state(written(tmp_path, last_state(tmp_path / "run")), cartridge))
    assert [Ram(emulator.memory)[one] for one in (at.wCurDay, at.hHours, at.wTimeOfDay)] == [1, 7, MORNING]


def last_state(run):
    return RunFolder(run).read_checkpoint()[1]
