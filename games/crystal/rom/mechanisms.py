"""What opens and shuts ways: blocks that change, locks, switches, and boulders that drop through holes."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ....bridge.facts import Ability, Condition, aside, can, gone, has
from ....bridge.geography import Cell, Door, Grid, Lever, Operation, Position, Tile
from ...banks import Image
from ..story import flags
from .maps import Callback, RawMap
from .scripts import Op, block_changes, commands, first
from .things import ObjectTable

_FIRST_SLOT = 2  # scripts number a map's sprites from here
_PASSABLE = (Tile.FLOOR, Tile.GRASS)
# By the fact that shows each open: the thing to press A on, and what it asks for.
_LOCKS = {
    "opened-transmitter-room": ("hideout-b2f/door", ("heard-last-password",)),
    "opened-office": ("hideout-b3f/door", ("heard-first-password", "heard-second-password")),
    "opened-basement": ("goldenrod-tunnel/door", (has("BASEMENT KEY"),)),
    "opened-tower-shutter": ("radio-tower-3f/card-slot", (has("CARD KEY"),)),
}
# By the sum of the numbers of the switches that are on: the shutters that open, and those that close.
_SHUTTERS = {
    0: ((), tuple(range(1, 12))),
    1: ((1, 7, 10), (6, 8, 9, 11)),
    2: ((2, 8, 9), (5, 7, 10, 11)),
    3: ((3, 7, 10), (4, 8, 9, 11)),
    4: ((4, 8, 9), (3, 7, 10, 11)),
    5: ((5, 7, 10), (2, 8, 9, 11)),
    6: ((6, 8, 9, 11), (1, 7, 10)),
}
_ALL_CLEAR = ((3, 5, 6, 8, 9, 11), (1, 2, 4, 7, 10))  # the master switch
# Boulders that are only in the way, each with a cell on which it is not.
IN_THE_WAY = {"cianwood-gym/boulder-3": Position("cianwood-gym", 3, 7)}


class Variant(NamedTuple):
    """A cell's collision code while a condition holds."""

    cell: Cell
    code: int
    when: Condition


def negated(condition: Condition) -> Condition:
    """The opposite of a condition. It is exact for one term, and stricter than need be for more."""
    return tuple(term[1:] if term[0] == "!" else f"!{term}" for term in condition[:1])


def _term(fact: str, wanted: bool) -> str:
    return fact if wanted else f"!{fact}"


def _fact_of(flag: int, objects: ObjectTable) -> str:
    """One that has no name yet is given one, so that snapshots show it."""
    named = (
        fact for facts in (flags.EVENTS, objects.flags) for fact, number in facts.items() if number == flag
    )
    fact = next(named, f"event-{flag}")
    objects.flags[fact] = flag
    return fact


def read_variants(rom: Image, raw: RawMap, objects: ObjectTable) -> list[Variant]:
    """The cells of a map whose collision code depends on flags."""
    if Callback.BLOCKS not in raw.callbacks:
        return []
    return [
        Variant(
            (x + dx, y + dy), code, tuple(_term(_fact_of(flag, objects), wanted) for flag, wanted in when)
        )
        for (x, y), block, when in block_changes(rom, raw.callbacks[Callback.BLOCKS])
        for dx, dy in product((0, 1), repeat=2)
        if (code := int(raw.collisions[block, dy, dx])) != raw.ground[y + dy, x + dx]
    ]


def fit_doors(raw: RawMap, variants: list[Variant], roles: Grid, objects: ObjectTable) -> Iterator[Door]:
    """A map's doors, rocks and whirlpools. `roles` is by collision code."""
    cells: dict[Condition, list[Cell]] = {}
    for (x, y), code, when in variants:
        if (opens := roles[code] in _PASSABLE) != (roles[raw.ground[y, x]] in _PASSABLE):
            cells.setdefault(when if opens else negated(when), []).append((x, y))
    for condition, door in cells.items():
        lock = next((_LOCKS[term] for term in condition if term in _LOCKS), None)
        yield Door(tuple(door), condition, lock and Operation(lock[0], condition, needs=lock[1]))
    for things, ability in ((objects.rocks, Ability.SMASH), (objects.whirlpools, Ability.CALM)):
        for thing in (thing for thing in things if thing.position.area == raw.id):
            cleared = (gone(thing.id),)
            yield Door((thing.position.cell,), cleared, Operation(thing.id, cleared, needs=(can(ability),)))


def _stones(rom: Image, raw: RawMap, objects: ObjectTable) -> Iterator[Lever]:
    script = raw.callbacks.get(Callback.STONES)
    if script is None or (queue := first(commands(rom, script), Op.QUEUE)) is None:
        return
    table = rom.follow(queue.target + 1)
    for place, (warp, slot, *_) in enumerate(rom.rows(table, 4)):
        boulder, falling = objects.slots[raw.id][slot - _FIRST_SLOT].id, rom.follow(table + 4 * place + 2)
        landed = (
            f"!{_fact_of(one.word, objects)}" for one in commands(rom, falling) if one.op == Op.CLEAR_EVENT
        )
        needs, hole = (can(Ability.PUSH), f"!{gone(boulder)}"), Position(raw.id, *raw.warps[warp - 1].cell)
        yield Lever((gone(boulder), *landed), needs, boulder, hole)


def _switches() -> Iterator[Lever]:
    """A switch moves some shutters by the sum of those that are on, and leaves the rest: so order matters."""

    def settings(on: tuple[bool, ...]) -> Condition:
        return tuple(_term(flags.switch_on(number), one) for number, one in enumerate(on, 1))

    def shutters(opened: tuple[int, ...], closed: tuple[int, ...]) -> Condition:
        return tuple(_term(flags.shutter_open(number), number in opened) for number in (*opened, *closed))

    for before, flipped in product(product((False, True), repeat=3), range(3)):
        after = tuple(on != (place == flipped) for place, on in enumerate(before))
        moved = shutters(*_SHUTTERS[sum(number for number, on in enumerate(after, 1) if on)])
        yield Lever(settings(after) + moved, settings(before), f"switch-room/switch-{flipped + 1}")
    for on, moved in ((True, _ALL_CLEAR), (False, _SHUTTERS[0])):
        result = (_term(flags.MASTER_SWITCH, on), *settings((on,) * 3), *shutters(*moved))
        yield Lever(result, (_term(flags.MASTER_SWITCH, not on),), "switch-room/master-switch")


def levers(rom: Image, maps: dict[str, RawMap], objects: ObjectTable) -> Iterator[Lever]:
    """Every switch, and every boulder that has somewhere to go."""
    for raw in maps.values():
        yield from _stones(rom, raw, objects)
    yield from _switches()
    for boulder, place in IN_THE_WAY.items():
        yield Lever((aside(boulder),), (can(Ability.PUSH), f"!{aside(boulder)}"), boulder, place)
