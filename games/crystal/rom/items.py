"""Items by role. What the cartridge's tables do not say of them is in its code, so it is here."""

import struct
from dataclasses import replace
from enum import IntEnum

from ....bridge.creatures import HeldEffect, Item, ItemRole, Volatile
from ...banks import Image
from ...pokemon.creatures import STATUS_BITS
from ...pokemon.rulebook import FULL
from ...pokemon.text import END
from .. import addresses as at
from .text import decode

BICYCLE = 0x07
AIMED = (0x7F, 0x85, 0xAF)  # two keys and the bottle, which work on what the player faces
LAST_ITEM, TMS, HMS = 0xF9, 50, 7
_CANNOT_TOSS = 0x80
_HELD_HELPS = (3, 73, 74, 75, 76, 77, 79)  # effects that help any creature
_HELD_EFFECTS = {
    **dict.fromkeys((1, *range(10, 16)), HeldEffect.EATEN),
    3: HeldEffect.REGENERATE,
    74: HeldEffect.QUICK,
    75: HeldEffect.FLINCH,
    79: HeldEffect.ENDURE,
}


class Pocket(IntEnum):
    """The pockets of the pack, in the order that it shows them."""

    ITEMS = 0
    BALLS = 1
    KEYS = 2
    MACHINES = 3


_POCKETS = {1: Pocket.ITEMS, 2: Pocket.KEYS, 3: Pocket.BALLS, 4: Pocket.MACHINES}


def _role(role: ItemRole, amount: int = 0, stat: str | None = None) -> Item:
    return Item("", role, amount=amount, stat=stat)


_ROLES = {
    BICYCLE: _role(ItemRole.RIDE),
    0x13: _role(ItemRole.ESCAPE),
    0x27: _role(ItemRole.REVIVE),
    0x28: _role(ItemRole.REVIVE, FULL),
    0x7C: _role(ItemRole.REVIVE, FULL),
    0x29: Item("", ItemRole.OTHER, volatile=Volatile.MISTED),
    0x2C: Item("", ItemRole.OTHER, volatile=Volatile.FOCUSED),
    0x31: _role(ItemRole.BOOST, stat="attack"),
    0x33: _role(ItemRole.BOOST, stat="defense"),
    0x34: _role(ItemRole.BOOST, stat="speed"),
    0x35: _role(ItemRole.BOOST, stat="special_attack"),
    **{number: _role(ItemRole.CAPTURE, grade) for number, grade in ((0x01, 100), (0x02, 3), (0x04, 2))},
    **{number: _role(ItemRole.REPEL, steps) for number, steps in ((0x14, 100), (0x2A, 200), (0x2B, 250))},
    **{number: _role(ItemRole.RESTORE_PP, pp) for number, pp in ((0x3F, 10), (0x41, 10), (0x96, 5))},
    **{number: _role(ItemRole.RESTORE_PP, FULL) for number in (0x15, 0x40)},
    **{number: _role(ItemRole.EVOLVE) for number in (0x08, 0x16, 0x17, 0x18, 0x22, 0xA9)},
    **{number: _role(ItemRole.GROW) for number in (0x1A, 0x1B, 0x1C, 0x1D, 0x1F)},
    0x20: _role(ItemRole.GROW, 1),
}
_BY_POCKET = {Pocket.BALLS: _role(ItemRole.CAPTURE, 1), Pocket.KEYS: _role(ItemRole.KEY)}


def works_on_the_map(rom: Image, number: int) -> bool:
    return rom.image[at.ItemAttributes + 7 * number - 1] > 0x0F


def _medicines(rom: Image) -> dict[int, Item]:
    found = {}
    for number, _, bits in rom.rows(at.StatusHealingActions, 3):
        cures = frozenset(status for status, bit in STATUS_BITS.items() if bits & bit)
        found[number] = Item("", ItemRole.CURE, cures=cures)
    for number, low, high in rom.rows(at.HealingHPAmounts, 3):
        cures = found[number].cures if number in found else frozenset()
        found[number] = Item("", ItemRole.HEAL, amount=low | high << 8, cures=cures)
    return found


def read_items(rom: Image, machine_moves: list[str], types: list[str]) -> dict[int, tuple[Item, Pocket]]:
    """Every item and its pocket, by number. `machine_moves` lists what the TMs and then the HMs teach."""
    names = list(map(decode, rom.strings(at.ItemNames, LAST_ITEM, END)))
    favoured = {effect: types[kind] for effect, kind in rom.rows(at.TypeBoostItems, 2)}
    roles, lessons, items = _ROLES | _medicines(rom), iter(machine_moves), {}
    for number, name in enumerate(names, 1):
        if names.count(name) > 1:  # numbers that the game does not use share a name
            continue
        price, effect, odds, limits, shelf = struct.unpack(
            "<H4Bx", rom.read(at.ItemAttributes + 7 * (number - 1), 7)
        )
        pocket = _POCKETS[shelf]
        if pocket is Pocket.MACHINES:
            role = Item("", ItemRole.TEACH, teaches=next(lessons))
        elif effect in favoured or effect in _HELD_HELPS:
            role = Item("", ItemRole.HOLD, favours=favoured.get(effect))
        else:
            role = roles.get(number) or _BY_POCKET.get(pocket, _role(ItemRole.OTHER))
        if held := _HELD_EFFECTS.get(effect):
            sure = held in (HeldEffect.EATEN, HeldEffect.REGENERATE)
            role = replace(role, when_held=held, chance=1.0 if sure else odds / 256)
        permanent, bulky = bool(limits & _CANNOT_TOSS), pocket is Pocket.ITEMS
        items[number] = replace(role, name=name, price=price, permanent=permanent, bulky=bulky), pocket
    return items
