"""Procedurally generated moves, with the effects that are usual in the genre."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from ...bridge.creatures import Effect, Move, Shift, Status, Volatile

Entry = TypeVar("Entry")

PLAIN = "type 0"  # the commonest, and strong against nothing
SURE = 0.996
_ATTACK_EFFECTS = {
    Effect.NONE: 70,
    Effect.FIRST: 4,
    Effect.CHARGE: 4,
    Effect.VANISH: 3,
    Effect.RECHARGE: 2,
    Effect.TRAP: 5,
    Effect.RAMPAGE: 4,
    Effect.RECOIL: 4,
    Effect.DRAIN: 3,
    Effect.SACRIFICE: 2,
    Effect.ESCALATE: 1,
}
_POWERS = {
    Effect.FIRST: (30, 50),
    Effect.CHARGE: (80, 140),
    Effect.RECHARGE: (120, 160),
    Effect.TRAP: (15, 35),
    Effect.RECOIL: (70, 120),
    Effect.DRAIN: (20, 60),
    Effect.SACRIFICE: (250, 340),
    Effect.ESCALATE: (25, 35),
}
_HITS = (2, 2, 2, 3, 3, 3, 4, 5)
# Fields of a `Move`, each set with its weight.
_SIDE_EFFECTS: Sequence[tuple[int, dict[str, Any]]] = (
    (55, {}),
    (7, {"inflicts": Status.PARALYSED}),
    (6, {"inflicts": Status.POISONED}),
    (4, {"inflicts": Status.BURNED}),
    (3, {"inflicts": Status.FROZEN, "chance": 0.1}),
    (7, {"volatile": Volatile.FLINCHED}),
    (3, {"volatile": Volatile.CONFUSED}),
    (1, {"volatile": Volatile.BOUND, "chance": 1.0}),
    *((2, {"shifts": (Shift(stat, -1),)}) for stat in ("attack", "defense", "speed", "special")),
)
_STATUS_MOVES: Sequence[tuple[int, dict[str, Any]]] = (
    (10, {"effect": Effect.SLEEP}),
    (6, {"effect": Effect.PARALYSE}),
    (5, {"effect": Effect.POISON}),
    (1, {"effect": Effect.POISON, "volatile": Volatile.BADLY_POISONED}),
    (3, {"effect": Effect.RESTORE}),
    (2, {"effect": Effect.REST}),
    (7, {"volatile": Volatile.CONFUSED}),
    (3, {"volatile": Volatile.SEEDED}),
    (2, {"volatile": Volatile.PHYSICAL_SCREEN}),
    (2, {"volatile": Volatile.SPECIAL_SCREEN}),
    (1, {"volatile": Volatile.RAIN}),
    (1, {"volatile": Volatile.SUN}),
    (14, {}),  # it does nothing
    *(
        (weight, {"shifts": (Shift(stat, -1),)})
        for stat, weight in (("attack", 8), ("defense", 11), ("aim", 7))
    ),
    *((3, {"shifts": (Shift(stat, -2),)}) for stat in ("defense", "speed")),
    *(
        (weight, {"shifts": (Shift(stat, stages, own=True),)})
        for stat, stages, weight in (
            *(("attack", 1, 2), ("attack", 2, 2), ("defense", 1, 6), ("defense", 2, 2)),
            *(("speed", 2, 4), ("special", 1, 2), ("special", 2, 2), ("evasion", 1, 4)),
        )
    ),
)


def weighted(random: Random, entries: Sequence[tuple[int, Entry]]) -> Entry:
    return random.choices([entry for _, entry in entries], [weight for weight, _ in entries])[0]


def invent_attack(random: Random, name: str, special: Mapping[str, bool]) -> Move:
    """`special` says of each type whether its moves use the special stats."""
    effect = random.choices(list(_ATTACK_EFFECTS), list(_ATTACK_EFFECTS.values()))[0]
    kind = PLAIN if random.random() < 0.35 else random.choice(list(special))
    power = random.randint(*_POWERS.get(effect, (20, 120)))
    accuracy = weighted(random, ((6, SURE), (2, 0.95), (2, 0.85), (1, 0.7)))
    move = Move(name, kind, power, accuracy, max(5, 40 - power // 3), special[kind], effect)
    if effect is Effect.TRAP:
        return replace(move, accuracy=min(accuracy, 0.85))
    if effect is not Effect.NONE:
        return move
    if random.random() < 0.12:
        return replace(move, power=random.randint(15, 25), hits=_HITS)
    return replace(move, **{"chance": random.choice((0.1, 0.1, 0.3))} | weighted(random, _SIDE_EFFECTS))


def invent_status_move(random: Random, name: str) -> Move:
    fields: dict[str, Any] = {"effect": Effect.OTHER} | weighted(random, _STATUS_MOVES)
    accuracies = (
        (0.55, 0.6, 0.75, 0.75, SURE) if fields["effect"] is Effect.SLEEP else (0.6, 0.85, SURE, SURE)
    )
    return Move(name, PLAIN, 0, random.choice(accuracies), random.choice((15, 20, 30)), **fields)
