"""What both games' records of creatures have in common, for reading them and for writing them."""

from dataclasses import dataclass, replace

from ...bridge.creatures import Creature, Status

BOX_SIZE = 20
WILD = 1  # the battle flag's value in a wild battle
NAME_SIZE, LIST_END = 11, 0xFF
AVERAGE_GENES = 0x8888  # a determinant value (DV) of 8 in each stat
STATUS_BITS = {
    Status.ASLEEP: 0x07,  # these count the turns that are left
    Status.POISONED: 0x08,
    Status.BURNED: 0x10,
    Status.FROZEN: 0x20,
    Status.PARALYSED: 0x40,
}
_TURNS_ASLEEP = 3


@dataclass(frozen=True)
class SideAddresses:
    """Where memory holds one side's creature in battle. Each game adds its own counters."""

    record: int
    plain_stats: int
    stages: int
    disabled: int
    status: int


def decode_genes(codes: bytes) -> tuple[int, ...]:
    """The five determinant values in a record's two bytes. That of HP is the others' lowest bits."""
    genes = [half for code in codes for half in divmod(code, 16)]
    return sum(gene % 2 << 3 - place for place, gene in enumerate(genes)), *genes


def decode_stages(codes: bytes) -> tuple[int, ...]:
    """From -6 to 6. The game has 7 for an unchanged stat, and 0 before a creature has come out."""
    return tuple(min(13, code) - 7 if code else 0 for code in codes)


def decode_status(code: int) -> Status:
    return next((status for status, bits in STATUS_BITS.items() if code & bits), Status.NONE)


def encode_status(status: Status) -> int:
    return _TURNS_ASLEEP if status is Status.ASLEEP else STATUS_BITS.get(status, 0)


def next_foe(fainted: Creature, reserves: tuple[Creature, ...]) -> tuple[Creature, tuple[Creature, ...]]:
    """The foe and the reserves to show when both sides fainted at once, since the player is asked first."""
    return reserves[0] if reserves else replace(fainted, hp=1), reserves[1:]
