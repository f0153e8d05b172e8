"""The time of day. The game adds the cartridge's clock to a starting time, and that clock is locked at 0."""

from ...staging import WritableMemory
from .. import addresses as at
from ..rom.wild import DAY, MORNING, NIGHT
from .memory import Ram, locate
from .saved_game import BANK_SIZE, COPIES, START, cartridge_ram, loaded_copy

# A new game is set to this hour: only at night does the grass hold creatures for all of the water moves.
HOUR = 20
_TIME = 4  # bytes: the day, the hour, the minute and the second


def time_of_day(ram: Ram) -> int:
    """MORNING, DAY or NIGHT, in the game that is in play, or else the saved one, or else a new one."""
    if ram[at.wMapStatus]:
        hour = ram[at.wStartHour]
    elif copy := loaded_copy(saved := cartridge_ram(ram.memory)):
        hour = saved[copy.player_place(at.wStartHour)]
    else:
        hour = HOUR
    return MORNING if 4 <= hour < 10 else DAY if 10 <= hour < 18 else NIGHT


def keep_saved_time(memory: WritableMemory) -> None:
    """Moves the starting time to when the game was saved, which the locked clock would otherwise undo.

    It is for a user's save or state, before the run's first frame.
    """
    ram = Ram(memory)
    if ram[at.wMapStatus]:
        if any(ram.read(at.hRTCDayLo, _TIME)):  # the clock ran
            now = [ram[address] for address in (at.wCurDay, at.hHours, at.hMinutes, at.hSeconds)]
            memory[locate(at.wStartDay, _TIME)] = now
        return
    saved = cartridge_ram(memory)
    for copy in COPIES:
        start, stamp = (copy.player_place(address) for address in (at.wStartDay, at.wRTC))
        began, then = saved[start : start + _TIME], saved[stamp : stamp + _TIME]
        if (
            copy.is_marked(saved)
            and copy.is_whole(saved)
            and any(then)
            and then[1] < 24
            and max(then[2:]) < 60
        ):
            saved = saved[:start] + then + saved[start + _TIME :]
            memory[copy.bank, START + start % BANK_SIZE : START + start % BANK_SIZE + _TIME] = list(then)
            memory[copy.bank, copy.checksum_at : copy.checksum_at + 2] = list(copy.checksum(saved))
            if ram.read(at.wStartDay, _TIME) == began:  # the main menu has read it already
                memory[locate(at.wStartDay, _TIME)] = list(then)
