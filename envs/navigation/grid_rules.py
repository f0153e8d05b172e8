"""How the player moves inside a window. NavigateGrid-v0, A* and the action masks all use these rules."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...bridge.geography import Cell, Tile, ledge
from .view import WINDOW, View

CELLS = WINDOW * WINDOW
GRASS_COST = 3  # in steps: a wild battle takes far longer than a short detour
NOWHERE = -1

MoveTable: TypeAlias = NDArray[np.intp]  # indexed [direction, cell index]


def index_of(cell: Cell) -> int:
    """A cell's index in the flattened window. `cell_at` is the inverse."""
    return cell[1] * WINDOW + cell[0]


def cell_at(index: int) -> Cell:
    return index % WINDOW, index // WINDOW


def _ahead(steps: int) -> MoveTable:
    y, x = np.divmod(np.arange(CELLS), WINDOW)
    offsets = np.array([direction.offset for direction in Direction]) * steps
    x, y = x + offsets[:, :1], y + offsets[:, 1:]
    return np.where((x >= 0) & (x < WINDOW) & (y >= 0) & (y < WINDOW), y * WINDOW + x, NOWHERE)


NEXT, _BEYOND = _ahead(1), _ahead(2)
_LEDGES = np.array([[ledge(direction)] for direction in Direction], np.uint8)
_FENCE_BITS = np.array([[1 << direction] for direction in Direction], np.uint8)
IS_GROUND = np.isin(np.arange(256), (Tile.FLOOR, Tile.GRASS))
_IS_LEDGE = np.isin(np.arange(256), _LEDGES)


def move_destinations(view: View) -> MoveTable:
    """The cell in which each move from each cell ends, or NOWHERE if the move cannot happen."""
    tiles = view.tiles.ravel()
    # The extra last entry is a wall, and is what the index NOWHERE finds.
    free = np.zeros(CELLS + 1, np.uint8)
    free[:CELLS] = tiles * (view.people.ravel() == 0)
    ground = IS_GROUND[free]
    mid_hop = _IS_LEDGE[tiles]
    may_leave = np.where(mid_hop, tiles == _LEDGES, view.fences.ravel() & _FENCE_BITS == 0)
    hops = (free[NEXT] == _LEDGES) & ground[_BEYOND] & ~mid_hop
    return np.where(may_leave, np.where(ground[NEXT], NEXT, np.where(hops, _BEYOND, NOWHERE)), NOWHERE)


def move_costs(view: View, ends: MoveTable) -> MoveTable:
    """The cost in steps of each move of `ends`. A hop over a ledge covers two tiles and lasts two steps."""
    return np.where(view.tiles.ravel()[ends] == Tile.GRASS, GRASS_COST, 1) + (ends == _BEYOND)


def possible_moves(view: View) -> list[Direction]:
    ends = move_destinations(view)[:, index_of(view.player)]
    return [direction for direction in Direction if ends[direction] != NOWHERE]
