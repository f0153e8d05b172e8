"""The cartridges that this adapter plays, and whether a save or a state belongs to them."""

import struct

from ...bridge.game import Machine
from ...bridge.io.errors import BadInput
from ..banks import Image
from ..pokemon.saves import IN_LINK_ROOM, has_dma_routine, saved_game
from . import addresses as at
from .ram.memory import Ram
from .ram.saved_game import cartridge_ram, loaded_copy
from .rom.exits import first_step_back
from .rom.places import AREA_IDS, LINK_ROOMS, MapNumber

NAME = "Pokémon Crystal"
# The two keep all that the adapter reads at the same addresses, and read each other's saves and states.
EDITIONS = {
    "f4cd194bdee0d04ca4eac29e09b8e4e9d818c133": f"{NAME} 1.0",
    "f2f52230b536214ef7c9924f483392993e226cfb": f"{NAME} 1.1",
}


def check_battery_save(data: bytes) -> None:
    """Raises BadInput unless the game would load the save, from its main copy or from its backup."""
    if (copy := loaded_copy(data)) is None or not any(copy.data(data)):
        saved_game(data, at.sGameData, at.sGameDataEnd, at.sChecksum)
        raise BadInput(
            "This battery save fails Crystal's checksum, and so does its backup copy. If it is from another "
            "game, give that cartridge. Otherwise it is damaged."
        )


def check_state(image: bytes, machine: Machine) -> None:
    """Raises BadInput unless the emulator's state is from this cartridge, in a place that can be left.

    A state holds no cartridge, but the game copies a routine and its current map's header into memory.
    """
    ram = Ram(machine.memory)
    copied = has_dma_routine(machine.memory, at.hTransferShadowOAM, image, at.OAMDMACode)
    if not copied and any(ram.read(0xC000, 0x1000)):
        raise BadInput(f"This state is from another game, not from {NAME}.")
    # Any map will do: in the middle of a warp, the header is still the last one's.
    if ram[at.wMapStatus] and ram.read(at.wMapAttributes, 11) not in image:
        raise BadInput("This state is from another game or edition: its map is not on this cartridge.")
    if ram[at.wMapStatus]:
        (group, place, y, x), titles = ram.read(at.wMapGroup, 4), ram[at.wHallOfFameCount]
    elif copy := loaded_copy(saved := cartridge_ram(machine.memory)):
        group, place, y, x = saved[copy.place(at.sCurMapData + at.wMapGroup - at.wCurMapData) :][:4]
        titles = saved[copy.player_place(at.wHallOfFameCount)]
    else:
        return
    if (group, place) in LINK_ROOMS:
        raise BadInput(IN_LINK_ROOM)
    if not titles and (group, place) not in AREA_IDS and not _can_walk_out(image, (group, place), x, y):
        raise BadInput(
            "The player stands where play does not lead before the Hall of Fame, such as in Kanto, and no "
            "door leads back from there. Go back to Johto in your own emulator, and save again."
        )


def _can_walk_out(image: bytes, number: MapNumber, x: int, y: int) -> bool:
    try:
        return first_step_back(Image(image), number, (x, y)) is not None
    except (ValueError, LookupError, struct.error):  # an editor can name a map that the cartridge lacks
        return False
