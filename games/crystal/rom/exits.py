"""The way back from a map that the atlas leaves out, such as a Pokémon Center's upper floor."""

from collections import deque
from collections.abc import Container, Iterator
from functools import lru_cache

from ....bridge.controls import Direction
from ....bridge.geography import Cell, Grid, Tile, ledge
from ...banks import Image
from .maps import RawMap, read_map
from .places import AREA_IDS, MapNumber
from .terrain import MATS, WARPS, read_fences, read_roles, role_table

_WHENCE_IT_CAME = 0xFF  # as a warp's number
_Place = tuple[MapNumber, Cell]


def is_way_out(raw: RawMap, cell: Cell) -> bool:
    """Whether a warp from this cell leaves the atlas."""
    return any(warp.cell == cell and warp.to_map not in AREA_IDS for warp in raw.warps)


def first_step_back(
    rom: Image, number: MapNumber, cell: Cell, taken: Container[Cell] = ()
) -> Direction | None:
    """The first step of a shortest walk into the atlas, round the `taken` cells. None if there is none."""
    first: dict[_Place, Direction | None] = {(number, cell): None}
    queue = deque(first)
    while queue:
        here = queue.popleft()
        for direction, there in _steps(rom, *here, taken if here[0] == number else ()):
            step = direction if (earlier := first[here]) is None else earlier
            if there is None or there[0] in AREA_IDS:
                return step
            if there not in first:
                first[there] = step
                queue.append(there)
    return None


@lru_cache(maxsize=32)
def _layout(rom: Image, number: MapNumber) -> tuple[RawMap, Grid, Grid]:
    raw = read_map(rom, number)
    return raw, read_roles(raw, role_table(rom), has_wild=False), read_fences(raw)


def _steps(
    rom: Image, number: MapNumber, cell: Cell, taken: Container[Cell]
) -> Iterator[tuple[Direction, _Place | None]]:
    """Each step from a cell, and where it ends. None stands for the atlas."""
    raw, roles, fences = _layout(rom, number)
    for direction in Direction if raw.contains(cell) else ():
        (dx, dy), is_pushed = direction.offset, MATS.get(int(raw.ground[cell[::-1]])) is direction
        ahead = cell if is_pushed else (cell[0] + dx, cell[1] + dy)
        if not raw.contains(ahead) or ahead in taken or fences[cell[::-1]] >> int(direction) & 1:
            continue
        code, warp = int(raw.ground[ahead[::-1]]), next((one for one in raw.warps if one.cell == ahead), None)
        if warp and (is_pushed or (code in WARPS and code not in MATS)):
            if warp.to_warp == _WHENCE_IT_CAME or warp.to_map in AREA_IDS:
                yield direction, None
            else:
                yield direction, (warp.to_map, _layout(rom, warp.to_map)[0].warps[warp.to_warp - 1].cell)
        elif roles[ahead[::-1]] == ledge(direction):
            yield direction, (number, (ahead[0] + dx, ahead[1] + dy))
        elif roles[ahead[::-1]] == Tile.FLOOR:
            yield direction, (number, ahead)
