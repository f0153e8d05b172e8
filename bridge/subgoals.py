"""Subgoals: typed data with a frame budget and a success test. Only the game can satisfy one."""

import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeAlias, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    Tag,
    field_serializer,
    field_validator,
)

from .creatures import Creature, Status
from .facts import Condition, gone, holds
from .geography import Cell
from .snapshot import Snapshot

MINUTE = 3600  # frames
MOST_BUTTONS = 50  # in one subgoal
Button: TypeAlias = Literal["a", "b", "select", "start", "right", "left", "up", "down"]
_TERM = re.compile(r"!?[^!\s](.*\S)?")


@dataclass(frozen=True)
class Evidence:
    """What a success test may look at."""

    start: Snapshot
    now: Snapshot
    spoke_with: frozenset[str] = frozenset()  # things that answered since the subgoal began
    vouched: bool = False  # the story or the game says that `until` shows this subgoal done
    pressed: bool = False  # a `Choose` or `PressButtons` was entered, or the key item of a `Use` was used


class _Subgoal(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    _not_in_key: ClassVar[tuple[str, ...]] = ()  # fields that `key` leaves out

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

    @property
    def key(self) -> str:
        """A name that two subgoals share if they try the same thing, whatever their amounts and tests.

        The journal and the ladder count tries by it. It is stored, so its spelling must not change.
        """
        fields = self._identity()
        return " ".join([vars(self)["kind"], *(f"{name}={value}" for name, value in fields.items())])

    def _identity(self) -> dict[str, Any]:
        return self.model_dump(exclude={"budget", "until", *self._not_in_key}, exclude_defaults=True)

    def achieved(self, evidence: Evidence) -> bool:
        """The success test: `until` holds, and the action took place unless `until` is vouched for."""
        return holds(self.until, evidence.now.facts) and (evidence.vouched or self.carried_out(evidence))

    def carried_out(self, evidence: Evidence) -> bool:
        """Whether the action itself took place, whatever came of it."""
        raise NotImplementedError


class GoTo(_Subgoal):
    """Walk into an area, or to one cell of it."""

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
    """Take an item that lies in the world."""

    kind: Literal["pick_up"] = "pick_up"
    thing: str

    def carried_out(self, evidence: Evidence) -> bool:
        return gone(self.thing) in evidence.now.facts


def rested(creature: Creature) -> bool:
    """Whether a healer could do nothing for the creature."""
    return (
        creature.hp == creature.max_hp
        and creature.status is Status.NONE
        and all(move.pp >= move.max_pp for move in creature.moves)
    )


class Heal(_Subgoal):
    """Have the party restored by this healer, or by the nearest."""

    _not_in_key = ("thing", "answers")

    kind: Literal["heal"] = "heal"
    thing: str | None = None

    def carried_out(self, evidence: Evidence) -> bool:
        return all(map(rested, evidence.now.party))


class Buy(_Subgoal):
    """Come to hold `count` of the item, from this shop or the nearest that has it."""

    _not_in_key = ("count",)

    kind: Literal["buy"] = "buy"
    item: str
    count: int = Field(default=1, gt=0)
    thing: str | None = None

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.now.bag.get(self.item, 0) >= self.count


class _Parting(_Subgoal):
    _not_in_key = ("keep",)

    item: str
    keep: int = Field(default=0, ge=0)  # how many stay in the bag

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.now.bag.get(self.item, 0) <= self.keep


class Sell(_Parting):
    """Sell an item, at this shop or the nearest."""

    kind: Literal["sell"] = "sell"
    thing: str | None = None


class Discard(_Parting):
    """Throw an item away, or store it if it is permanent."""

    kind: Literal["discard"] = "discard"


class Store(_Parting):
    """Put an item in storage."""

    kind: Literal["store"] = "store"


class Fetch(_Subgoal):
    """Come to hold `count` of the item, from storage. A full bag leaves its least useful item there."""

    _not_in_key = ("count",)

    kind: Literal["fetch"] = "fetch"
    item: str
    count: int = Field(default=1, gt=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.now.bag.get(self.item, 0) >= self.count


class Train(_Subgoal):
    """Fight wild creatures, in this area or where it pays best, until the party's first has the level."""

    _not_in_key = ("level",)

    kind: Literal["train"] = "train"
    level: int = Field(gt=1)
    area: str | None = None
    budget: int = Field(default=60 * MINUTE, gt=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return any(member.level >= self.level for member in evidence.now.party[:1])


class Catch(_Subgoal):
    """Catch one creature of any of these species: on land, on water, with a rod, or where `thing` stands."""

    _not_in_key = ("area",)

    kind: Literal["catch"] = "catch"
    species: tuple[str, ...] = Field(min_length=1)
    area: str | None = None
    thing: str | None = Field(default=None, exclude_if=lambda thing: thing is None)  # as `Use.move`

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
    # The member's move to forget for a new one, or to restore. It is not written when unset, because
    # stories are part of the bundled game's images, which stored runs know by their hashes.
    move: str | None = Field(default=None, exclude_if=lambda move: move is None)

    def carried_out(self, evidence: Evidence) -> bool:
        start, now = evidence.start, evidence.now
        if self.thing is not None:
            return self.thing in evidence.spoke_with
        is_spent = now.bag.get(self.item, 0) < start.bag.get(self.item, 0)
        if self.member is not None:
            # Some items are not used up, and some show no effect. One that changed only others went astray.
            has_changed = (
                now.party[self.member : self.member + 1] != start.party[self.member : self.member + 1]
            )
            return has_changed or (is_spent and now.party == start.party)
        return is_spent or now.riding != start.riding or evidence.pressed


class Lead(_Subgoal):
    """Put a party member first."""

    kind: Literal["lead"] = "lead"
    member: int = Field(gt=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.now.party[:1] == evidence.start.party[self.member : self.member + 1]


class Deposit(_Subgoal):
    """Put a party member in storage."""

    kind: Literal["deposit"] = "deposit"
    member: int = Field(ge=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return len(evidence.now.party) < len(evidence.start.party)


class Withdraw(_Subgoal):
    """Take a creature out of storage."""

    kind: Literal["withdraw"] = "withdraw"
    index: int = Field(ge=0)  # in Snapshot.stored

    def carried_out(self, evidence: Evidence) -> bool:
        return len(evidence.now.party) > len(evidence.start.party)


class Choose(_Subgoal):
    """Pick an entry of the menu or question that was left open, by its place."""

    kind: Literal["choose"] = "choose"
    entry: int = Field(ge=0)

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.pressed


class PressButtons(_Subgoal):
    """Press these buttons in turn. On the map, a direction is one step."""

    kind: Literal["press"] = "press"
    buttons: tuple[Button, ...] = Field(min_length=1, max_length=MOST_BUTTONS)

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.pressed


class CustomSubgoal(_Subgoal):
    """The base class for a user's own kind of subgoal. A subclass gives `kind` a default, and has a test.

    Its fields `thing`, `area`, `item` and `member`, if it has them, are checked like those of any subgoal.
    A process that has not imported the subclass reads a stored one as this class, with its fields kept.
    """

    model_config = ConfigDict(extra="allow")

    kind: str
    upkeep: bool = False  # true if it looks after the party or the bag: see `is_upkeep`

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if not isinstance(kind := cls.model_fields["kind"].default, str) or kind in BUILT_IN_KINDS:
            raise TypeError(f'{cls.__name__} needs a kind of its own, as in `kind: str = "explore"`')
        if "key" in cls.model_fields:
            raise TypeError(f"{cls.__name__} cannot have a field named key, since every subgoal has a `key`")
        _CUSTOM_KINDS[kind] = cls

    @field_serializer("*", mode="wrap", when_used="json")
    def _sorted_sets(self, value: Any, serialize: SerializerFunctionWrapHandler) -> Any:
        # The order of a set differs between processes, and `key` must not.
        return sorted(serialize(value), key=repr) if isinstance(value, Set) else serialize(value)

    def __hash__(self) -> int:
        return hash(self.key)  # pydantic's own fails on a field that is a list

    def _own_fields(self) -> dict[str, Any]:
        """As they are stored, defaults included, so they read the same without the subclass."""
        return self.model_dump(mode="json", exclude=set(CustomSubgoal.model_fields))

    def _identity(self) -> dict[str, Any]:
        return ({"answers": self.answers} if self.answers else {}) | dict(sorted(self._own_fields().items()))

    @classmethod
    def kind_name(cls) -> str:
        return cls.model_fields["kind"].default

    def describe(self) -> str:
        """Its label in logs and on a menu."""
        return " ".join([self.kind.replace("_", " ").capitalize(), *map(str, self._own_fields().values())])


BuiltInSubgoal: TypeAlias = (
    GoTo
    | TalkTo
    | PickUp
    | Heal
    | Buy
    | Sell
    | Discard
    | Train
    | Catch
    | Use
    | Lead
    | Deposit
    | Withdraw
    | Store
    | Fetch
    | Choose
    | PressButtons
)
BUILT_IN_KINDS = frozenset(one.model_fields["kind"].default for one in get_args(BuiltInSubgoal))
_CUSTOM_KINDS: dict[str, type[CustomSubgoal]] = {}


def _family(subgoal: Any) -> str:
    kind = subgoal.get("kind") if isinstance(subgoal, dict) else getattr(subgoal, "kind", None)
    return "custom" if isinstance(kind, str) and kind not in BUILT_IN_KINDS else "built-in"


def _as_subclass(subgoal: Any) -> Any:
    known = _CUSTOM_KINDS.get(subgoal["kind"]) if isinstance(subgoal, dict) else None
    return known.model_validate(subgoal) if known else subgoal


# For what a person writes, where an unknown kind is a mistake.
KnownSubgoal: TypeAlias = Annotated[BuiltInSubgoal, Field(discriminator="kind")]
Subgoal: TypeAlias = Annotated[
    Annotated[KnownSubgoal, Tag("built-in")]
    | Annotated[SerializeAsAny[CustomSubgoal], BeforeValidator(_as_subclass), Tag("custom")],
    Discriminator(_family),
]


def is_upkeep(subgoal: Subgoal) -> bool:
    """Whether it only looks after the party or the bag. Any other subgoal tries to move the story on.

    Upkeep never becomes the intention, and is not expected to bring a new fact.
    """
    if subgoal.until:
        return False
    if isinstance(subgoal, CustomSubgoal):
        return subgoal.upkeep
    if isinstance(subgoal, Use):
        return subgoal.thing is None
    return not isinstance(subgoal, GoTo | TalkTo | PickUp)
