"""Items by role. Names and prices come from the cartridge; what each does is in its code, so it is here."""

from dataclasses import replace

from ....bridge.creatures import Item, ItemRole, Status, Volatile
from ...pokemon.rulebook import FULL
from .image import Rom, from_bcd

PLAIN_ITEMS, FLOORS = 83, 14
FIRST_HM, FIRST_TM, HMS, TMS = 0xC4, 0xC9, 5, 50
SAFARI_BALL = 0x08
# The map, the coin case, the finder, the flute and the rods. Other key items work by being carried.
USABLE_KEYS = (0x05, 0x45, 0x47, 0x49, 0x4C, 0x4D, 0x4E)
_BADGES_AND_SPARES = {0x07, 0x09, *range(0x15, 0x1D), 0x2C, 0x32, 0x3B}
_ANY = frozenset(Status) - {Status.NONE}


def _role(role: ItemRole, amount: int = 0, *cures: Status, stat: str | None = None) -> Item:
    return Item("", role, amount=amount, cures=frozenset(cures), stat=stat)


_ROLES = {
    0x01: _role(ItemRole.CAPTURE, 100),
    0x02: _role(ItemRole.CAPTURE, 3),
    0x03: _role(ItemRole.CAPTURE, 2),
    0x04: _role(ItemRole.CAPTURE, 1),
    0x06: _role(ItemRole.RIDE),
    SAFARI_BALL: _role(ItemRole.CAPTURE, 3),
    0x0B: _role(ItemRole.CURE, 0, Status.POISONED),
    0x0C: _role(ItemRole.CURE, 0, Status.BURNED),
    0x0D: _role(ItemRole.CURE, 0, Status.FROZEN),
    0x0E: _role(ItemRole.CURE, 0, Status.ASLEEP),
    0x0F: _role(ItemRole.CURE, 0, Status.PARALYSED),
    0x10: _role(ItemRole.HEAL, FULL, *_ANY),
    0x1D: _role(ItemRole.ESCAPE),
    0x34: _role(ItemRole.CURE, 0, *_ANY),
    0x35: _role(ItemRole.REVIVE),
    0x36: _role(ItemRole.REVIVE, FULL),
    0x37: Item("", ItemRole.OTHER, volatile=Volatile.MISTED),
    0x3A: Item("", ItemRole.OTHER, volatile=Volatile.FOCUSED),
    0x41: _role(ItemRole.BOOST, stat="attack"),
    0x42: _role(ItemRole.BOOST, stat="defense"),
    0x43: _role(ItemRole.BOOST, stat="speed"),
    0x44: _role(ItemRole.BOOST, stat="special"),
    **{
        number: _role(ItemRole.HEAL, hp) for number, hp in ((0x11, FULL), (0x12, 200), (0x13, 50), (0x14, 20))
    },
    **{number: _role(ItemRole.HEAL, hp) for number, hp in ((0x3C, 50), (0x3D, 60), (0x3E, 80))},
    **{number: _role(ItemRole.REPEL, steps) for number, steps in ((0x1E, 100), (0x38, 200), (0x39, 250))},
    **{number: _role(ItemRole.RESTORE_PP, 10) for number in (0x50, 0x52)},
    **{number: _role(ItemRole.RESTORE_PP, FULL) for number in (0x51, 0x53)},
    **{number: _role(ItemRole.EVOLVE) for number in (0x0A, 0x20, 0x21, 0x22, 0x2F)},
    **{number: _role(ItemRole.GROW) for number in range(0x23, 0x28)},
    0x28: _role(ItemRole.GROW, 1),
}


def read_items(rom: Rom, machine_moves: list[str]) -> dict[int, Item]:
    """Every item, by number. `machine_moves` lists what the TMs and then the HMs teach."""
    items = {}
    for index, name in enumerate(rom.names(rom.at.ItemNames, PLAIN_ITEMS)):
        if index + 1 in _BADGES_AND_SPARES:
            continue
        key = bool(rom.image[rom.at.KeyItemFlags + index // 8] >> index % 8 & 1)
        role = _ROLES.get(index + 1, _role(ItemRole.KEY if key else ItemRole.OTHER))
        price = from_bcd(rom.read(rom.at.ItemPrices + 3 * index, 3))
        items[index + 1] = replace(role, name=name, price=price, permanent=key)
    for index, move in enumerate(machine_moves[:TMS]):
        thousands = rom.image[rom.at.TechnicalMachinePrices + index // 2] >> (0 if index % 2 else 4) & 15
        items[FIRST_TM + index] = Item(f"TM{index + 1:02}", ItemRole.TEACH, 1000 * thousands, teaches=move)
    for index, move in enumerate(machine_moves[TMS:]):
        items[FIRST_HM + index] = Item(f"HM{index + 1:02}", ItemRole.TEACH, teaches=move, permanent=True)
    return items


def floor_names(rom: Rom) -> dict[int, str]:
    """A lift's floors are numbered and named as items are."""
    return dict(enumerate(rom.names(rom.at.ItemNames, PLAIN_ITEMS + FLOORS)[PLAIN_ITEMS:], PLAIN_ITEMS + 1))
