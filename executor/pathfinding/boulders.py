"""A Sokoban solver: A* over the pushes that bring a boulder to a plate. Sets of cells are bitboards."""

import heapq
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...bridge.geography import Cell, Grid

NEARBY = 3  # tiles: other boulders this close to the one meant, or to the plate, may be moved aside
MAX_STATES = 30_000

Pushes: TypeAlias = tuple[tuple[int, Direction], ...]  # from which cell, and which way


class Push(NamedTuple):
    """One push: the cell that the player stands on, and the direction."""

    stand: Cell
    direction: Direction


class Floor(NamedTuple):
    """A room as bitboards, in which cell (x, y) is bit `y * width + x`."""

    width: int
    ground: int
    may_leave: tuple[int, ...]  # by direction


def make_floor(ground: NDArray[np.bool_], fences: Grid) -> Floor:
    def bits(cells: NDArray[np.bool_]) -> int:
        # The extra column keeps a step off one side from coming in at the other.
        packed = np.packbits(np.pad(cells, ((0, 0), (0, 1))).ravel(), bitorder="little")
        return int.from_bytes(packed.tobytes(), "little")

    return Floor(
        ground.shape[1] + 1,
        bits(ground),
        tuple(bits(fences & 1 << int(direction) == 0) for direction in Direction),
    )


def _region(floor: Floor, player: int, boulders: Iterable[int]) -> int:
    """The cells that the player can walk to, by flood fill."""
    free = floor.ground & ~sum(1 << boulder for boulder in boulders)
    up, down, left, right = floor.may_leave
    region, before = 1 << player, 0
    while region != before:
        before = region
        sideways = (region & left) >> 1 | (region & right) << 1
        region |= ((region & up) >> floor.width | (region & down) << floor.width | sideways) & free
    return region


def find_pushes(
    floor: Floor, player: Cell, boulders: Mapping[str, Cell], target: str, plate: Cell
) -> list[Push] | None:
    """The fewest pushes that bring the boulder `meant` to the plate, or None if none are found.

    They must be the fewest, so that searching again after each push never goes round in circles.
    """

    def index(cell: Cell) -> int:
        return cell[1] * floor.width + cell[0]

    def is_near(cell: Cell) -> bool:
        return any(max(abs(cell[0] - x), abs(cell[1] - y)) <= NEARBY for x, y in (boulders[target], plate))

    others = sorted((not is_near(cell), index(cell)) for name, cell in boulders.items() if name != target)
    places = (index(boulders[target]), *(place for _, place in others))
    region = _region(floor, index(player), places)
    for movable in dict.fromkeys((1, 1 + sum(not far for far, _ in others))):
        if (pushes := _search(floor, region, places, movable, index(plate))) is not None:
            return [
                Push((stand % floor.width, stand // floor.width), direction) for stand, direction in pushes
            ]
    return None


@lru_cache(maxsize=32)
def _search(floor: Floor, region: int, places: tuple[int, ...], movable: int, plate: int) -> Pushes | None:
    strides = [
        (direction, direction.offset[1] * floor.width + direction.offset[0]) for direction in Direction
    ]
    plate_y, plate_x = divmod(plate, floor.width)
    frontier: list[tuple[int, int, int, tuple[int, ...], Pushes]] = [(0, 0, region, places, ())]
    fewest = {(region, places): 0}
    while frontier and len(fewest) < MAX_STATES:
        _, _, region, places, pushes = heapq.heappop(frontier)
        if places[0] == plate:
            return pushes
        for which, boulder in enumerate(places[:movable]):
            for direction, stride in strides:
                stand, end = boulder - stride, boulder + stride
                if min(stand, end) < 0 or not region >> stand & 1 or end in places:
                    continue
                # The game compares the ground under the player with that beyond the boulder.
                level = floor.may_leave[direction] >> stand & floor.may_leave[direction] >> boulder & 1
                if not level or not (floor.ground >> end & 1 or (end == plate and which == 0)):
                    continue
                after = (*places[:which], end, *places[which + 1 :])
                state = _region(floor, stand, after), after
                if len(pushes) + 1 < fewest.get(state, MAX_STATES):
                    fewest[state] = len(pushes) + 1
                    y, x = divmod(after[0], floor.width)
                    left = abs(x - plate_x) + abs(y - plate_y)
                    heapq.heappush(
                        frontier, (len(pushes) + 1 + left, left, *state, (*pushes, (stand, direction)))
                    )
    return None
