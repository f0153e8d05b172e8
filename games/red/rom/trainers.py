"""Trainers' teams and tactics. Tables give most of it; what is in the cartridge's code is here."""

from functools import lru_cache

from ....bridge.creatures import Status
from ....bridge.geography import Specimen
from ....bridge.opponents import Habit, Opponent, Tactics, Trigger
from ...pokemon.creatures import decode_genes
from ..story.flags import SCRIPTED_TRAINERS, STARTERS
from .rulebook import RedRulebook

TRAINER_CLASSES, FIRST_TRAINER = 47, 200
_GENES = decode_genes(b"\x98\x88")  # of every trainer's creatures
_OWN_LEVELS = 0xFF  # begins a party whose members each have a level. Only these get extra moves
_EXTRA_SLOT = 2  # an extra move takes the third place

# By id: the row of the leaders' extra moves, from 1.
LEADERS = {thing: row for row, thing in enumerate([*SCRIPTED_TRAINERS][:8], 1)}
# By id: the class, and the first of three numbers that go by the starter.
_CHAMPION = 43
RIVALS = {
    "oaks-lab/rival": (25, 1),
    "route-22/rival-1": (25, 4),
    "cerulean-city/rival": (25, 7),
    "ss-anne-2f/rival": (42, 1),
    "pokemon-tower-2f/rival": (42, 4),
    "silph-co-7f/rival": (42, 7),
    "route-22/rival-2": (42, 10),
    "champions-room/rival": (_CHAMPION, 1),
}
_CHAMPIONS_FIRST, _CHAMPIONS_LAST = 143, (59, 72, 126)  # extra moves, the last by the starter
_SLEEPERS = ("route-12/snorlax", "route-16/snorlax")
_SLEEPER, _SLEEPERS_LEVEL = 0x84, 30

_HABITS = {1: Habit.NO_SECOND_AILMENT, 2: Habit.SECOND_TURN_SETUP, 3: Habit.MOVE_TYPES}
_FULL_RESTORE, _HYPER_POTION, _SUPER_POTION, _POTION = 0x10, 0x12, 0x13, 0x14
_FULL_HEAL, _GUARD, _X_ATTACK, _X_DEFEND, _X_SPEED = 0x34, 0x37, 0x41, 0x42, 0x43
_SWITCH = 0
# By class: an item or a switch, its chance, and the share of HP below which it is tried.
_TRIGGERS: dict[int, tuple[tuple[int, float, float], ...]] = {
    13: ((_SWITCH, 1 / 4, 1),),
    21: ((_SWITCH, 1 / 4, 1),),
    24: ((_X_ATTACK, 1 / 8, 1),),
    29: ((_GUARD, 1 / 4, 1),),
    31: ((_X_ATTACK, 1 / 4, 1),),
    32: ((_HYPER_POTION, 1, 1 / 10), (_SWITCH, 1, 1 / 5)),
    33: ((_X_DEFEND, 1 / 4, 1),),
    34: ((_FULL_HEAL, 1, 1),),
    35: ((_X_DEFEND, 1 / 4, 1),),
    36: ((_X_SPEED, 1 / 4, 1),),
    37: ((_SUPER_POTION, 1 / 2, 1 / 10),),
    38: ((_X_ATTACK, 1 / 4, 1),),
    39: ((_SUPER_POTION, 1 / 4, 1),),
    40: ((_HYPER_POTION, 1 / 4, 1 / 10),),
    42: ((_POTION, 1 / 8, 1 / 5),),
    _CHAMPION: ((_FULL_RESTORE, 1 / 8, 1 / 5),),
    44: ((_SUPER_POTION, 1 / 2, 1 / 5),),
    46: ((_SWITCH, 20 / 256, 1), (_SUPER_POTION, 108 / 236, 1 / 4)),
    47: ((_HYPER_POTION, 1 / 2, 1 / 5),),
}


def _entry(rules: RedRulebook, table: int, number: int) -> bytes:
    """From a table of entries that each end in a zero: the one with this number, from 1."""
    *_, entry = rules.rom.strings(table, number, 0)
    return entry


def _listed(rules: RedRulebook, group: int, number: int) -> bytes:
    return _entry(rules, rules.rom.follow(rules.at.TrainerDataPointers + 2 * (group - 1)), number)


def read_party(rules: RedRulebook, group: int, number: int) -> tuple[Specimen, ...]:
    """The species and levels of the trainer with this class and number."""
    level, *rest = _listed(rules, group, number)
    pairs = zip(rest[::2], rest[1::2], strict=True) if level == _OWN_LEVELS else ((level, n) for n in rest)
    return tuple(Specimen(rules.species_names[species], level) for level, species in pairs)


@lru_cache(maxsize=2 * TRAINER_CLASSES)
def read_tactics(rules: RedRulebook, group: int) -> Tactics:
    """How a class plays, with all its items."""
    at, layers = rules.at, rules.at.TrainerClassMoveChoiceModifications
    habits = (
        tuple(_HABITS[n] for n in _entry(rules, layers, group) if n in _HABITS) if layers and group else ()
    )
    if not at.TrainerAIPointers:
        return Tactics(habits)
    ailments = frozenset(Status) - {Status.NONE}
    triggers = tuple(
        Trigger(
            rules.item_by_number[item].name if item else None,
            chance,
            share,
            ailments if item == _FULL_HEAL else frozenset(),
        )
        for item, chance, share in _TRIGGERS.get(group, ())
    )
    uses = rules.rom.image[at.TrainerAIPointers + 3 * (group - 1)]
    items = tuple(one.item for one in triggers if one.item) * uses
    return Tactics(habits, triggers, items, refill=items)


def _extra_moves(rules: RedRulebook, thing: str, group: int, number: int) -> dict[int, int]:
    """The number of each move that is written over the natural ones, by place in the team."""
    rom, at = rules.rom, rules.at
    if _listed(rules, group, number)[0] != _OWN_LEVELS or not (at.LoneMoves and at.TeamMoves):
        return {}
    if thing in LEADERS:
        place, move = rom.read(at.LoneMoves + 2 * (LEADERS[thing] - 1), 2)
        return {place: move}
    if group == _CHAMPION:
        return {0: _CHAMPIONS_FIRST, 5: _CHAMPIONS_LAST[number - 1]}
    return next(({4: move} for listed, move in rom.rows(at.TeamMoves, 2) if listed == group), {})


def _opponent(
    rules: RedRulebook, thing: str, group: int, number: int, when: tuple[str, ...] = ()
) -> Opponent:
    extra, team = _extra_moves(rules, thing, group, number), []
    for place, (species, level) in enumerate(read_party(rules, group, number)):
        moves = rules.natural_moves(species, level)
        if place in extra:
            moves[_EXTRA_SLOT : _EXTRA_SLOT + 1] = [rules.move_names[extra[place]]]
        team.append(rules.untrained(species, level, _GENES, moves))
    return Opponent(tuple(team), read_tactics(rules, group), when=when)


def read_opponents(rules: RedRulebook, thing: str, trainer: tuple[int, int] | None) -> tuple[Opponent, ...]:
    """`Thing.opponents` for this id. `trainer` is the class and number that its map lists, if any."""
    if thing in RIVALS:
        group, first = RIVALS[thing]
        starters = enumerate(STARTERS.values(), first)
        return tuple(_opponent(rules, thing, group, number, (fact,)) for number, fact in starters)
    if thing in _SLEEPERS:
        sleeper = rules.typical(rules.species_names[_SLEEPER], _SLEEPERS_LEVEL)
        return (Opponent((sleeper,), wild=True),)
    return (_opponent(rules, thing, *trainer),) if trainer else ()
