"""Subgoals: typed data with a frame budget and a success test. Only the game can satisfy one."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator

from .creatures import Creature, Status
from .facts import Condition, gone, holds
from .geography import Cell
from .snapshot import Snapshot

MINUTE = 3600  # frames
_TERM = re.compile(r"!?[^!\s](.*\S)?")


@dataclass(frozen=True)
class Evidence:
    """What a success test may look at."""

    start: Snapshot
    now: Snapshot
    spoke_with: frozenset[str] = frozenset()  # things that answered since the subgoal began
    vouched: bool = False  # the story or the game says that `until` shows this subgoal done


class _Subgoal(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    budget: int = Field(default=30 * MINUTE, gt=0)
    # For the questions that the subgoal's own conversation asks, in order. Past them the answer is yes.
    answers: tuple[str, ...] = ()
    # Facts that must hold as well. They replace the usual test only where `story.vouches` for them.
    until: Condition = ()

    @field_validator("until")
    @classmethod
    def _well_formed(cls, until: Condition) -> Condition:
        for term in until:
            if not _TERM.fullmatch(term):
                raise ValueError(f'a term is a fact, or "!" and a fact; {term!r} is neither')
        return until

    def achieved(self, evidence: Evidence) -> bool:
        return holds(self.until, evidence.now.facts) and (evidence.vouched or self.carried_out(evidence))

    def carried_out(self, evidence: Evidence) -> bool:
        """Whether the action itself took place, whatever came of it."""
        raise NotImplementedError


class GoTo(_Subgoal):
    kind: Literal["go_to"] = "go_to"
    area: str
    cell: Cell | None = None

    def carried_out(self, evidence: Evidence) -> bool:
        here = evidence.now.position
        return here.area == self.area and self.cell in (None, here.cell)


class TalkTo(_Subgoal):
    """Press A on any thing: a person, a trainer, a sign or a device."""

    kind: Literal["talk_to"] = "talk_to"
    thing: str

    def carried_out(self, evidence: Evidence) -> bool:
        return self.thing in evidence.spoke_with


class PickUp(_Subgoal):
    kind: Literal["pick_up"] = "pick_up"
    thing: str

    def carried_out(self, evidence: Evidence) -> bool:
        return gone(self.thing) in evidence.now.facts


def rested(creature: Creature) -> bool:
    return (
        creature.hp == creature.max_hp
        and creature.status is Status.NONE
        and all(move.pp >= move.max_pp for move in creature.moves)
    )


class Heal(_Subgoal):
    """Have the party restored by this healer, or by the nearest."""

    kind: Literal["heal"] = "heal"
    thing: str | None = None

    def carried_out(self, evidence: Evidence) -> bool:
        return all(map(rested, evidence.now.party))


class Buy(_Subgoal):
    """Come to hold `count` of the item, from this shop or the nearest that has it."""

    kind: Literal["buy"] = "buy"
    item: str
    count: int = Field(default=1, gt=0)
    thing: str | None = None

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.now.bag.get(self.item, 0) >= self.count


class _Parting(_Subgoal):
    item: str

    def carried_out(self, evidence: Evidence) -> bool:
        return self.item not in evidence.now.bag


class Sell(_Parting):
    kind: Literal["sell"] = "sell"


class Discard(_Parting):
    """Free the item's place in the bag: throw it away, or store it if it is permanent."""

    kind: Literal["discard"] = "discard"


class Train(_Subgoal):
    """Fight wild creatures, in this area or where it pays best, until the party's first has the level."""

    kind: Literal["train"] = "train"
    level: int = Field(gt=1)
    area: str | None = None
    budget: int = Field(default=60 * MINUTE, gt=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return any(member.level >= self.level for member in evidence.now.party[:1])


class Catch(_Subgoal):
    """Catch one creature of any of these species."""

    kind: Literal["catch"] = "catch"
    species: tuple[str, ...] = Field(min_length=1)
    area: str | None = None

    def carried_out(self, evidence: Evidence) -> bool:
        def owned(snapshot: Snapshot) -> int:
            return sum(one.species in self.species for one in (*snapshot.party, *snapshot.stored))

        return owned(evidence.now) > owned(evidence.start)


class Use(_Subgoal):
    """Use an item on a party member, or give it one to hold; or in front of a thing, or just here."""

    kind: Literal["use"] = "use"
    item: str
    member: int | None = Field(default=None, ge=0)
    thing: str | None = None

    def carried_out(self, evidence: Evidence) -> bool:
        start, now = evidence.start, evidence.now
        if self.thing is not None:
            return self.thing in evidence.spoke_with
        if now.bag.get(self.item, 0) < start.bag.get(self.item, 0):
            return True
        # Some items are not used up: they show in whom they were used on, or in the player.
        if self.member is not None:
            return now.party[self.member : self.member + 1] != start.party[self.member : self.member + 1]
        return now.riding != start.riding


class Lead(_Subgoal):
    """Put a party member first."""

    kind: Literal["lead"] = "lead"
    member: int = Field(gt=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.now.party[:1] == evidence.start.party[self.member : self.member + 1]


class Deposit(_Subgoal):
    kind: Literal["deposit"] = "deposit"
    member: int = Field(ge=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return len(evidence.now.party) < len(evidence.start.party)


class Withdraw(_Subgoal):
    kind: Literal["withdraw"] = "withdraw"
    index: int = Field(ge=0)  # in Snapshot.stored

    def carried_out(self, evidence: Evidence) -> bool:
        return len(evidence.now.party) > len(evidence.start.party)


Subgoal: TypeAlias = Annotated[
    GoTo | TalkTo | PickUp | Heal | Buy | Sell | Discard | Train | Catch | Use | Lead | Deposit | Withdraw,
    Field(discriminator="kind"),
]
