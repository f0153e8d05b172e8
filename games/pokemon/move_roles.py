"""The roles of the move effects that both generations number alike. Each entry holds fields of `Move`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from ...bridge.creatures import Effect, RareEffect, Shift, Status, Volatile

Roles: TypeAlias = dict[str, Any]

NORMAL, FIGHTING, FLYING, POISON, GROUND, ROCK, GHOST, STEEL = 0, 1, 2, 3, 4, 5, 8, 9  # types, by number
FIRE, WATER, GRASS = 20, 21, 22
FLY, DIG, REST = 19, 91, 156  # moves, by number

SHARED_ROLES: dict[int, Roles] = {
    2: {"inflicts": Status.POISONED},
    3: {"effect": Effect.DRAIN},
    4: {"inflicts": Status.BURNED},
    5: {"inflicts": Status.FROZEN},
    6: {"inflicts": Status.PARALYSED},
    7: {"effect": Effect.SACRIFICE},
    8: {"effect": Effect.DRAIN},
    9: {"rare": RareEffect.MIRROR},
    25: {"rare": RareEffect.HAZE},
    26: {"rare": RareEffect.BIDE, "power": 0},
    27: {"effect": Effect.RAMPAGE},
    29: {"hits": (2, 2, 2, 3, 3, 3, 4, 5)},
    31: {"volatile": Volatile.FLINCHED},
    38: {"depends_on_hp": True, "power": 1},
    39: {"effect": Effect.CHARGE},
    40: {"depends_on_hp": True},
    44: {"hits": (2,)},
    45: {"rare": RareEffect.CRASH},
    46: {"volatile": Volatile.MISTED},
    47: {"volatile": Volatile.FOCUSED},
    48: {"effect": Effect.RECOIL},
    49: {"volatile": Volatile.CONFUSED},
    65: {"volatile": Volatile.PHYSICAL_SCREEN},
    66: {"effect": Effect.POISON},
    67: {"effect": Effect.PARALYSE},
    76: {"volatile": Volatile.CONFUSED},
    77: {"hits": (2,), "inflicts": Status.POISONED},
    79: {"volatile": Volatile.SUBSTITUTE},
    80: {"effect": Effect.RECHARGE},
    81: {"volatile": Volatile.RAGING},
    84: {"volatile": Volatile.SEEDED},
}


def shift_roles(stats: Sequence[str], side_effects: int) -> dict[int, Roles]:
    """The runs of effects that raise or lower each stat in turn. Only so many are side effects of attacks."""
    runs = ((10, 1, len(stats)), (18, -1, len(stats)), (50, 2, len(stats)), (58, -2, len(stats)))
    return {
        first + place: {"shifts": (Shift(stat, stages, own=stages > 0),)}
        for first, stages, count in (*runs, (68, -1, side_effects))
        for place, stat in enumerate(stats[:count])
    }


def spared_types(
    roles: Roles, kind: str, types: Sequence[str], by_own_type: Sequence[Status]
) -> frozenset[str]:
    """Whom a move's side effect spares. `by_own_type` are the ailments that spare the move's own type."""
    if roles.get("inflicts") is Status.POISONED or roles.get("effect") is Effect.POISON:
        return frozenset({types[POISON]})
    if roles.get("volatile") is Volatile.SEEDED:
        return frozenset({types[GRASS]})
    return frozenset({kind} if roles.get("inflicts") in by_own_type else ())
