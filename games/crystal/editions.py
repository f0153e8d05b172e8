"""The cartridges that this adapter plays, and whether a save or a state belongs to them."""

from ...bridge.game import Machine
from ...bridge.io.errors import BadInput
from ..pokemon.saves import SAVE_BANK, has_dma_routine, saved_game
from . import addresses as at
from .ram.clock import SAVE_MARK
from .ram.memory import Ram
from .rom.places import AREA_IDS

NAME = "Pokémon Crystal"
# The two keep all that the adapter reads at the same addresses, and read each other's saves and states.
EDITIONS = {
    "f4cd194bdee0d04ca4eac29e09b8e4e9d818c133": f"{NAME} 1.0",
    "f2f52230b536214ef7c9924f483392993e226cfb": f"{NAME} 1.1",
}


def _check_place(group: int, place: int, titles: int) -> None:
    if (group, place) not in AREA_IDS and not titles:
        raise BadInput(
            "The player stands on a map that the agent does not know, such as a Pokémon Center's upper floor "
            "or the Battle Tower. Walk out of it, and save again."
        )


def check_battery_save(data: bytes) -> None:
    """Raises BadInput unless the save passes the game's own checksum."""
    saved, total = saved_game(data, at.sGameData, at.sGameDataEnd, at.sChecksum), SAVE_BANK + at.sChecksum
    marked = data[SAVE_BANK + at.sCheckValue1] == SAVE_MARK
    if not marked or sum(saved) & 0xFFFF != int.from_bytes(data[total : total + 2], "little"):
        raise BadInput("This battery save is damaged or is from another game: it fails Crystal's checksum.")
    where = SAVE_BANK + at.sCurMapData + at.wMapGroup - at.wCurMapData
    titles = data[SAVE_BANK + at.sPlayerData + at.wHallOfFameCount - at.wPlayerData]
    _check_place(data[where], data[where + 1], titles)


def check_state(image: bytes, machine: Machine) -> None:
    """Raises BadInput unless the emulator's state is from this cartridge.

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
        _check_place(ram[at.wMapGroup], ram[at.wMapNumber], ram[at.wHallOfFameCount])
