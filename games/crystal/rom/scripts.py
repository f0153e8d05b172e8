"""Reading the byte code that the game's people and maps run, to find what it can do."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from ....bridge.geography import Cell
from ...banks import BANK, Image, offset_of

# How many bytes follow each command, sixteen commands to a group.
_SIZE_GROUPS = """
2322323322332232 2230111102231122 2144422211111422 2222222002324211 2213300010132202 0232001000000220
0111400013202211 2031132213300212 0300220003111202 0010321120112022 3005122310
"""
_SIZES = bytes(map(int, "".join(_SIZE_GROUPS.split())))
_GIFT_NAMES = 4  # more bytes, for a creature that comes with a name


class Op(IntEnum):
    """The script commands that the adapter looks for, by opcode."""

    CALL = 0x00
    JUMP = 0x03
    IF_FALSE = 0x08
    IF_TRUE = 0x09
    JUMP_COMMON = 0x0C
    GIVE_ITEM = 0x1F
    GIVE_CREATURE = 0x2D
    CHECK_EVENT = 0x31
    CLEAR_EVENT = 0x32
    SET_EVENT = 0x33
    LOAD_WILD = 0x5D
    LOAD_TRAINER = 0x5E
    START_BATTLE = 0x5F
    CHANGE_BLOCK = 0x7A
    QUEUE = 0x7D
    SHOP = 0x94
    LIFT = 0x95


_BRANCHES = {Op.CALL, Op.JUMP, 0x06, 0x07, Op.IF_FALSE, Op.IF_TRUE, 0x0A, 0x0B}
_ENDS = {Op.JUMP, 0x04, 0x05, Op.JUMP_COMMON, 0x51, 0x52, 0x53, 0x8F, 0x90, 0x91, 0x92, 0x93, 0x9A, 0x9B}


class Command(NamedTuple):
    """One decoded command of a script."""

    offset: int
    op: int
    arguments: bytes

    @property
    def next(self) -> int:
        return self.offset + 1 + len(self.arguments)

    @property
    def word(self) -> int:
        """The last argument, where that has two bytes."""
        return int.from_bytes(self.arguments[-2:], "little")

    @property
    def target(self) -> int:
        return offset_of(self.offset // BANK, self.word)


class BlockChange(NamedTuple):
    """A block that a map's script redraws while some flags have given values."""

    corner: Cell
    block: int
    when: tuple[tuple[int, bool], ...]  # flags, and whether each is set


def _command(rom: Image, offset: int) -> Command:
    op = rom.image[offset]
    named = op == Op.GIVE_CREATURE and rom.image[offset + 4] > 0
    return Command(offset, op, rom.read(offset + 1, _SIZES[op] + _GIFT_NAMES * named))


def commands(rom: Image, script: int) -> list[Command]:
    """Every command that a script can reach, without the common scripts, in the cartridge's order."""
    found: dict[int, Command] = {}
    waiting = [script]
    while waiting:
        if (offset := waiting.pop()) not in found:
            found[offset] = command = _command(rom, offset)
            waiting += [command.target] * (command.op in _BRANCHES) + [command.next] * (
                command.op not in _ENDS
            )
    return sorted(found.values())


def first(found: list[Command], op: Op, after: int = 0) -> Command | None:
    """The first command with this opcode beyond an offset."""
    return next((command for command in found if command.op == op and command.offset > after), None)


def block_changes(rom: Image, script: int) -> Iterator[BlockChange]:
    """What a map's script makes of its blocks, found by running it under every setting of its flags."""
    listing = {command.offset: command for command in commands(rom, script)}
    flags = sorted({command.word for command in listing.values() if command.op == Op.CHECK_EVENT})
    always: dict[bytes, set[tuple[int, bool]]] = {}
    for values in product((False, True), repeat=len(flags)):
        setting, command, result = dict(zip(flags, values, strict=True)), listing[script], False
        while command.op == Op.JUMP or command.op not in _ENDS:
            if command.op == Op.CHECK_EVENT:
                result = setting[command.word]
            elif command.op == Op.CHANGE_BLOCK:
                always.setdefault(command.arguments, set(setting.items())).intersection_update(
                    setting.items()
                )
            jumps = command.op in (Op.JUMP, Op.IF_TRUE if result else Op.IF_FALSE)
            command = listing[command.target if jumps else command.next]
    for (x, y, block), when in always.items():
        yield BlockChange((x & ~1, y & ~1), block, tuple(sorted(when)))
