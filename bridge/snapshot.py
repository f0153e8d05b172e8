"""A game's state at one frame, in terms that hold for every game, and the actions of a battle."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from .controls import Direction
from .creatures import NO_BADGES, Badges, Creature
from .facts import Ability, Facts, can
from .geography import Cell, Position, Tile
from .opponents import Tactics

MILESTONES = ("starter", *(f"badge-{count}" for count in range(1, 9)), "champion")


class Mode(StrEnum):
    """What the game is waiting for."""

    TITLE = "title"  # no game has begun
    FREE = "free"  # the player stands on a tile and may walk
    BUSY = "busy"  # nothing: a scene, a map change or text is under way
    TEXT = "text"  # a button, to go on
    QUESTION = "question"  # one of `Snapshot.question.choices`
    COMMAND = "command"  # this turn's battle action
    REPLACE = "replace"  # the creature to send out for one that fainted
    FORGET = "forget"  # the move to give up for `Snapshot.lesson`
    SHOP = "shop"  # a purchase or a sale
    MENU = "menu"  # anything else that is open


@dataclass(frozen=True)
class Question:
    """A choice that the game shows."""

    text: str
    choices: tuple[str, ...]  # a yes-or-no question has ("YES", "NO")
    whole: str = ""  # the conversation up to here, where `text` is only its last page
    price: int = 0  # what the first choice costs, going by those words
    binding: bool = False  # the first choice signs something away, such as the party or a share of winnings


class Menu(StrEnum):
    """The kinds of menu. The comments say what their entries are."""

    BATTLE = "battle"  # FIGHT, PARTY, BAG and RUN
    MOVES = "moves"  # places
    PARTY = "party"  # places in `Snapshot.party`
    MEMBER = "member"  # what to do with a party member: SWITCH, and others
    REPLACE = "replace"  # places in `Snapshot.party`
    START = "start"  # BAG, and others
    BAG = "bag"  # items' names
    ITEM = "item"  # what to do with an item: USE, and others
    SHOP = "shop"  # BUY, and others
    WARES = "wares"  # items' names
    QUANTITY = "quantity"  # counts
    QUESTION = "question"  # places
    FORGET = "forget"  # moves' places
    OTHER = "other"


class Verb(StrEnum):
    """The entries that mean the same in every game."""

    FIGHT = "<fight>"
    PARTY = "<party>"
    BAG = "<bag>"
    RUN = "<run>"
    SWITCH = "<switch>"
    USE = "<use>"
    BUY = "<buy>"
    CANCEL = "<cancel>"


BATTLE_VERBS = (Verb.FIGHT, Verb.PARTY, Verb.BAG, Verb.RUN)

Entry: TypeAlias = Verb | str | int | None


class Cursor(NamedTuple):
    """A menu that is taking input. Its entries are row by row, in the order of `Snapshot.entries`."""

    menu: Menu
    entries: tuple[Entry, ...]
    place: int
    columns: int = 1
    elsewhere: Mapping[Entry, str] = {}  # entries on other pages, and the button that turns towards each

    @property
    def entry(self) -> Entry:
        return self.entries[self.place] if 0 <= self.place < len(self.entries) else None

    def buttons_to(self, place: int) -> tuple[str, ...]:
        """Each button that brings the cursor nearer to a place, or A once it is there."""
        row, column = divmod(self.place, self.columns)
        to_row, to_column = divmod(place, self.columns)
        back, on = ("down", "up") if self.menu is Menu.QUANTITY else ("up", "down")
        buttons = []
        if row != to_row and to_row * self.columns + column < len(self.entries):
            buttons.append(on if row < to_row else back)
        if column != to_column and row * self.columns + to_column < len(self.entries):
            buttons.append("right" if column < to_column else "left")
        return tuple(buttons) or ("a",)


@dataclass(frozen=True)
class Lesson:
    """A new move that a party member can learn only by forgetting another."""

    member: int
    move: str


@dataclass(frozen=True)
class Battle:
    """The state of a battle, when the game asks for an action."""

    wild: bool
    member: int  # the place in the party of `mine`
    mine: Creature
    foe: Creature  # it has HP: if both sides fainted at once, it is the next to come out
    reserves: tuple[Creature, ...] = ()  # the foe's others that can still fight
    catchable: bool = False
    can_fight: bool = True  # false where only throwing and leaving are offered, or moves do nothing
    can_flee: bool = True  # false where a wild creature holds the player to the fight
    can_switch: bool = True
    tactics: Tactics = field(default_factory=Tactics)  # the foe's, with the items that it has left


class Aim(NamedTuple):
    """What the subgoal in hand wants of wild creatures. Any others are only in the way."""

    fight: bool = False
    catch: tuple[str, ...] = ()
    skip_slow_fights: bool = False  # any creature will do, so a slow fight is not worth having


@dataclass(frozen=True)
class Fight:
    """The battle action of using a move."""

    move: int  # its place among the creature's moves; any, when none has PP left


@dataclass(frozen=True)
class Switch:
    """The battle action of sending out another party member."""

    member: int


@dataclass(frozen=True)
class UseItem:
    """The battle action of using an item, or throwing a ball."""

    item: str
    member: int | None = None
    move: int | None = None


@dataclass(frozen=True)
class Flee:
    """The battle action of running away."""


BattleAction: TypeAlias = Fight | Switch | UseItem | Flee


class Escape(NamedTuple):
    """The game's quick way out of here, which an item with ItemRole.ESCAPE takes."""

    to: Position
    by_move: bool  # so does Ability.ESCAPE


@dataclass(frozen=True)
class Limits:
    """The limits that Nuzlocke rules set at this moment."""

    in_force: bool
    spent: tuple[str, ...] = ()  # areas whose first encounter has been
    duplicates: tuple[str, ...] = ()  # species that may be passed over
    level_cap: int | None = None
    leaders: tuple[str, ...] = ()
    battle_items: bool = True


class Glance(NamedTuple):
    """The fields of a `Snapshot` that a walk needs between its steps."""

    mode: Mode
    position: Position
    actors: Mapping[str, Cell]


@dataclass(frozen=True)
class Snapshot:
    """The symbolic observation: what the game's memory shows at one frame.

    Outside Mode.FREE, `position` and `actors` are the last that could be trusted.
    """

    mode: Mode
    position: Position
    facing: Direction = Direction.DOWN
    party: tuple[Creature, ...] = ()
    bag: Mapping[str, int] = field(default_factory=dict)
    money: int = 0
    facts: Facts = frozenset()
    milestones: tuple[str, ...] = ()  # those of MILESTONES that are won
    actors: Mapping[str, Cell] = field(default_factory=dict)  # this area's solid things, by id
    altered: Mapping[Cell, Tile] = field(default_factory=dict)  # where this area differs from the atlas
    question: Question | None = None
    lesson: Lesson | None = None
    battle: Battle | None = None  # in Mode.COMMAND and Mode.REPLACE
    stored: tuple[Creature, ...] = ()  # in every box
    riding: bool = False
    pushing: bool = False  # Ability.PUSH is in force
    in_darkness: bool = False
    repel_steps: int = 0
    steps_left: int | None = None  # before the game throws the player out of here
    limits: Limits | None = None  # under Nuzlocke rules
    eggs: int = 0  # places in the party that are taken by what has not hatched; `party` leaves them out
    stored_items: Mapping[str, int] = field(default_factory=dict)
    menu: tuple[str, ...] = ()  # the entries in Mode.MENU and Mode.SHOP, where they can be read
    foe_move: str | None = None  # in any mode of a battle, the move that the foe used last
    escape: Escape | None = None  # in Mode.FREE
    knows_escape: bool = False  # a member has a move for that, whether or not it works here
    badges: Badges = NO_BADGES
    box_full: bool = False  # so is the party, and a new creature has nowhere to go until `change_box`

    @property
    def entries(self) -> tuple[str, ...]:
        """What can be chosen now, in a question or a menu."""
        return self.question.choices if self.question else self.menu

    def allows(self, ability: Ability) -> bool:
        """Whether the game would let the player use the ability."""
        if ability is Ability.ESCAPE:
            return self.escape is not None and self.escape.by_move
        return can(ability) in self.facts

    @property
    def places_taken(self) -> int:
        return len(self.party) + self.eggs


def action_in_words(action: BattleAction, now: Snapshot) -> str:
    """As events list it."""
    match action:
        case Fight(move):
            moves = now.battle.mine.moves if now.battle else ()
            return moves[move].name if move < len(moves) and moves[move].pp else "struggle"
        case Switch(member):
            return f"send {now.party[member].species}"
        case UseItem(item):
            return f"use {item}"
        case Flee():
            return "flee"
