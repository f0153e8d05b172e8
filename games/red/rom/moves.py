"""What each of the cartridge's move effects does, by role. That is in its code, so it is here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....bridge.creatures import Effect, Move, RareEffect, Status, Volatile
from ....bridge.opponents import Habit
from ...pokemon.move_roles import (
    DIG,
    FIGHTING,
    FLY,
    NORMAL,
    REST,
    SHARED_ROLES,
    Roles,
    shift_roles,
    spared_types,
)

# The effects that change how damage is worked out.
DREAM, SURE_HIT, ONE_BLOW, HALVE, FIXED = 8, 17, 38, 40, 41
_VANISH, _ANY_MOVE = 43, 83
_ROLES: dict[int, Roles] = {
    **SHARED_ROLES,
    **shift_roles(("attack", "defense", "speed", "special", "aim", "evasion"), side_effects=4),
    28: {"rare": RareEffect.ESCAPE},
    32: {"effect": Effect.SLEEP},
    33: {"inflicts": Status.POISONED},
    34: {"inflicts": Status.BURNED},
    36: {"inflicts": Status.PARALYSED},
    37: {"volatile": Volatile.FLINCHED},
    FIXED: {"power": 1},
    42: {"effect": Effect.TRAP},
    _VANISH: {"effect": Effect.VANISH},
    56: {"effect": Effect.RESTORE},
    64: {"volatile": Volatile.SPECIAL_SCREEN},
    81: {"effect": Effect.RAMPAGE, "volatile": Volatile.RAGING},
}
_CHANCES = {  # of a side effect, in 256ths
    **dict.fromkeys((4, 5, 6, 31), 26),
    **dict.fromkeys((2, 77), 52),
    **dict.fromkeys((34, 36, 37), 77),
    **dict.fromkeys(range(68, 72), 85),
    33: 103,
    76: 25,
}
# Moves that the game's code singles out by number.
_COUNTER = 68
_SINGLED_OUT: dict[int, Roles] = {
    _COUNTER: {"power": 0, "priority": -1, "rare": RareEffect.COUNTER},
    DIG: {"effect": Effect.VANISH},
    92: {"volatile": Volatile.BADLY_POISONED},
    98: {"effect": Effect.FIRST},
    REST: {"effect": Effect.REST},
}


def with_roles(move: Move, number: int, effect: int, names: Sequence[str], types: Sequence[str]) -> Move:
    """The move with what its effect's number stands for. One that becomes any other is its own variant."""
    roles = _ROLES.get(effect, {}) | _SINGLED_OUT.get(number, {})
    roles.setdefault("effect", Effect.NONE if roles.get("power", move.power) else Effect.OTHER)
    spares = spared_types(roles, move.type, types, (Status.BURNED, Status.FROZEN, Status.PARALYSED))
    if number == _COUNTER:
        spares = frozenset(types) - {types[NORMAL], types[FIGHTING]}
    return replace(
        move,
        **roles,
        chance=_CHANCES.get(effect, 256) / 256,
        spares=spares,
        reaches=((names[FLY], 1), (names[DIG], 1))
        if effect == SURE_HIT or roles.get("rare") is RareEffect.BIDE
        else (),
        variants=(move,) if effect == _ANY_MOVE else (),
    )


def habit_moves(effects: Mapping[str, int]) -> dict[str, frozenset[str]]:
    """`Mechanics.habit_moves`, from each move's effect."""
    listed = {
        Habit.SECOND_TURN_SETUP: (*range(10, 26), *range(50, 66)),
        Habit.MOVE_TYPES: (HALVE, FIXED, _VANISH),  # any of these counts as a better move than a weak one
    }
    return {
        habit: frozenset(name for name, effect in effects.items() if effect in numbers)
        for habit, numbers in listed.items()
    }
