"""The records in Meadow's cartridge and memory. engine/records.h has the same, field for field."""

import re
from ctypes import LittleEndianStructure, c_char
from ctypes import c_uint8 as u8
from ctypes import c_uint16 as u16
from enum import IntEnum

TITLE = b"MEADOW\0"
TITLE_OFFSET = 0x134
CHECKSUM_OFFSET = 0x14E
BANK_SIZE = 0x4000
RULES_OFFSET = 2 * BANK_SIZE
STATE_ADDRESS = 0xC100
RULES_ADDRESS = 0xC400
AREA_ADDRESS = 0xCC00
AREA_ROOM = 0x1000
TEXT_MAP_ADDRESS = 0x9C00
PANEL_ROW = 8  # of the text map. The rows before it are the text box's

NONE = 0xFF
PARTY_SIZE = 6
STORE_SIZE = 10
MAX_STACK = 99
TYPES = 6
SPECIES = 12
MOVES = 16
ITEMS = 16
MAX_THINGS = 16
FLAGS = 128
FIRST_REWORDED_WORLD = 1 << 33  # above every --seed, and the world model's training worlds
MESSAGE_SIZE = 160
LINE_LENGTH = 18
PAGE_LINES = 3

NEVER = 0  # a flag that is never set
STARTER_FLAG = 1
BADGE_FLAGS = (2, 3, 4)
CHAMPION_FLAG = 5
MILESTONE_FLAGS = {
    "starter": STARTER_FLAG,
    **{f"badge-{count}": flag for count, flag in enumerate(BADGE_FLAGS, 1)},
    "champion": CHAMPION_FLAG,
}


class Kind(IntEnum):
    """What a thing is."""

    PERSON = 0
    TRAINER = 1
    HEALER = 2
    SHOP = 3
    ITEM = 4
    SIGN = 5
    STORAGE = 6


class MoveEffect(IntEnum):
    """What a move does beside damage."""

    NONE = 0
    FIRST = 1
    DRAIN = 2
    CUT = 3


class Role(IntEnum):
    """What an item is for."""

    HEAL = 0
    REVIVE = 1
    CAPTURE = 2
    TEACH = 3
    KEY = 4


class BattleKind(IntEnum):
    """Who the player is fighting, if anyone."""

    NONE = 0
    WILD = 1
    TRAINER = 2


class Prompt(IntEnum):
    """What the engine is waiting for."""

    BOOTING = 0
    TITLE = 1
    FREE = 2
    WALKING = 3
    BUSY = 4
    TEXT = 5
    QUESTION = 6
    COMMAND = 7
    REPLACE = 8
    FORGET = 9
    SHOP = 10
    START = 11
    BAG = 12
    ITEM = 13
    PARTY = 14
    MOVE = 15
    BUY = 16
    SELL = 17
    CHEST = 18
    STORE = 19


def _bytes(names: str) -> list[tuple[str, type[u8]]]:
    return [(name, u8) for name in names.split()]


class Record(LittleEndianStructure):
    """A packed little-endian C struct."""

    _layout_ = "ms"
    _pack_ = 1


class Span(Record):
    """A stretch of the image."""

    _fields_ = (("bank", u8), ("address", u16), ("size", u16))

    def read(self, image: bytes) -> bytes:
        start = (self.bank - 1) * BANK_SIZE + self.address
        return image[start : start + self.size]


class Place(Record):
    """A cell of a numbered area."""

    _fields_ = _bytes("area x y")


class MoveRecord(Record):
    """A row of the table of moves."""

    _fields_ = (("name", c_char * 9), *_bytes("type power accuracy pp effect"))


class ItemRecord(Record):
    """A row of the table of items."""

    _fields_ = (("name", c_char * 13), *_bytes("role amount"), ("price", u16))


class SpeciesRecord(Record):
    """A row of the table of species."""

    _fields_ = (
        ("name", c_char * 8),
        *_bytes("type hp attack defense speed experience"),
        ("learn_levels", u8 * 6),
        ("learn_moves", u8 * 6),
    )


class Rules(Record):
    """The world's root record: its tables, and where its areas, art and story are."""

    _fields_ = (
        *((name, Span) for name in ("font", "sprites", "terrain", "story")),
        ("pictures", Span * (SPECIES + 1)),
        ("areas", Span * 56),
        ("start", Place),
        ("area_count", u8),
        ("roles", u8 * 32),
        ("chart", u8 * TYPES * TYPES),
        ("type_names", c_char * 6 * TYPES),
        ("moves", MoveRecord * MOVES),
        ("species", SpeciesRecord * SPECIES),
        ("items", ItemRecord * ITEMS),
        ("prologue", c_char * MESSAGE_SIZE),
    )


class ThingRecord(Record):
    """A person, item or sign in an area."""

    _fields_ = (
        ("name", c_char * 17),
        *_bytes("kind look x y facing wanders sight calm_flag done_flag asked_flag gone_flag"),
        ("goods", u8 * 8),
        ("script", u16),
    )


class Exit(Record):
    """A way out of an area."""

    _fields_ = (*_bytes("x y push"), ("to", Place))


class AreaRecord(Record):
    """An area's header. It is followed by the tiles, row by row, and then the scripts."""

    _fields_ = (
        ("name", c_char * 19),
        *_bytes("width height border outdoors encounter_rate thing_count exit_count"),
        ("wild_species", u8 * 4),
        ("wild_levels", u8 * 4),
        ("exits", Exit * 12),
        ("things", ThingRecord * MAX_THINGS),
    )


class CreatureRecord(Record):
    """A creature in the party, the store or the foe's team."""

    _fields_ = (
        *_bytes("species level hp max_hp attack defense speed"),
        ("experience", u16),
        ("moves", u8 * 4),
        ("pp", u8 * 4),
    )


class Actor(Record):
    """Where a thing of the current area stands now."""

    _fields_ = _bytes("x y facing")


class State(Record):
    """The state of play, which the engine keeps at STATE_ADDRESS."""

    _fields_ = (
        *_bytes("prompt cursor columns entry_count"),
        ("entries", u8 * ITEMS),
        *_bytes("battle active foe foe_count pupil lesson loading"),
        ("arrival", Place),
        ("here", Place),
        *_bytes("facing speaker message_count"),
        ("money", u16),
        *_bytes("party_count store_count"),
        ("party", CreatureRecord * PARTY_SIZE),
        ("store", CreatureRecord * STORE_SIZE),
        ("foes", CreatureRecord * 4),
        ("bag", u8 * ITEMS),
        ("flags", u8 * FLAGS),
        ("actors", Actor * MAX_THINGS),
        ("message", c_char * MESSAGE_SIZE),
    )


def slug(name: str) -> str:
    """An area's id."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower().replace("'", ""))


def thing_id(area_name: str, thing: ThingRecord) -> str:
    """People's names are unique; signs and parcels are told apart by their cell."""
    cell = f"-{thing.x}-{thing.y}" if thing.kind in (Kind.ITEM, Kind.SIGN) else ""
    return f"{slug(area_name)}/{slug(thing.name.decode())}{cell}"


def asked(thing: str) -> str:
    """The fact that a person has said what they want."""
    return f"asked:{thing}"


def settled(thing: str) -> str:
    """The fact that a person has handed over, or received, what they had to."""
    return f"settled:{thing}"
