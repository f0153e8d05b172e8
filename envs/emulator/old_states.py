"""PyBoy states that PyBoy 2.8.1 does not load as they are, rewritten so that it does.

Those are the states of PyBoy 1.5 to 2.7, in which its loader expects fields that they lack, and states of a
monochrome game that was played in colour mode. Each is cut down to format 11, the last without sound and
cycle counters, neither of which a run needs. The sizes are those in each release's `save_state`.
"""

import io

from .machine import CLOCK_CARTRIDGES

FIRST_FORMAT, PLAIN_FORMAT, CURRENT_FORMAT = 8, 11, 29
CPU_REGISTERS = 13  # up to the master switch of interrupts
HDMA = 10
DISPLAY = 0x2000 + 0xA0 + 11  # video RAM, sprites and registers
SCANLINES = 144 * 5
COLOUR_DISPLAY = 0x2000 + 1 + 2 * (4 + 64)  # the second video RAM, and the palettes
SCREEN = 144 * 160 * 5
WORK_RAM, COLOUR_WORK_RAM = 0x2000, 0x6000
HIGH_RAM = 0x60 + 0x4C + 0x7F
COLOUR_REGISTERS, PRIORITY_AT, RAM_BANK_AT = 0x34, 0x20, 0x24
TIMER = 8
BANK_REGISTERS, RAM_BANK = 4, 0x2000
JOYPAD, SERIAL, SUPER_GAME_BOY = 2, 36, 11 + 0x2880
COUNTER = 8
# By format, of those that were released: the sizes that the sound has, without its samples.
SOUND = {**dict.fromkeys(range(FIRST_FORMAT, 13), (0,)), 14: (353,), 15: (353, 354), 17: (354,), 29: (422,)}


def upgrade_state(state: bytes, image: bytes) -> bytes:
    """The state in a form that loads with this image. What needs no change, or is no state, is kept.

    Raises ValueError, with the cause, for a state that has no such form.
    """
    if len(state) < SCANLINES or not FIRST_FORMAT <= state[0] <= CURRENT_FORMAT:
        return state
    version, wants_colour = state[0], bool(image[0x143] & 0x80)
    is_colour = state[5 if version >= 16 else 4]
    if is_colour > 1 or (version == CURRENT_FORMAT and is_colour == wants_colour):
        return state
    if wants_colour and not is_colour:
        raise ValueError("it was made on a monochrome Game Boy, and this game needs a colour one")
    if is_colour and not wants_colour and state[1]:
        raise ValueError("it was made during the colour console's logo, before the game had started")
    return _Rewriter(state, bool(is_colour), wants_colour, image[0x147] in CLOCK_CARTRIDGES).rewritten()


class _Rewriter:
    """Copies a state's fields in their order, and leaves some out."""

    def __init__(self, state: bytes, is_colour: bool, keeps_colour: bool, has_clock: bool) -> None:
        self._version, self._size, self._old = state[0], len(state), io.BytesIO(state)
        self._is_colour, self._keeps_colour, self._has_clock = is_colour, keeps_colour, has_clock
        self._new, self._registers = bytearray(), bytearray(COLOUR_REGISTERS)

    def rewritten(self) -> bytes:
        self._processor()
        self._display()
        self._memory_and_cartridge()
        return bytes(self._new)

    def _keep(self, size: int) -> None:
        self._new += self._old.read(size)

    def _drop(self, size: int, since: int = FIRST_FORMAT) -> bytes:
        return self._old.read(size if self._version >= since else 0)

    def _colour_flag(self) -> bool:
        self._new.append(self._keeps_colour)
        return any(self._drop(1))

    def _colour_part(self, size: int) -> None:
        (self._keep if self._keeps_colour else self._drop)(size * self._is_colour)

    def _processor(self) -> None:
        self._new.append(min(self._drop(1)[0], PLAIN_FORMAT))
        self._keep(1)  # whether the boot ROM is running
        self._drop(1, since=16)
        self._keep(2)  # the speed
        self._colour_flag()
        self._colour_part(5)
        self._drop(self._is_colour and self._version == FIRST_FORMAT)
        self._colour_part(HDMA - 5)
        self._keep(CPU_REGISTERS)
        self._drop(1, since=19)
        self._keep(5)  # halted, stopped, and the interrupts
        self._drop(COUNTER, since=12)
        self._drop(4 + COUNTER, since=19)  # a copy of the sprites that is under way

    def _display(self) -> None:
        self._keep(DISPLAY)
        self._registers[PRIORITY_AT] = sum(self._drop(1, since=16))
        self._keep(SCANLINES if self._version >= PLAIN_FORMAT else 0)
        has_palettes = self._colour_flag()  # from format 17 on, a monochrome game's display has none
        self._drop(1, since=17)
        self._keep(1)  # the speed
        self._drop(3, since=13)  # flags about the frame
        self._drop(COUNTER, since=12)
        self._keep(2 * COUNTER + 1)  # the display's clock, its target and its next mode
        self._drop(1, since=18)
        self._new.append(0)  # no change of mode is under way
        self._colour_part(COLOUR_DISPLAY * has_palettes)

    def _memory_and_cartridge(self) -> None:
        version = self._version
        screen = SCREEN if version >= PLAIN_FORMAT else SCANLINES + SCREEN - 144 * 160 * (version < 10)
        counters = (version >= 20) + COUNTER * ((version >= 12) + (version >= 13))
        clock = self._has_clock * (33 if version >= 21 else 10 if version >= 13 else 6)
        ending = SERIAL * (version >= 15) + SUPER_GAME_BOY * (version >= 23)
        memory = WORK_RAM + COLOUR_WORK_RAM * self._is_colour + HIGH_RAM
        memory += 1 if version >= 16 else COLOUR_REGISTERS
        known = (
            screen + (version >= 18) + memory + TIMER + counters + BANK_REGISTERS + clock + JOYPAD + ending
        )
        # The size of the sound varies. It is what remains when the cartridge's RAM is taken in whole banks.
        banks, sound = divmod(max(self._size - self._old.tell() - known, 0), RAM_BANK)
        _check_sound(self._drop(sound, since=13), sound, version)
        self._keep(screen)
        self._drop(1, since=18)
        self._keep(WORK_RAM)
        self._colour_part(COLOUR_WORK_RAM)
        self._keep(HIGH_RAM)
        self._registers[RAM_BANK_AT] = sum(self._drop(1, since=16))
        self._new += self._registers if version >= 16 else self._old.read(COLOUR_REGISTERS)
        self._keep(TIMER)
        self._drop(counters)
        self._keep(BANK_REGISTERS + banks * RAM_BANK)
        self._drop(clock)
        self._new += bytes(6 * self._has_clock)  # a run's clock is locked at zero
        self._keep(JOYPAD)


def _check_sound(sound: bytes, size: int, version: int) -> None:
    """With any other size left for the sound, all that follows would be read from the wrong place."""
    samples = 2 * (int.from_bytes(sound[COUNTER : 2 * COUNTER], "little") + 1) if sound else 0
    if version in SOUND and size - samples not in SOUND[version]:
        raise ValueError("it is too long, or ends too soon")
