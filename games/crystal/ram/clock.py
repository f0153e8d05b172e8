"""The time of day. The cartridge's clock is locked at zero, so the hour that a game was given stays."""

from .. import addresses as at
from ..rom.wild import DAY, MORNING, NIGHT
from .memory import Ram

# A new game is set to this hour: only at night does the grass hold creatures for all of the water moves.
HOUR = 20
SAVE_MARK = 99  # at the head of a saved game


def time_of_day(ram: Ram) -> int:
    """MORNING, DAY or NIGHT, in the game that is in play, or else the saved one, or else a new one."""
    if ram[at.wMapStatus]:
        hour = ram[at.wStartHour]
    elif ram[at.sCheckValue1] == SAVE_MARK:
        hour = ram[at.sPlayerData + at.wStartHour - at.wPlayerData]
    else:
        hour = HOUR
    return MORNING if 4 <= hour < 10 else DAY if 10 <= hour < 18 else NIGHT
