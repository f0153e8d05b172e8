"""The cartridges that this adapter plays, and whether a save or a state belongs to them."""

from ...bridge.errors import BadInput
from ...bridge.game import Machine
from . import addresses as at
from .rom import offset_of

EDITIONS = {
    "ea9bcae617fdf159b045185467ae58b2e4a48b9a": "Pokémon Red",
    "d7037c83e1ae5b39bde3c30787637ba1d4c48ce2": "Pokémon Blue",
}
_SAVE_BANK = 0x2000 - 0xA000  # turns an address in the save's second bank into an offset
_COPIED_BYTES = 10
_YELLOW_FRIENDSHIP = 0x271C


def check_battery_save(data: bytes) -> None:
    """The game's own test: a sum over the saved game. Red and Blue read each other's saves."""
    saved, total = (
        data[_SAVE_BANK + at.sGameData : _SAVE_BANK + at.sGameDataEnd],
        _SAVE_BANK + at.sMainDataCheckSum,
    )
    if len(data) <= total or len(set(saved)) < 2:
        raise BadInput("This battery save holds no saved game. Save in the game first, then copy the file.")
    if ~sum(saved) & 0xFF != data[total]:
        raise BadInput(
            "This battery save is damaged or is from another game: it fails Red and Blue's checksum."
        )
    # Yellow keeps its Pikachu's friendship in a byte that Red and Blue leave alone.
    if data[_YELLOW_FRIENDSHIP]:
        raise BadInput("This battery save is from Pokémon Yellow, not from Red or Blue.")


def check_state(image: bytes, machine: Machine) -> None:
    """A state holds no cartridge, but the game copies a routine and its current map's header from it."""
    memory = machine.memory
    size = _COPIED_BYTES
    copied = (
        bytes(memory[at.hDMARoutine : at.hDMARoutine + size]) == image[at.DMARoutine : at.DMARoutine + size]
    )
    if not copied and any(memory[0xC000:0xDF00]):
        raise BadInput("This state is from another game, not from Pokémon Red or Blue.")
    if memory[at.wStatusFlags6] & 1 and not _map_matches(image, machine):
        raise BadInput("This state is from another game or edition: its map is not on this cartridge.")


def _map_matches(image: bytes, machine: Machine) -> bool:
    # Any map will do: in the middle of a warp, the header is still the last one's.
    loaded = bytes(machine.memory[at.wCurMapHeight : at.wCurMapHeight + 4])
    for number in range(248):
        pointer = int.from_bytes(image[(entry := at.MapHeaderPointers + 2 * number) : entry + 2], "little")
        header = offset_of(image[at.MapHeaderBanks + number], pointer)
        if image[header + 1 : header + 5] == loaded:
            return True
    return False
