"""An area under construction. Nothing that is added to one can cut its ground in two."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import label

from ....bridge.controls import Direction
from ....bridge.geography import Cell, Tile
from .. import layout
from ..layout import NEVER, NONE, Kind, ThingRecord
from . import scripts
from .art import ROLES, Look, Terrain


class NoRoom(Exception):
    """Something that a world must have did not fit, so the world is drawn again."""


def beside(cell: Cell, direction: Direction, steps: int = 1) -> Cell:
    dx, dy = direction.offset
    return cell[0] + dx * steps, cell[1] + dy * steps


@dataclass(eq=False)
class Figure:
    """A person, item or sign under construction. It becomes a `ThingRecord` and a script."""

    plot: "Plot"
    cell: Cell
    name: str
    kind: Kind
    look: Look | None
    facing: Direction = Direction.DOWN
    script: bytes = b""
    farewell: bytes = b""  # a trainer's words, once beaten; `script` then holds those before the match
    goods: tuple[int, ...] = ()
    wanders: bool = False
    sight: int = 0
    calm_flag: int = NEVER
    done_flag: int = NEVER
    asked_flag: int = NEVER
    gone_flag: int = NEVER

    def record(self) -> ThingRecord:
        look = NONE if self.look is None else list(Look).index(self.look)
        flags = self.calm_flag, self.done_flag, self.asked_flag, self.gone_flag
        goods = (*self.goods, *[NONE] * (8 - len(self.goods)))
        pose = *self.cell, self.facing, self.wanders, self.sight
        return ThingRecord(self.name.encode(), self.kind, look, *pose, *flags, goods)

    def program(self) -> bytes:
        if self.kind is not Kind.TRAINER:
            return self.script + scripts.END
        match = self.script + scripts.BATTLE + scripts.set_flag(self.done_flag)
        return scripts.once_set(self.done_flag, self.farewell) + match + self.farewell + scripts.END

    @property
    def id(self) -> str:
        return layout.thing_id(self.plot.name, self.record())

    def __str__(self) -> str:
        return f"{self.name} {self.plot.where}"


class Port(NamedTuple):
    """One end of a link: left by stepping on `cell`, or by pushing from it, and entered at `landing`."""

    plot: "Plot"
    cell: Cell
    push: Direction | None
    landing: Cell


def connect(first: Port, second: Port) -> None:
    first.plot.exits.append((first, second))
    second.plot.exits.append((second, first))


class Plot:
    """An area under construction.

    Ledges count as walls here, so they are only ever short cuts and never traps.
    """

    def __init__(self, name: str, where: str, size: Cell, ground: Terrain, rng: Random) -> None:
        self.name, self.where = name, where  # `where` is how a clue says it: "in Moss Town"
        self.width, self.height = size
        self.ground, self.rng = ground, rng
        self.terrain = np.full((self.height, self.width), ground, np.uint8)
        self.kept_clear = np.zeros_like(self.terrain, bool)
        self.taken = np.zeros_like(self.terrain, bool)  # by a figure, or by a way out
        self.exits: list[tuple[Port, Port]] = []
        self.figures: list[Figure] = []
        self.wild: list[tuple[int, int]] = []  # species and level
        self.encounter_rate = 0  # of 256

    @property
    def id(self) -> str:
        return layout.slug(self.name)

    def walkable(self) -> NDArray[np.bool_]:
        roles = ROLES[self.terrain]
        return ((roles == Tile.FLOOR) | (roles == Tile.GRASS)) & ~self.taken

    def _parts(self) -> int:
        return label(self.walkable(), output=np.empty(self.terrain.shape, np.int32))  # type: ignore

    def cells(self, columns: range | None = None) -> Iterator[Cell]:
        """The free cells, in random order."""
        free = self.walkable() & ~self.kept_clear
        cells = [(x, y) for y, x in np.argwhere(free).tolist() if columns is None or x in columns]
        self.rng.shuffle(cells)
        return iter(cells)

    def paint(self, cell: Cell, terrain: Terrain) -> None:
        self.terrain[cell[1], cell[0]] = terrain

    def keep_clear(self, *cells: Cell) -> None:
        for x, y in cells:
            self.kept_clear[y, x] = True

    def stamp(self, corner: Cell, pattern: ArrayLike, margin: int = 0) -> bool:
        """Lays the pattern on bare ground, unless it would be in the way."""
        (x, y), (height, width) = corner, np.shape(pattern)
        if not (margin <= x <= self.width - width - margin and margin <= y <= self.height - height - margin):
            return False
        spot = np.s_[y : y + height, x : x + width]
        around = np.s_[y - margin : y + height + margin, x - margin : x + width + margin]
        if (self.terrain[around] != self.ground).any() or (self.kept_clear[spot] | self.taken[spot]).any():
            return False
        parts = self._parts()
        self.terrain[spot] = pattern
        if self._parts() == parts:
            return True
        self.terrain[spot] = self.ground
        return False

    def scatter(self, terrain: Terrain, count: int, widths: Cell = (1, 1), heights: Cell = (1, 1)) -> None:
        """Up to `count` patches, of sizes between these bounds."""
        cells = self.cells()
        for _ in range(count):
            patch = np.full((self.rng.randint(*heights), self.rng.randint(*widths)), terrain)
            any(self.stamp(cell, patch) for cell in cells)

    def claim(self, cell: Cell, facing: Direction, radius: int = 0) -> bool:
        """Takes the cells within `radius`, and keeps the one in front of them clear."""
        (x, y), (front_x, front_y) = cell, beside(cell, facing, radius + 1)
        if not (radius < x < self.width - radius - 1 and radius < y < self.height - radius - 1):
            return False
        spot, walkable = np.s_[y - radius : y + radius + 1, x - radius : x + radius + 1], self.walkable()
        if not (walkable[spot].all() and walkable[front_y, front_x]) or self.kept_clear[spot].any():
            return False
        parts = self._parts()
        self.taken[spot] = True
        if self._parts() != parts:
            self.taken[spot] = False
            return False
        self.keep_clear((front_x, front_y))
        return True

    def find_room(self, facing: Direction, radius: int = 0, columns: range | None = None) -> Cell:
        for cell in self.cells(columns):
            if self.claim(cell, facing, radius):
                return cell
        raise NoRoom(self.name)

    def add(self, cell: Cell, name: str, kind: Kind, look: Look | None, script: bytes = b"") -> Figure:
        if len(self.figures) == layout.MAX_THINGS:
            raise NoRoom(self.name)
        self.taken[cell[1], cell[0]] = True
        self.figures.append(Figure(self, cell, name, kind, look, script=script))
        return self.figures[-1]

    def way(self, start: Cell, end: Cell) -> list[Cell]:
        """A shortest walk."""
        walkable = self.walkable()
        came_from, frontier = {start: start}, deque([start])
        while end not in came_from:
            here = frontier.popleft()
            for x, y in (beside(here, direction) for direction in Direction):
                if (
                    0 <= x < self.width
                    and 0 <= y < self.height
                    and walkable[y, x]
                    and (x, y) not in came_from
                ):
                    came_from[x, y] = here
                    frontier.append((x, y))
        cells = [end]
        while cells[-1] != start:
            cells.append(came_from[cells[-1]])
        return cells

    def pave(self, start: Cell, end: Cell) -> list[Cell]:
        cells = self.way(start, end)
        self.keep_clear(*cells)
        for x, y in cells:
            if self.terrain[y, x] == Terrain.LAWN:
                self.terrain[y, x] = Terrain.PATH
        return cells
