"""The Nuzlocke referee's state and events. They are plain data, so a checkpoint can hold them."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from .events import Event
from .geography import Position
from .nuzlocke.roster import Roster


class Offence(StrEnum):
    """A way to break the rules."""

    DEAD_FOUGHT = "dead creature fought"
    DEAD_REVIVED = "dead creature revived"
    DEAD_WORKED = "dead creature's ability used"
    SECOND_CATCH = "later encounter caught"
    OVER_CAP = "over the level cap"
    BATTLE_ITEM = "item in battle"
    PLAYED_ON = "played on after a wipe"
    RESET = "reset"


class LedgerEntry(Event):
    """The base class of the referee's events."""

    frame: int
    area: str


class RulesBegan(LedgerEntry):
    """The rules came into force."""

    event: Literal["rules_began"] = "rules_began"


class Encountered(LedgerEntry):
    """An area's first encounter ended."""

    event: Literal["encounter"] = "encounter"
    species: str
    level: int
    caught: bool


class Died(LedgerEntry):
    """A creature fainted while the rules were in force."""

    event: Literal["death"] = "death"
    species: str
    level: int
    foe: str | None  # None outside battle


class Wiped(LedgerEntry):
    """The last living member of the party died, which loses the run."""

    event: Literal["wipe"] = "wipe"


class Breached(LedgerEntry):
    """A rule was broken."""

    event: Literal["breach"] = "breach"
    offence: Offence
    detail: str


class Tally(BaseModel):
    """The result of a Nuzlocke run so far, as its summary and an audit report it."""

    began: int | None = None  # frames; None where the rules never came into force
    wiped: int | None = None
    encounters: list[Encountered] = []
    deaths: list[Died] = []
    breaches: list[Breached] = []


class BattleRecord(BaseModel):
    """What the referee tracks of a battle, from its first choice until the player is free or in the next."""

    area: str
    foe: str = ""
    species: str  # of the first foe
    level: int
    standing: Literal["first", "duplicate", "later"] | None  # None where nothing is at stake
    leader: str | None = None
    benched: list[int] = []  # members that began it above the leader's level
    charged: list[int] = []  # members for whom it has a breach already
    caught: bool = False
    over: bool = False


class AbilitySigns(BaseModel):
    """The state when the player last stood free. A change in it shows that an ability was used."""

    position: Position
    afloat: bool
    cleared: int
    pushing: bool
    in_darkness: bool


class Ledger(BaseModel):
    """The referee's whole state. Its fields are the keys of a checkpoint."""

    tally: Tally = Tally()
    roster: Roster = Roster()
    spent: list[str] = []  # areas whose first encounter has been
    owned: list[str] = []  # every species so far
    bag: dict[str, int] = {}
    revives: int = 0  # in the bag when the party was last looked at
    meeting: BattleRecord | None = None
    footing: AbilitySigns | None = None
    fell_at: Position | None = None  # where the player stood free after a wipe
    closed: bool = False  # the game is won, or was played on after a wipe
    at_title: bool = True
