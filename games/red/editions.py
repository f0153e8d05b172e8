"""The cartridges that this adapter plays, and whether a save or a state belongs to them."""

import hashlib

from ...bridge.game import Machine, Memory
from ...bridge.io.errors import BadInput
from ..pokemon.saves import IN_LINK_ROOM, SAVE_BANK, has_dma_routine, saved_game
from .addresses import BLUE, RED, Addresses
from .rom.image import Rom
from .rom.maps import header_offset
from .rom.places import AREA_IDS

EDITIONS = {
    "ea9bcae617fdf159b045185467ae58b2e4a48b9a": "Pokémon Red",
    "d7037c83e1ae5b39bde3c30787637ba1d4c48ce2": "Pokémon Blue",
}
_TITLE = 0x134
_LINK_ROOMS = (0xEF, 0xF0)
_YELLOW_FRIENDSHIP = 0x271C


def name_of(image: bytes) -> str:
    sha1 = hashlib.sha1(image).hexdigest()
    return EDITIONS.get(sha1, f"Pokémon hack {sha1[:8]}")


def addresses_of(edition: bytes) -> Addresses:
    """The addresses for Red or for Blue, by the title in the image's header."""
    return BLUE if edition.startswith(b"POKEMON BLUE", _TITLE) else RED


def check_battery_save(data: bytes, at: Addresses = RED) -> None:
    """Raises BadInput unless the save passes the game's own checksum. Red and Blue share their saves."""
    saved = saved_game(data, at.sGameData, at.sGameDataEnd, at.sMainDataCheckSum)
    if ~sum(saved) & 0xFF != data[SAVE_BANK + at.sMainDataCheckSum]:
        raise BadInput(
            "This battery save fails Red and Blue's checksum. If it is from another game, give that "
            "cartridge. Otherwise it is damaged."
        )
    # Yellow keeps its Pikachu's friendship in a byte that Red and Blue leave alone.
    if at is RED and data[_YELLOW_FRIENDSHIP]:
        raise BadInput("This battery save is from Pokémon Yellow, not from Red or Blue.")


def check_state(image: bytes, machine: Machine, at: Addresses | None = None) -> None:
    """Raises BadInput unless the emulator's state is from this cartridge.

    A state holds no cartridge, but the game copies a routine and its current map's header into memory.
    """
    at = at or addresses_of(image)
    memory, rom = machine.memory, Rom(image, at)
    copied = has_dma_routine(memory, at.hDMARoutine, image, at.DMARoutine)
    if not copied and any(memory[0xC000:0xDF00]):
        raise BadInput("This state is from another game, not from Pokémon Red or Blue.")
    if memory[at.wStatusFlags6] & 1 and memory[at.wCurMap] in _LINK_ROOMS:
        raise BadInput(IN_LINK_ROOM)
    if memory[at.wStatusFlags6] & 1 and not (_has_map(rom, memory) and _has_wild(rom, memory)):
        raise BadInput("This state is from another game or edition: its map is not on this cartridge.")


def _has_map(rom: Rom, memory: Memory) -> bool:
    """Any map will do: in the middle of a warp, the header is still the last one's."""
    loaded = bytes(memory[rom.at.wCurMapHeight : rom.at.wCurMapHeight + 8])
    for number in AREA_IDS:
        listed = rom.read(header_offset(rom, number) + 1, 8)
        if (listed[:4], listed[6:]) == (loaded[:4], loaded[6:]):  # some maps swap the table of texts between
            return True
    return False


def _has_wild(rom: Rom, memory: Memory) -> bool:
    """Red and Blue share their maps, and differ in what lives there."""
    at = rom.at
    # One scene keeps the player's name in the first half of this table.
    last = bytes(memory[at.wGrassMons + 12 : at.wGrassMons + 20])
    tables = (rom.follow(at.WildDataPointers + 2 * number) for number in AREA_IDS)
    return not memory[at.wGrassRate] or any(rom.read(table + 13, 8) == last for table in tables)
