"""A game's static map, as read from its cartridge. What changes in it depends on facts alone."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .controls import Direction
from .facts import Ability, Condition
from .opponents import Opponent

Cell: TypeAlias = tuple[int, int]  # (x, y)
Grid: TypeAlias = NDArray[np.uint8]  # indexed [y, x]


class Tile(IntEnum):
    """The ground in one cell. A ledge is entered only in its direction, and lands on the tile beyond."""

    WALL = 0
    FLOOR = 1
    GRASS = 2  # any ground on which wild creatures attack
    LEDGE_UP = 3
    LEDGE_DOWN = 4
    LEDGE_LEFT = 5
    LEDGE_RIGHT = 6
    WATER = 7
    COUNTER = 8  # a wall that people talk across
    OBSTACLE = 9  # a wall until Ability.CUT clears it; it may grow back
    ICE = 10  # whoever steps on it slides on, until something is in the way or the ground changes


_LEDGES = Tile.LEDGE_UP, Tile.LEDGE_DOWN, Tile.LEDGE_LEFT, Tile.LEDGE_RIGHT


def ledge(direction: Direction) -> Tile:
    return _LEDGES[direction]


class Position(NamedTuple):
    """A cell in an area."""

    area: str
    x: int
    y: int

    @property
    def cell(self) -> Cell:
        return self.x, self.y

    def ahead(self, direction: Direction, steps: int = 1) -> "Position":
        dx, dy = direction.offset
        return Position(self.area, self.x + dx * steps, self.y + dy * steps)


class ThingKind(StrEnum):
    """What a `Thing` is."""

    PERSON = "person"
    TRAINER = "trainer"
    HEALER = "healer"
    SHOP = "shop"
    CREATURE = "creature"  # stands in the world and fights when spoken to
    ITEM = "item"
    HIDDEN_ITEM = "hidden item"
    SIGN = "sign"
    DEVICE = "device"  # a switch, a panel, a lock
    STORAGE = "storage"
    BOULDER = "boulder"


class Specimen(NamedTuple):
    """A creature in a trainer's party, as far as the atlas knows it."""

    species: str
    level: int


class Sight(NamedTuple):
    """Where a trainer challenges the player: up to `steps` away, in any direction that it turns to."""

    steps: int
    directions: tuple[Direction, ...]


@dataclass(frozen=True)
class Thing:
    """Anything that the player can face and press A on. It is absent while `gone(id)` is a fact."""

    id: str  # "area/label", unique in the game
    kind: ThingKind
    name: str  # what a player would call it on sight
    position: Position  # where it starts
    solid: bool = True
    wanders: bool = False
    faced: Direction | None = None  # the only way to face it, if there is just one
    item: str | None = None  # what picking it up gives
    stock: tuple[str, ...] = ()
    party: tuple[Specimen, ...] = ()
    aliases: tuple[str, ...] = ()  # what else players call it, such as a person's own name; the best first
    # The fight in full, where the cartridge lists it. `mechanics.trainers.opponent` picks the one that holds.
    opponents: tuple[Opponent, ...] = field(default=(), compare=False, repr=False)
    sight: Sight | None = None  # a route can keep out of it

    @property
    def title(self) -> str:
        """The name to show. `name` is part of a world's stored id, so a better one goes in `aliases`."""
        return self.aliases[0] if self.aliases else self.name


@dataclass(frozen=True)
class Operation:
    """An interaction that opens a way: press A on a thing and answer, after which `result` holds."""

    thing: str
    result: Condition
    answers: tuple[str, ...] = ()
    needs: Condition = ()


class LinkKind(StrEnum):
    """How a `Link` moves the player."""

    EDGE = "edge"  # walking off the side of an area
    WARP = "warp"  # doors, stairs, holes, pads and lifts
    SLIDE = "slide"  # forced movement: spinners, currents and ice


@dataclass(frozen=True)
class Link:
    """A one-way connection, such as a door or the edge of a map.

    It takes whoever steps on `cell` to `target`; with `push`, whoever stands there and walks that way.
    """

    cell: Cell
    target: Position
    kind: LinkKind = LinkKind.WARP
    push: Direction | None = None
    needs: Condition = ()
    prepare: Operation | None = None  # to be done first, such as choosing a lift's floor
    ability: Ability | None = None  # it is taken by using this towards `push`, and not by a step


@dataclass(frozen=True)
class Door:
    """Cells that are floor while `open_when` holds and wall otherwise, however they are drawn."""

    cells: tuple[Cell, ...]
    open_when: Condition
    opener: Operation | None = None  # a lock at the door itself; distant switches are levers


@dataclass(frozen=True)
class Lever:
    """Something to do that opens or shuts ways elsewhere: a switch, or a place to push a boulder to.

    The terms of `result` come to hold: a plain one is set, one with "!" is cleared. A boulder that is
    only in the way has the result `aside(thing)`, and a plate on which it no longer is.
    """

    result: Condition
    needs: Condition = ()
    thing: str | None = None  # the switch, or the boulder that is meant for the plate
    plate: Position | None = None


@dataclass(frozen=True)
class Encounter:
    """An entry in an area's table of wild creatures."""

    species: str
    level: int
    chance: float


@dataclass(frozen=True, eq=False)
class WildTable:
    """The wild creatures that one way of looking meets in an area: on foot, by swimming or with a rod."""

    encounters: tuple[Encounter, ...]
    rate: float  # per step, or per cast
    tile: Tile = Tile.GRASS  # what the player moves on, or casts into
    rod: str | None = None  # the item that is used, from the shore
    barren: tuple[Cell, ...] = ()  # such tiles on which these creatures are not met

    def share(self, species: Container[str]) -> float:
        """The chance that a creature met is one of these."""
        return sum(one.chance for one in self.encounters if one.species in species)


@dataclass(frozen=True, eq=False)
class Area:
    """One map of the game, such as a town, a road or a floor of a building."""

    id: str
    name: str
    tiles: Grid
    fences: Grid  # bit `1 << direction` is set where a step that way from this cell is barred
    links: tuple[Link, ...] = ()
    things: tuple[Thing, ...] = ()
    doors: tuple[Door, ...] = ()
    wild: tuple[Encounter, ...] = ()  # met on Tile.GRASS
    encounter_rate: float = 0.0  # per step on Tile.GRASS
    outdoors: bool = False  # Ability.FLY starts here
    landing: Cell | None = None  # Ability.FLY ends here
    rideable: bool = False
    dark: bool = False
    preserve: bool = False  # its wild creatures can be caught but not fought
    aliases: tuple[str, ...] = ()  # what else players call it
    water: tuple[WildTable, ...] = ()  # what is met by swimming, and with each rod

    @cached_property
    def tables(self) -> tuple[WildTable, ...]:
        """All of its wild creatures: those on land first, and then those in the water."""
        return (WildTable(self.wild, self.encounter_rate),) * bool(self.wild) + self.water


class Gift(NamedTuple):
    """What someone hands over in a talk: a rod, or else a creature."""

    rod: str | None = None
    needs_place: bool = False  # the creature is only given to a party with room, and is never sent to storage


class Admission(NamedTuple):
    """The terms of one visit to the areas that are a `preserve`."""

    fee: int
    steps: int
    ball: str  # what is handed out to throw
    balls: int
    flight_chance: float  # that a typical creature runs away, after each throw


@dataclass(frozen=True, eq=False)
class Atlas:
    """The whole world: every area by id, and the levers that change ways in it."""

    areas: Mapping[str, Area]
    levers: tuple[Lever, ...] = ()
    gifts: Mapping[str, Gift] = field(default_factory=dict)  # by the thing that gives each
    admission: Admission | None = None

    @cached_property
    def things(self) -> Mapping[str, Thing]:
        return {thing.id: thing for area in self.areas.values() for thing in area.things}
