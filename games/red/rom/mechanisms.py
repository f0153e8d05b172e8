"""Doors and what opens them. The cartridge has these as code, not as tables, so their places are here."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....bridge.facts import Ability, Condition, beaten, can, gone, has
from ....bridge.geography import Cell, Door, Lever, Operation, Position, Thing, ThingKind
from ..addresses import Addresses
from ..story.flags import first_switch_in, second_switch_in, unlocked
from .maps import RawMap
from .places import MAP_NUMBERS
from .rulebook import RedRulebook
from .things import ObjectTable

CARD_KEY, BINS = 0x30, 15
_FLOOR, _ON, _OFF = 0x0E, ("mansion-switch-on",), ("!mansion-switch-on",)


class _Swap(NamedTuple):
    """A block of the map that the game draws in one of two ways."""

    area: str
    block: Cell
    shut: int
    open: int
    open_when: Condition
    opener: Operation | None = None


_SWAPS = (
    _Swap("pokemon-mansion-1f", (12, 6), 0x2D, _FLOOR, _OFF),
    *(_Swap("pokemon-mansion-1f", block, 0x2D, _FLOOR, _ON) for block in ((8, 3), (10, 8), (13, 13))),
    _Swap("pokemon-mansion-2f", (4, 2), 0x5F, _FLOOR, _OFF),
    _Swap("pokemon-mansion-2f", (9, 4), 0x54, _FLOOR, _ON),
    _Swap("pokemon-mansion-2f", (3, 11), 0x5F, _FLOOR, _ON),
    _Swap("pokemon-mansion-3f", (7, 2), 0x5F, _FLOOR, _OFF),
    _Swap("pokemon-mansion-3f", (7, 5), 0x5F, _FLOOR, _ON),
    _Swap("pokemon-mansion-b1f", (13, 8), 0x2D, _FLOOR, _OFF),
    _Swap("pokemon-mansion-b1f", (6, 11), 0x5F, _FLOOR, _OFF),
    _Swap("pokemon-mansion-b1f", (4, 3), 0x5F, _FLOOR, _ON),
    _Swap("pokemon-mansion-b1f", (8, 8), 0x54, _FLOOR, _ON),
    _Swap("victory-road-1f", (4, 6), 0x25, 0x1D, ("road-1f-plate-down",)),
    _Swap("victory-road-2f", (3, 4), 0x37, 0x15, ("road-2f-first-plate-down",)),
    _Swap("victory-road-2f", (11, 7), 0x25, 0x1D, ("road-2f-second-plate-down",)),
    _Swap("victory-road-3f", (3, 5), 0x25, 0x1D, ("road-3f-plate-down",)),
    _Swap("rocket-hideout-b1f", (12, 8), 0x54, _FLOOR, (beaten("rocket-hideout-b1f/rocket-5"),)),
    _Swap(
        "rocket-hideout-b4f",
        (12, 5),
        0x2D,
        _FLOOR,
        (beaten("rocket-hideout-b4f/rocket-1"), beaten("rocket-hideout-b4f/rocket-2")),
    ),
    _Swap("game-corner", (8, 2), 0x2A, 0x43, ("found-hideout",)),
    _Swap("vermilion-gym", (2, 2), 0x24, 0x05, ("second-lock-open",)),
    _Swap("loreleis-room", (2, 0), 0x24, 0x05, (beaten("loreleis-room/lorelei"),)),
    _Swap("brunos-room", (2, 0), 0x24, 0x05, (beaten("brunos-room/bruno"),)),
    _Swap("agathas-room", (2, 0), 0x3B, _FLOOR, (beaten("agathas-room/agatha"),)),
    _Swap("lances-room", (2, 6), 0x72, 0x31, ("!lance-door-shut",)),
    _Swap("lances-room", (3, 6), 0x73, 0x32, ("!lance-door-shut",)),
)
_QUIZ_DOORS = (((9, 3), 0x54), ((6, 3), 0x54), ((6, 6), 0x54), ((3, 8), 0x5F), ((2, 6), 0x54), ((2, 3), 0x54))
# By floor: the event of its first door, then each door's block and how it is drawn while shut.
_CARD_DOORS = {
    2: (0x6FD, ((2, 2), 0x54), ((2, 5), 0x54)),
    3: (0x708, ((4, 4), 0x5F), ((8, 4), 0x5F)),
    4: (0x718, ((2, 6), 0x54), ((6, 4), 0x54)),
    5: (0x728, ((3, 2), 0x5F), ((3, 6), 0x5F), ((7, 5), 0x5F)),
    6: (0x73F, ((2, 6), 0x5F)),
    7: (0x74C, ((5, 3), 0x54), ((10, 2), 0x54), ((10, 6), 0x54)),
    8: (0x758, ((3, 4), 0x5F)),
    9: (0x768, ((1, 4), 0x5F), ((9, 2), 0x54), ((9, 5), 0x54), ((5, 6), 0x5F)),
    10: (0x778, ((5, 4), 0x54)),
    11: (0x788, ((3, 6), 0x20)),
}


def _shut_cells(raw: RawMap, block: Cell, shut: int, opened: int) -> tuple[Cell, ...]:
    look = raw.tileset
    return tuple(
        (2 * block[0] + x, 2 * block[1] + y)
        for y in (0, 1)
        for x in (0, 1)
        if int(look.blocks[opened, y, x]) in look.passable
        and int(look.blocks[shut, y, x]) not in look.passable
    )


def _quiz_doors(objects: ObjectTable) -> Iterator[_Swap]:
    for door, (block, shut) in enumerate(_QUIZ_DOORS, 1):
        quiz, result = f"cinnabar-gym/quiz-{door}", (f"quiz-door-{door}-open",)
        answer = "NO" if objects.arguments[quiz] >> 4 else "YES"
        yield _Swap("cinnabar-gym", block, shut, _FLOOR, result, Operation(quiz, result, (answer,)))


def _card_doors(
    maps: dict[int, RawMap], objects: ObjectTable, rules: RedRulebook, at: Addresses
) -> Iterator[_Swap]:
    """Each is also a thing to press A on, which this adds to the cast."""
    needs = (has(rules.item_by_number[CARD_KEY].name),)
    for floor, (event, *doors) in _CARD_DOORS.items():
        raw, opened = maps[MAP_NUMBERS[f"silph-co-{floor}f"]], 0x03 if floor == 11 else _FLOOR
        for place, (block, shut) in enumerate(doors):
            door = f"{raw.id}/door-{place + 1}"
            position = Position(raw.id, *_shut_cells(raw, block, shut, opened)[0])
            objects.things[raw.number].append(
                Thing(door, ThingKind.DEVICE, "locked door", position, solid=False)
            )
            objects.bits[unlocked(door)] = 8 * at.wEventFlags + event + place
            result = (unlocked(door),)
            yield _Swap(raw.id, block, shut, opened, result, Operation(door, result, needs=needs))


def fit_doors(
    maps: dict[int, RawMap], objects: ObjectTable, rules: RedRulebook, at: Addresses
) -> dict[str, list[Door]]:
    """Redraws the maps with every door open, and says which cells each door shuts."""
    doors = defaultdict(list)
    for swap in (*_SWAPS, *_quiz_doors(objects), *_card_doors(maps, objects, rules, at)):
        raw = maps[MAP_NUMBERS[swap.area]]
        raw.redraw(swap.block, swap.open)
        cells = _shut_cells(raw, swap.block, swap.shut, swap.open)
        doors[swap.area].append(Door(cells, swap.open_when, swap.opener))
    # The game refuses to let the player swim from the steps here while the current runs.
    calm = ("seafoam-b3f-hole-1-filled", "seafoam-b3f-hole-2-filled")
    doors["seafoam-islands-b4f"].append(Door(((7, 12),), calm))
    return doors


def _push(boulder: str, cell: Cell, fact: str, lands_as: str | None = None) -> Lever:
    falls = (gone(boulder), f"!{gone(lands_as)}") if lands_as else ()
    result = (fact, *falls) if fact else falls
    needs = (can(Ability.PUSH), f"!{gone(boulder)}", *((f"!{fact}",) if fact else ()))
    return Lever(result, needs, boulder, Position(boulder.split("/")[0], *cell))


SEAFOAM_HOLES = {
    "1f": ((17, 6), (24, 6)),
    "b1f": ((18, 6), (23, 6)),
    "b2f": ((19, 6), (22, 6)),
    "b3f": ((3, 16), (6, 16)),
}


def _seafoam_levers() -> Iterator[Lever]:
    below = {"1f": ("b1f", 0), "b1f": ("b2f", 0), "b2f": ("b3f", 4), "b3f": ("b4f", 0)}
    for floor, holes in SEAFOAM_HOLES.items():
        lower, skipped = below[floor]
        for hole, cell in enumerate(holes, 1):
            boulder, landed = (
                f"{floor}/boulder-{hole + (floor == 'b3f')}",
                f"{lower}/boulder-{hole + skipped}",
            )
            filled = f"seafoam-{floor}-hole-{hole}-filled"
            yield _push(f"seafoam-islands-{boulder}", cell, filled, f"seafoam-islands-{landed}")


def levers(objects: ObjectTable) -> Iterator[Lever]:
    """Every switch, and every boulder that has somewhere to go."""
    for thing in objects.arguments:
        if "/switch" in thing:
            yield Lever(_ON, _OFF, thing)
            yield Lever(_OFF, _ON, thing)
        elif "/bin" in thing:
            number = objects.arguments[thing]
            yield Lever(("first-lock-open",), (first_switch_in(number), "!first-lock-open"), thing)
            needs = (second_switch_in(number), "first-lock-open", "!second-lock-open")
            yield Lever(("second-lock-open",), needs, thing)
    yield _push("victory-road-1f/boulder-1", (17, 13), "road-1f-plate-down")
    yield _push("victory-road-2f/boulder-1", (1, 16), "road-2f-first-plate-down")
    yield _push("victory-road-2f/boulder-3", (9, 16), "road-2f-second-plate-down")
    yield _push("victory-road-3f/boulder-1", (3, 5), "road-3f-plate-down")
    yield _push("victory-road-3f/boulder-4", (23, 15), "", "victory-road-2f/boulder-3")
    yield from _seafoam_levers()
