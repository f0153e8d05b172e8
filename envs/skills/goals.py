"""A skill's goal, which says what is wanted and never which button, and its encoding as a vector."""

import unicodedata
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...bridge.geography import Cell

SIGHT = 4  # cells along either axis; a tile to reach is this near, so it is on the screen
FARTHEST = 2 * SIGHT  # a walk that strays further shows at this distance
PLACES, MEMBERS, MOST_BOUGHT, LETTERS = 24, 6, 9, 8
ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 "  # any other character counts as the next
LETTER_SCALE = 64


class SkillKind(StrEnum):
    """The skills that a policy can carry out."""

    REACH = "reach"
    USE = "use"
    READ = "read"
    CHOOSE = "choose"
    ATTACK = "attack"
    SWITCH = "switch"
    ITEM = "item"
    FLEE = "flee"
    BUY = "buy"
    CLOSE = "close"


KINDS = tuple(SkillKind)


class SkillGoal(NamedTuple):
    """What one episode is for, or what it has done."""

    kind: SkillKind
    offset: Cell = (0, 0)  # of the tile or the thing, from where the episode began
    entry: int | None = None  # the place of a menu's entry, a move, or an item in the bag or the shop
    member: int | None = None
    amount: int | None = None
    name: str = ""  # an item's, since a long list does not show how far it has scrolled


def _spans(*widths: int) -> list[slice]:
    ends = np.cumsum(widths).tolist()
    return [slice(end - width, end) for width, end in zip(widths, ends, strict=True)]


# The offset is in units of SIGHT, the name has a code for each letter, and the other parts are one-hot.
KIND, OFFSET, ENTRY, MEMBER, COUNT, NAME = _spans(len(KINDS), 2, PLACES, MEMBERS, MOST_BOUGHT, LETTERS)
GOAL_SIZE = NAME.stop


def goal_space() -> spaces.Box:
    return spaces.Box(-FARTHEST / SIGHT, FARTHEST / SIGHT, (GOAL_SIZE,), np.float32)


@lru_cache(maxsize=4096)
def encode_goal(goal: SkillGoal | None) -> NDArray[np.float32]:
    """The goal as a vector, which is shared: copy it to change it. None, for nothing done, is all zeros."""
    vector = np.zeros(GOAL_SIZE, np.float32)
    if goal is None:
        return vector
    vector[KIND][KINDS.index(goal.kind)] = 1
    vector[OFFSET] = np.clip(goal.offset, -FARTHEST, FARTHEST) / SIGHT
    for span, place in ((ENTRY, goal.entry), (MEMBER, goal.member), (COUNT, goal.amount and goal.amount - 1)):
        if place is not None and span.start + place < span.stop:
            vector[span.start + place] = 1
    for place, letter in enumerate(goal.name.upper()[:LETTERS]):
        plain = unicodedata.normalize("NFKD", letter)[0]
        vector[NAME][place] = (1 + ALPHABET.find(plain) % (len(ALPHABET) + 1)) / LETTER_SCALE
    return vector


def goal_rewards(achieved: NDArray[Any], desired: NDArray[Any]) -> NDArray[np.float32]:
    """1 where the goals are the same, and else 0, over the last axis. To have done nothing meets no goal."""
    return ((achieved == desired).all(-1) & desired[..., KIND].any(-1)).astype(np.float32)
