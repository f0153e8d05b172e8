"""A game's story as data: the backbone, which has no order, and the reference route, which has."""

from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict, Field

from .facts import Ability, Condition, Facts, beaten, gone
from .geography import Atlas, Cell, Specimen
from .subgoals import KnownSubgoal, PickUp, Subgoal, TalkTo, Use


def _is_empty(value: object) -> bool:
    """Such fields are not written: stored runs know the bundled game's images, stories included, by hash."""
    return not value


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Deed(_Entry):
    """A quest: something that can be made to happen. `subgoal.until` holds the facts that show it done."""

    id: str
    about: str  # who, and what comes of it; never advice
    subgoal: KnownSubgoal
    needs: Condition = ()
    gives: tuple[str, ...] = ()  # facts that come with it, beside `subgoal.until`
    gift: Specimen | None = Field(default=None, exclude_if=_is_empty)  # a creature that joins the party


class Gate(_Entry):
    """Cells on which the player is turned back unless `needs` holds."""

    about: str
    area: str
    cells: tuple[Cell, ...]
    needs: Condition


class Ambush(_Entry):
    """A battle that a scene starts, for whoever goes to or through `area` while `needs` holds."""

    thing: str  # the opponent
    area: str
    needs: Condition


class Backbone(_Entry):
    """The quest graph: deeds and gates with what each needs, in no order."""

    deeds: tuple[Deed, ...] = ()
    gates: tuple[Gate, ...] = ()
    ambushes: tuple[Ambush, ...] = Field(default=(), exclude_if=_is_empty)
    # Trainers who must be beaten in a row, with no healer between them. A loss undoes all of it.
    gauntlet: tuple[str, ...] = Field(default=(), exclude_if=_is_empty)
    # By a shop's id, what must hold before it sells anything.
    shops_open: dict[str, Condition] = Field(default={}, exclude_if=_is_empty)


class RouteStep(_Entry):
    """One step of the reference route. It is behind the player once its subgoal's `until` holds.

    The other fields say what to arrange first, so they too are skipped once it is done.
    """

    subgoal: KnownSubgoal
    level: int = 0  # train the party's first to this level
    stock: dict[str, int] = {}  # carry up to this many of each, as money allows
    abilities: tuple[Ability, ...] = ()  # have a party member learn these, catching one if need be
    keep: tuple[str, ...] = ()  # items not to part with before this step
    money: int = 0  # have this much
    rest: bool = False  # visit a healer
    optional: bool = False  # the game can be finished without it, so one failure skips it
    # The party has experience to spare, so the way goes round trainers' sight.
    avoid_trainers: bool = Field(default=False, exclude_if=_is_empty)
    # A later step escapes to the last healer, so a party that can do so rests elsewhere only if it must.
    keep_healer: bool = Field(default=False, exclude_if=_is_empty)
    when: Condition = Field(default=(), exclude_if=_is_empty)  # the step is left out unless this holds


class Story(_Entry):
    """A game's goal, backbone and reference route, as its adapter declares them."""

    goal: str  # what winning is, in a sentence that gives nothing away
    backbone: Backbone
    route: tuple[RouteStep, ...]
    leaders: tuple[str, ...] = ()  # the trainers who hold badges and titles, in no order


def vouches(entries: Iterable[Deed | RouteStep], subgoal: Subgoal, atlas: Atlas, facts: Facts) -> bool:
    """Whether `subgoal.until` alone shows it done: by one of these entries, or by the game's own facts.

    `facts` are those that hold as the subgoal begins.
    """
    terms = set(subgoal.until)
    if not terms:
        return False
    if isinstance(subgoal, TalkTo | PickUp | Use) and (thing := atlas.things.get(subgoal.thing or "")):
        if isinstance(subgoal, TalkTo) and thing.party and beaten(thing.id) in terms:
            return True
        # What has not come yet is gone too, so only its going shows anything.
        if gone(thing.id) in terms - facts:
            return True
    action = _action(subgoal)
    return any(
        one.subgoal.until and terms.issuperset(one.subgoal.until) and _action(one.subgoal) == action
        for one in entries
    )


def _action(subgoal: Subgoal) -> dict[str, object]:
    return subgoal.model_dump(exclude={"budget", "answers", "until"})
