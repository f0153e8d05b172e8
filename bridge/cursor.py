"""The open menu and its cursor, by role. The skills' expert steers by them, and their judge reads choices."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from .controls import Routine
from .game import Game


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


@runtime_checkable
class CursorGame(Game, Protocol):
    """What a `Game` must add for `Subgoal-v0`, and for a policy to press its buttons."""

    def cursor(self) -> Cursor | None:
        """The menu that is taking input, if there is one and it has entries."""
        ...

    def set_options(self) -> Routine[None]:
        """In Mode.FREE: sets the options as `begin` does, if a save had others. It may press nothing."""
        ...

    def listen(self) -> None:
        """Notes what the game is saying, as the adapter's own routines do before each press."""
        ...
