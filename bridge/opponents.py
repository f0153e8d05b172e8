"""What a fight that stands in the world has in store: the team, and how its trainer plays it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from .creatures import Creature, Status
from .facts import Condition


class Habit(StrEnum):
    """One consideration in a trainer's choice of move. Each adds to or takes from the moves' scores."""

    NO_SECOND_AILMENT = "no second ailment"  # against a creature that has one
    SECOND_TURN_SETUP = "second turn setup"  # prefers boosts, drops and the like on its second turn
    MOVE_TYPES = "move types"  # goes by each move's type against one of the target's, even without damage
    NOTHING_USELESS = "nothing useless"  # avoids what is in force already
    FIRST_TURN_SETUP = "first turn setup"  # likes boosts and drops on a first turn, and dislikes them later
    MATCHUPS = "matchups"  # goes by the type chart
    OFFENSIVE = "offensive"  # dislikes moves without damage
    SITUATIONAL = "situational"  # has a rule for each effect, such as to heal when HP is low
    NO_STALLING = "no stalling"  # dislikes moves that only prepare, when its HP is low
    STRONGEST = "strongest"  # prefers the attack with the most damage
    EARLY_AILMENTS = "early ailments"  # dislikes moves that pay slowly, after its first turn
    NOTHING_IMMUNE = "nothing immune"  # avoids what the target is immune to
    KNOCKOUT = "knockout"  # takes a knockout when it sees one


class Trigger(NamedTuple):
    """When a trainer spends its turn on an item, or on a switch."""

    item: str | None  # None: it sends out the first other creature that can fight
    chance: float = 1.0
    hp_share: float = 1.0  # only with at most this share of its HP left
    ailments: frozenset[Status] = frozenset()  # if any, only with one of them
    first_turn: bool = False  # only on a creature's first turn


@dataclass(frozen=True)
class Tactics:
    """How a foe plays. By default it picks moves at random and uses no items."""

    habits: tuple[Habit, ...] = ()  # it picks at random among the moves that score best
    triggers: tuple[Trigger, ...] = ()  # tried in order
    items: tuple[str, ...] = ()  # those that are left, once for each use
    refill: tuple[str, ...] = ()  # if any, what `items` becomes whenever a creature comes out
    min_level: int = 0  # of a creature that it spends items on
    decides_first: bool = False  # before the player's action; otherwise it sees a switch, or the damage taken
    counters: bool = False  # it replaces a creature by type matchups; otherwise with the next in order


@dataclass(frozen=True)
class Opponent:
    """The other side of one fight, as it begins."""

    team: tuple[Creature, ...]
    tactics: Tactics = Tactics()
    wild: bool = False
    when: Condition = ()  # where a thing has several teams, this is the one while the condition holds
