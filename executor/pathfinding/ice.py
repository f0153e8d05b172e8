"""Sliding on ice, as links: one for each place where a slide may end."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...bridge.controls import Direction
from ...bridge.facts import gone
from ...bridge.geography import Area, Cell, Link, LinkKind, Position, Tile, ledge


def _cells(area: Area, *tiles: Tile) -> set[Cell]:
    return {(x, y) for y, x in np.argwhere(np.isin(area.tiles, tiles)).tolist()}


def slides(area: Area) -> Iterator[Link]:
    """A link for each slide across an area's ice.

    A solid thing in the path stops a slide, so each link's condition says which things are there or gone.
    """
    if not (ice := _cells(area, Tile.ICE)):
        return
    firm, ledges = (
        _cells(area, Tile.FLOOR, Tile.GRASS),
        [_cells(area, ledge(direction)) for direction in Direction],
    )
    exits = {link.cell: link.target for link in area.links if link.push is None and not link.needs}
    stoppers: dict[Cell, list[str]] = defaultdict(list)
    for thing in area.things:
        if thing.solid and not thing.wanders:
            stoppers[thing.position.cell].append(gone(thing.id))

    def ahead(here: Position, direction: Direction) -> Position | None:
        there, fenced = here.ahead(direction), area.fences[here.y, here.x] >> direction & 1
        if here.cell in firm and there.cell in ledges[direction]:
            there = there.ahead(direction)
        return there if not fenced and (there.cell in ice or there.cell in firm) else None

    def endings(start: Position, direction: Direction) -> Iterator[tuple[Position, tuple[str, ...]]]:
        here, cleared = start, ()
        while (here == start or here.cell in ice) and (there := ahead(here, direction)):
            for absent in stoppers.get(there.cell, ()):
                if here != start:
                    yield here, (*cleared, f"!{absent}")
                cleared += (absent,)
            here = there
            if here.cell in exits:
                here = exits[here.cell]
                break
        yield here, cleared

    for cell in sorted(ice | firm):
        start = Position(area.id, *cell)
        for direction in Direction:
            if (first := ahead(start, direction)) and first.cell in ice:
                for end, needs in endings(start, direction):
                    yield Link(cell, end, LinkKind.SLIDE, direction, needs)
