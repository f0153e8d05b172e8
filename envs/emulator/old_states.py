"""States of PyBoy 1.5 to 2.7 (formats 8 to 15), rewritten so that PyBoy 2.8.1 loads them.

Its loader means to read them, but expects display and sound fields that they do not have. Formats from 12
on are cut down to format 11, the last without sound and cycle counters, neither of which a run needs.
The sizes are those in each release's `save_state`, for an original Game Boy and MBC3 without a clock.
"""

import io

OLD_FORMATS = range(8, 16)
HEADER_AND_CPU = 4 + 18  # after the format's own byte
COLOUR_FLAG = 4
DISPLAY = 0x2000 + 0xA0 + 11  # video RAM, sprites and registers
SCANLINES = 144 * 5
SCREEN = 144 * 160 * 5
CONSOLE_RAM = 0x2000 + 0x60 + 0x4C + 0x7F + 0x34
TIMER = 8
BANK_REGISTERS = 4
RAM_BANK = 0x2000
JOYPAD = 2
SERIAL = 36
COUNTER = 8


def upgrade_state(state: bytes) -> bytes:
    """Rewrites a state of an old format. Any other data comes back as it is, for PyBoy to load or refuse."""
    if len(state) <= COLOUR_FLAG or (version := state[0]) not in OLD_FORMATS or state[COLOUR_FLAG]:
        return state
    old, new = io.BytesIO(state[1:]), bytearray([min(version, 11)])

    def keep(size: int) -> None:
        new.extend(old.read(size))

    def drop(size: int, since: int) -> None:
        old.read(size if version >= since else 0)

    keep(HEADER_AND_CPU)
    drop(COUNTER, since=12)
    keep(DISPLAY + (SCANLINES if version >= 11 else 0) + 2)
    drop(3, since=13)  # flags about the frame
    drop(COUNTER, since=12)
    keep(2 * COUNTER + 1)  # the display's clock, its target and its next mode
    new.append(0)  # no change of mode is under way
    if version < 12:
        return bytes(new + old.read())

    # The size of the sound varies. It is what remains when the cartridge's RAM is taken in whole banks.
    counters, serial = COUNTER * (2 if version >= 13 else 1), SERIAL if version >= 15 else 0
    rest = len(state) - 1 - old.tell()
    rest -= SCREEN + CONSOLE_RAM + TIMER + counters + BANK_REGISTERS + JOYPAD + serial
    banks, sound = divmod(max(rest, 0), RAM_BANK)
    drop(sound, since=13)
    keep(SCREEN + CONSOLE_RAM + TIMER)
    drop(counters, since=12)
    keep(BANK_REGISTERS + banks * RAM_BANK + JOYPAD)
    return bytes(new)
