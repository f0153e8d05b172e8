"""old_states.zip has a state from each PyBoy release that it names, saved 300 frames into COUNTER."""

import zipfile
from pathlib import Path

import pytest
from tallgrass.bridge.controls import wait
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.envs.emulator.old_states import upgrade_state

STATES = zipfile.Path(Path(__file__).with_name("old_states.zip"))


def counter_cartridge():
    """Counts frames in the console's RAM at 0xC000, and in the cartridge's at 0xA000."""
    image = bytearray(0x8000)
    image[0x40] = 0xD9  # reti
    image[0x100:0x103] = bytes.fromhex("c35001")  # jp 0x150
    image[0x147], image[0x149] = 0x13, 0x02  # MBC3, with one bank of battery RAM
    image[0x14D] = -(sum(image[0x134:0x14D]) + 25) % 256
    setup = "3e0a ea0000 3e01 e0ff fb"  # open the RAM; enable the frame interrupt
    loop = "76 00 2100c0 34 2100a0 34 18f4"  # halt; add one to each counter; again
    program = bytes.fromhex(f"{setup} {loop}")
    image[0x150 : 0x150 + len(program)] = program
    return bytes(image)


COUNTER = counter_cartridge()


@pytest.mark.parametrize("release", ["1.6.9", "2.0.0", "2.3.0", "2.4.0", "2.5.4", "2.6.0", "2.7.0"])
def test_an_older_state_runs_on_from_where_it_was(release):
    state = (STATES / release).read_bytes()
    emulator = Emulator(COUNTER)
    emulator.load_state(upgrade_state(state))
    count = emulator.memory[0xC000]
    assert 200 < count == emulator.memory[0xA000]
    emulator.run(wait(10))
    assert emulator.memory[0xC000] == emulator.memory[0xA000] == pytest.approx(count + 10, abs=1)
    with pytest.raises(ValueError, match="ends too soon"):
        Emulator(COUNTER).load_state(upgrade_state(state[:100_000]))


def test_a_battery_save_is_in_a_state_taken_at_power_on():
    emulator = Emulator(COUNTER)
    emulator.load_state(Emulator(COUNTER, battery_save=bytes([7]) * 0x2000).save_state())
    emulator.run(wait(100))
    assert emulator.memory[0xA000] == emulator.memory[0xC000] + 7 > 7
