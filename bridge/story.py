"""A game's story as data: the backbone, which has no order, and the reference route, which has."""

from pydantic import BaseModel, ConfigDict

from .facts import Ability, Condition
from .geography import Cell
from .subgoals import Subgoal


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Deed(_Entry):
    """Something that can be made to happen. `subgoal.until` holds the facts that show it done."""

    id: str
    about: str  # who, and what comes of it; never advice
    subgoal: Subgoal
    needs: Condition = ()
    gives: tuple[str, ...] = ()  # facts that come with it, beside `subgoal.until`


class Gate(_Entry):
    """Cells on which the player is turned back unless `needs` holds."""

    about: str
    area: str
    cells: tuple[Cell, ...]
    needs: Condition


class Backbone(_Entry):
    deeds: tuple[Deed, ...] = ()
    gates: tuple[Gate, ...] = ()


class RouteStep(_Entry):
    """One step of the reference route. It is behind the player once its subgoal's `until` holds.

    The other fields say what to arrange first, so they too are skipped once it is done.
    """

    subgoal: Subgoal
    level: int = 0  # train the party's first to this level
    stock: dict[str, int] = {}  # carry up to this many of each, as money allows
    abilities: tuple[Ability, ...] = ()  # have a party member learn these, catching one if need be
    keep: tuple[str, ...] = ()  # items not to part with before this step
    money: int = 0  # have this much
    rest: bool = False  # visit a healer
    optional: bool = False  # the game can be finished without it, so one failure skips it


class Story(_Entry):
    goal: str  # what winning is, in a sentence that gives nothing away
    backbone: Backbone
    route: tuple[RouteStep, ...]
    leaders: tuple[str, ...] = ()  # the trainers who hold badges and titles, in no order
