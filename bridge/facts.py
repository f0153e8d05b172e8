"""Facts: short strings that an adapter reads from a game's memory, and conditions on them.

A game names its own story facts (`got-parcel`). The ones built here mean the same in every game.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeAlias

Facts: TypeAlias = frozenset[str]

# Holds when every term does. A term is a fact, or "!" and a fact that must be absent.
Condition: TypeAlias = tuple[str, ...]


class Ability(StrEnum):
    """What a creature's move or an item lets the player do outside battle."""

    CUT = "cut"  # clears Tile.OBSTACLE
    SWIM = "swim"  # enters Tile.WATER
    PUSH = "push"  # moves boulders
    FLY = "fly"  # goes to the landing of a visited area
    LIGHT = "light"  # lights a dark area
    SMASH = "smash"  # breaks a rock that shuts a way
    CALM = "calm"  # stills water that shuts a way
    CLIMB = "climb"  # goes up falling water
    ESCAPE = "escape"  # leaves a cave or the like; `Snapshot.escape` says whether it can, and no fact does


def holds(condition: Iterable[str], facts: Facts) -> bool:
    for term in condition:  # noqa: SIM110  # three times as fast as `all`
        if term[1:] in facts if term[0] == "!" else term not in facts:
            return False
    return True


def has(item: str) -> str:
    """The item is in the bag."""
    return f"has:{item}"


def knows(ability: Ability) -> str:
    """A party member has the move, whether or not the game allows its use yet."""
    return f"knows:{ability}"


def can(ability: Ability) -> str:
    """The game would let the player use the ability."""
    return f"can:{ability}"


def gone(thing: str) -> str:
    """The thing is not in the world now: it was taken, has left or has not come yet."""
    return f"gone:{thing}"


def aside(boulder: str) -> str:
    """The boulder has been pushed from where it stood in the way."""
    return f"aside:{boulder}"


def beaten(trainer: str) -> str:
    """The trainer has been defeated."""
    return f"beaten:{trainer}"


def visited(area: str) -> str:
    """The game counts the area as one to fly to."""
    return f"visited:{area}"
