"""What each of the cartridge's move effects does, by role. That is in its code, so it is here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum

from ....bridge.creatures import STAGED, Effect, Move, RareEffect, Shift, Stats, Status, Volatile
from ....bridge.opponents import Habit
from ...banks import Image
from ...pokemon.move_roles import DIG, FLY, GHOST, REST, SHARED_ROLES, Roles, shift_roles, spared_types
from ...pokemon.rulebook import FIRST_SPECIAL_TYPE
from .. import addresses as at


class EffectId(IntEnum):
    """The cartridge's numbers for the effects that need more than an entry in a table."""

    DREAM = 8
    SURE_HIT = 17
    THREE_AILMENTS = 36
    ONE_BLOW = 38
    HALVE = 40
    FIXED = 41
    ANY_MOVE = 83
    LEVEL = 87
    WAVE = 88
    SNORE = 92
    FLAIL = 99
    SPARE = 101
    CURSE = 109
    RETURN = 121
    PRESENT = 122
    FRUSTRATION = 123
    MAGNITUDE = 126
    MORNING_HEAL = 132  # those for the day and the night follow
    HIDDEN_POWER = 135
    DELAYED = 148
    SOLAR = 151
    THUNDER = 152


def _raising(*stats: str, stages: int = 1) -> tuple[Shift, ...]:
    return tuple(Shift(stat, stages, own=True) for stat in stats)


# Where the game works out the power as it goes, `power` is a usual one.
_ROLES: dict[int, Roles] = {
    **SHARED_ROLES,
    **shift_roles(STAGED, side_effects=len(STAGED)),
    1: {"effect": Effect.SLEEP},
    28: {"rare": RareEffect.DRAG, "priority": -1},
    32: {"effect": Effect.RESTORE},
    33: {"effect": Effect.POISON, "volatile": Volatile.BADLY_POISONED},
    35: {"volatile": Volatile.SPECIAL_SCREEN},
    42: {"volatile": Volatile.BOUND},
    75: {"effect": Effect.CHARGE},
    **{n: {"rare": RareEffect.COUNTER, "priority": -1, "power": 0} for n in (89, 144)},
    91: {"rare": RareEffect.SHARE_HP},
    EffectId.SNORE: {"rare": RareEffect.SNORE, "volatile": Volatile.FLINCHED},
    97: {"rare": RareEffect.SLEEP_TALK},
    98: {"volatile": Volatile.BONDED},
    EffectId.FLAIL: {"power": 40, "depends_on_hp": True},
    EffectId.SPARE: {"depends_on_hp": True},
    103: {"effect": Effect.FIRST},
    107: {"volatile": Volatile.NIGHTMARE},
    **{n: {"inflicts": Status.BURNED} for n in (108, 125)},
    EffectId.CURSE: {
        "rare": RareEffect.CURSE,
        "shifts": (Shift("speed", -1, True), *_raising("attack", "defense")),
    },
    111: {"volatile": Volatile.PROTECTED, "priority": 2},
    112: {"volatile": Volatile.SPIKES},
    114: {"rare": RareEffect.PERISH},
    115: {"volatile": Volatile.SANDSTORM},
    116: {"volatile": Volatile.ENDURING, "priority": 2},
    117: {"effect": Effect.ESCALATE},
    118: {"volatile": Volatile.CONFUSED, "shifts": (Shift("attack", 2),)},
    119: {"rare": RareEffect.GROWING},
    120: {"volatile": Volatile.INFATUATED, "chance": 1 / 2},  # it needs the other sex, which no role shows
    **{n: {"power": 102} for n in (EffectId.RETURN, EffectId.FRUSTRATION)},
    EffectId.PRESENT: {"power": 40},
    124: {"volatile": Volatile.SAFEGUARD},
    EffectId.MAGNITUDE: {"power": 71},
    128: {"rare": RareEffect.PURSUIT},
    **{EffectId.MORNING_HEAL + n: {"effect": Effect.RESTORE, "rare": RareEffect.SUNLIT} for n in range(3)},
    EffectId.HIDDEN_POWER: {"power": 40},
    136: {"volatile": Volatile.RAIN},
    137: {"volatile": Volatile.SUN},
    138: {"shifts": _raising("defense")},
    139: {"shifts": _raising("attack")},
    140: {"shifts": _raising(*Stats._fields)},
    142: {"rare": RareEffect.HALF_HP, "shifts": _raising("attack", stages=12)},
    145: {"effect": Effect.CHARGE, "shifts": _raising("defense")},
    **{n: {"volatile": Volatile.FLINCHED} for n in (146, 150)},
    EffectId.DELAYED: {"effect": Effect.CHARGE, "rare": RareEffect.DELAYED},
    EffectId.SOLAR: {"effect": Effect.CHARGE, "rare": RareEffect.SUNLIT},
    EffectId.THUNDER: {"inflicts": Status.PARALYSED},
    153: {"rare": RareEffect.ESCAPE},
    155: {"effect": Effect.VANISH},
    156: {"volatile": Volatile.CURLED, "shifts": _raising("defense")},
}
# By the move's number: the move in whose first turn it still hits, and the factor for its damage.
_REACHES = {
    16: (FLY, 2),
    18: (FLY, 1),
    87: (FLY, 1),
    239: (FLY, 2),
    89: (DIG, 2),
    90: (DIG, 1),
    222: (DIG, 2),
}
# Powers that are drawn, each with its weight.
_DRAWN_POWERS: dict[int, dict[int, int]] = {
    EffectId.MAGNITUDE: {10: 1, 30: 2, 50: 4, 70: 6, 90: 4, 110: 2, 150: 1},
    EffectId.PRESENT: {40: 4, 80: 3, 120: 1, 0: 2},
}
# Effects that wait for an occasion which is rare in a battle.
_OCCASIONAL = (25, 79, 82, 86, 89, 90, 93, 94, 98, 100, 102, 106, 113, 143, 144)
_SLOW_THROW = 233  # a move that goes last
_RECKLESS = (7, 27, 29, 44)


def with_roles(
    move: Move, number: int, effect: int, chance: float, names: Sequence[str], types: Sequence[str], time: int
) -> Move:
    """The move with what its effect's number stands for. `chance` is the table's, for a side effect."""
    roles = {"chance": chance or 1.0} | _ROLES.get(effect, {})
    roles.setdefault("effect", Effect.NONE if roles.get("power", move.power) else Effect.OTHER)
    roles["spares"] = spared_types(roles, move.type, types, (Status.BURNED, Status.FROZEN))
    if number == REST:
        roles["effect"] = Effect.REST
    elif number == _SLOW_THROW:
        roles["priority"] = -1
    elif number in _REACHES:
        roles["reaches"] = ((names[_REACHES[number][0]], _REACHES[number][1]),)
    elif effect == EffectId.CURSE:
        roles["spares"] = frozenset({types[GHOST]})
    elif 0 <= effect - EffectId.MORNING_HEAL < 3:
        roles["heals"] = 1 / 2 if effect - EffectId.MORNING_HEAL == time else 1 / 4
    move = replace(move, **roles)
    return replace(move, variants=_variants(move, effect))


def _variants(move: Move, effect: int) -> tuple[Move, ...]:
    if effect == EffectId.THREE_AILMENTS:
        return tuple(replace(move, inflicts=one) for one in (Status.BURNED, Status.FROZEN, Status.PARALYSED))
    return tuple(
        replace(move, name=f"{move.name} {power}", power=power, rare=None if power else RareEffect.GIFT)
        for power, weight in _DRAWN_POWERS.get(effect, {}).items()
        for _ in range(weight)
    )


def hidden_power(move: Move, genes: int, types: Sequence[str]) -> Move:
    """The move with the type and the power that the user's genes give it."""
    attack, defense, speed, special = (genes >> shift & 15 for shift in (12, 8, 4, 0))
    high_bits = (attack & 8) | (defense & 8) >> 1 | (speed & 8) >> 2 | special >> 3
    numbers = (1, 2, 3, 4, 5, 7, 8, 9, *range(FIRST_SPECIAL_TYPE, FIRST_SPECIAL_TYPE + 8))
    kind, power = numbers[attack % 4 * 4 + defense % 4], (5 * high_bits + special % 4) // 2 + 31
    return replace(move, type=types[kind], power=power, special=kind >= FIRST_SPECIAL_TYPE)


def habit_moves(rom: Image, effects: Mapping[str, int], names: Sequence[str]) -> dict[str, frozenset[str]]:
    """`Mechanics.habit_moves`, from the cartridge's lists and each move's effect."""
    by_effect = {
        Habit.NOTHING_USELESS: (EffectId.DREAM,),
        Habit.SITUATIONAL: _OCCASIONAL,
        Habit.STRONGEST: _RECKLESS,
    }
    tables = {Habit.NO_STALLING: at.StallMoves, Habit.EARLY_AILMENTS: at.ResidualMoves}
    return {
        **{
            habit: frozenset(name for name in effects if effects[name] in ids)
            for habit, ids in by_effect.items()
        },
        **{habit: frozenset(names[number] for number in rom.until(table)) for habit, table in tables.items()},
    }
