"""The addresses of a hack that keeps Red's engine, from the symbol file that its build wrote."""

import re
from functools import lru_cache

from ...bridge.io.errors import BadInput
from ..banks import BANK, offset_of
from .addresses import Addresses
from .ram.screens import signatures
from .rom.image import Rom
from .rom.rulebook import LAST_LISTED
from .rom.world import read_world

NAMES = tuple(name for name in vars(Addresses) if not name.startswith("_"))
MOST_LISTED = 8  # names in a message
BASE_STATS_ROW, ROUTINE_BYTES = 28, 400

_LINE = re.compile(r"^[ \t]*([0-9A-Fa-f]{1,4}):([0-9A-Fa-f]{4})[ \t]+([\w.]+)", re.MULTILINE)
# Most hacks left the disassembly when it still had these names.
FORMER_NAMES = {
    "sGameData": "sPlayerName",
    "sGameDataEnd": "sMainDataCheckSum",
    "wBoxCount": "wNumInBox",
    "wCurEnemyLevel": "wCurEnemyLVL",
    "wMiscFlags": "wFlags_0xcd60",
    "wMovementFlags": "wd736",
    "wStatusFlags1": "wd728",
    "wStatusFlags3": "wd72d",
    "wStatusFlags4": "wd72e",
    "wStatusFlags5": "wd730",
    "wStatusFlags6": "wd732",
    "wToggleableObjectFlags": "wMissableObjectFlags",
    "wToggleableObjectFlagsEnd": "wMissableObjectFlagsEnd",
    "HiddenEventMaps": "HiddenObjectMaps",
    "HiddenEventPointers": "HiddenObjectPointers",
    "KeyItemFlags": "KeyItemBitfield",
    "RocketHideoutElevatorFloors": "RocketHideoutElavatorFloors",
    "ToggleableObjectStates": "MissableObjects",
}
# Hacks often replace these tables with their own. The trainers are then taken to do without them.
OPTIONAL = ("LoneMoves", "TeamMoves", "TrainerClassMoveChoiceModifications", "TrainerAIPointers")
# Without these a hack is played with only its open box, or with no fishing.
OPTIONAL += ("sBox1", "sBox2", "wCurrentBoxNum", "ItemUseOldRod", "GoodRodMons", "SuperRodData")
OPTIONAL += ("wSSAnne2FCurScript",)  # without it, the rival on the ship is expected even after his battle
# A routine and a variable that it uses, from all over memory. They tell another build's file from this one's.
_USES = (
    ("PlaceMenuCursor", "wTileMap"),
    ("HandleMenuInput_", "wCurrentMenuItem"),
    ("OverworldLoop", "wWalkCounter"),
    ("DisplayBattleMenu", "wBattleType"),
    ("StartMenu_Pokemon", "wPartyCount"),
    ("StartMenu_Item", "wNumBagItems"),
    ("OverworldLoop", "wStatusFlags6"),
    ("DisplayBattleMenu", "wNumSafariBalls"),
)


def parse_symbols(text: str) -> dict[str, int]:
    """Addresses in memory, and offsets into the image. The dot of a local label becomes an underscore."""
    return {
        name.replace(".", "_"): offset_of(int(bank, 16), place) if place < 2 * BANK else place
        for bank, address, name in _LINE.findall(text)
        if (place := int(address, 16))
    }


def addresses_from(text: str) -> Addresses:
    """The addresses that a symbol file gives. Raises BadInput if any is missing."""
    if not (symbols := parse_symbols(text)):
        raise BadInput("It has no line like `00:d163 wPartyCount`. Give the .sym file that the build wrote.")
    if "BaseStats" in symbols:  # hacks often give the last species an ordinary row
        symbols.setdefault("MewBaseStats", symbols["BaseStats"] + BASE_STATS_ROW * LAST_LISTED)
    found = {name: symbols.get(name) or symbols.get(FORMER_NAMES.get(name, ""), 0) for name in NAMES}
    if missing := [name for name in NAMES if not found[name] and name not in OPTIONAL]:
        listed = ", ".join(missing[:MOST_LISTED]) + ", ..." * (len(missing) > MOST_LISTED)
        raise BadInput(
            f"It lacks {len(missing)} of the {len(NAMES)} symbols of Red's engine that are needed: {listed}. "
            "If the hack only renamed them, add a line for each."
        )
    return Addresses(**found)


@lru_cache(maxsize=2)
def read_symbols(image: bytes, text: str) -> Addresses:
    """A hack's addresses. Raises BadInput unless the file describes this image, and it reads as Red does."""
    at = addresses_from(text)
    rom, advice = Rom(image, at), "Give the file from the build that made this image."
    for routine, variable in _USES:
        if getattr(at, variable).to_bytes(4, "little")[:2] not in rom.read(
            getattr(at, routine), ROUTINE_BYTES
        ):
            raise BadInput(f"Where it puts {routine}, the image's code does not use its {variable}. {advice}")
    try:
        signatures(rom)
    except (IndexError, ValueError):
        raise BadInput(f"The image's menus are not where it puts them, or are not Red's. {advice}") from None
    try:
        read_world(image, at)
    except (LookupError, ValueError, OverflowError) as error:
        raise BadInput(
            f"The image's tables are not where it puts them, or are not laid out as Red's ({error!r}). "
            f"{advice}"
        ) from None
    return at
