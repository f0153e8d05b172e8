"""old_states.zip has a state from each PyBoy release that it names, saved 300 frames into a counter.

A name with "colour" is of the monochrome counter in colour mode, and one with "clock" of the colour counter.
"""

import zipfile
from pathlib import Path

import pytest
from tallgrass.bridge.controls import wait
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.envs.emulator.old_states import upgrade_state

STATES = zipfile.Path(Path(__file__).with_name("old_states.zip"))


def counter_cartridge(clock=False):
    """Counts frames in the console's RAM at 0xC000, and in the cartridge's at 0xA000."""
    image = bytearray(0x8000)
    image[0x40] = 0xD9  # reti
    image[0x100:0x103] = bytes.fromhex("c35001")  # jp 0x150
    image[0x147], image[0x149] = 0x13, 0x02  # MBC3, with one bank of battery RAM
    if clock:  # in colour, and with the count in a switched bank as well
        image[0x143], image[0x147] = 0xC0, 0x10
    image[0x14D] = -(sum(image[0x134:0x14D]) + 25) % 256
    setup = "3e0a ea0000 3e01 e0ff fb"  # open the RAM; enable the frame interrupt
    loop = "76 00 2100c0 34 2100a0 34 18f4"  # halt; add one to each counter; again
    if clock:
        setup, loop = f"3e03 e070 {setup}", loop.replace("18f4", "2100d0 34 18f0")
    program = bytes.fromhex(f"{setup} {loop}")
    image[0x150 : 0x150 + len(program)] = program
    return bytes(image)


COUNTER = counter_cartridge()


RELEASES = ["1.6.9", "2.0.0", "2.3.0", "2.4.0", "2.5.4", "2.6.0", "2.7.0", "2.7.1"]


@pytest.mark.parametrize(
    "name",
    [*RELEASES, *(f"{one} {kind}" for one in (*RELEASES, "2.8.0") for kind in ("colour", "clock"))],
)
def test_another_state_runs_on_from_where_it_was(name):
    state, image = (STATES / name).read_bytes(), counter_cartridge("clock" in name)
    emulator = Emulator(image)
    emulator.load_state(upgrade_state(state, image))
    count = emulator.memory[0xC000]
    assert 150 < count == emulator.memory[0xA000]
    emulator.run(wait(10))
    assert emulator.memory[0xC000] == emulator.memory[0xA000] == pytest.approx(count + 10, abs=1)
    assert "clock" not in name or emulator.memory[3, 0xD000] == emulator.memory[0xC000]
    for damaged in (state[:100_000], state + bytes(64)):
        with pytest.raises(ValueError, match=r"ends too soon|too long"):
            Emulator(image).load_state(upgrade_state(damaged, image))


def test_a_monochrome_state_of_a_colour_game_is_refused_with_the_cause():
    with pytest.raises(ValueError, match="needs a colour one"):
        upgrade_state((STATES / "2.7.0").read_bytes(), counter_cartridge(clock=True))


def test_a_battery_save_is_in_a_state_taken_at_power_on():
    emulator = Emulator(COUNTER)
    emulator.load_state(Emulator(COUNTER, battery_save=bytes([7]) * 0x2000).save_state())
    emulator.run(wait(100))
    assert emulator.memory[0xA000] == emulator.memory[0xC000] + 7 > 7
