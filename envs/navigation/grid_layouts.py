"""Procedurally generated maps in the manner of Game Boy RPGs. Nothing here comes from a game."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from ...bridge.controls import Direction
from ...bridge.geography import Grid, Tile, ledge

LayoutName: TypeAlias = Literal["town", "route", "cave", "interior", "maze", "scatter"]


class Layout(NamedTuple):
    """A generated map, without people. Its grids are as in `Area`."""

    tiles: Grid
    fences: Grid


def town(rng: Generator) -> Layout:
    """Houses and ponds, hedges with gaps, and the odd ledge."""
    layout = _filled(rng, Tile.FLOOR, 18, 30)
    _patches(rng, layout.tiles, Tile.GRASS, rng.integers(3), 5)
    _hedges(rng, layout.tiles, rng.integers(2, 7))
    _ledges(rng, layout.tiles, rng.integers(3))
    _patches(rng, layout.tiles, Tile.WALL, rng.integers(5, 12), 6)
    return layout


def route(rng: Generator) -> Layout:
    """Fields of grass between rows of ledges and trees."""
    layout = _filled(rng, Tile.FLOOR, 14, 30)
    _patches(rng, layout.tiles, Tile.GRASS, rng.integers(4, 12), 8)
    _ledges(rng, layout.tiles, rng.integers(3, 10))
    _hedges(rng, layout.tiles, rng.integers(1, 6))
    _patches(rng, layout.tiles, Tile.WALL, rng.integers(1, 6), 5)
    return layout


def cave(rng: Generator) -> Layout:
    """Winding rock, with terraces that are fenced except at their stairs. Most caves are all `GRASS`."""
    layout = _filled(rng, Tile.GRASS if rng.random() < 0.7 else Tile.FLOOR, 20, 30)
    rock = ndimage.gaussian_filter(rng.random(layout.tiles.shape), rng.uniform(0.8, 1.8))
    layout.tiles[rock < np.quantile(rock, rng.uniform(0.2, 0.45))] = Tile.WALL
    _ledges(rng, layout.tiles, rng.integers(3))
    for _ in range(rng.integers(1, 5)):
        _terrace(rng, layout)
    return layout


def interior(rng: Generator) -> Layout:
    """Rooms joined by doorways, with furniture."""
    layout = _filled(rng, Tile.GRASS if rng.random() < 0.15 else Tile.FLOOR, 7, 26)
    _divide(rng, layout.tiles)
    _patches(rng, layout.tiles, Tile.WALL, layout.tiles.size // rng.integers(25, 70), 2)
    return layout


def maze(rng: Generator) -> Layout:
    """Corridors one or two tiles wide, with a few loops."""
    rooms, width = int(rng.integers(6, 11)), 1 if rng.random() < 0.7 else 2
    ground = Tile.GRASS if rng.random() < 0.3 else Tile.FLOOR
    tiles = np.full((2 * rooms - 1, 2 * rooms - 1), Tile.WALL, np.uint8)
    tiles[0, 0] = ground
    trail = [(0, 0)]
    while trail:
        x, y = trail[-1]
        around = [(x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)]
        unseen = [(u, v) for u, v in around if 0 <= min(u, v) <= max(u, v) < len(tiles) and not tiles[v, u]]
        if unseen:
            u, v = unseen[rng.integers(len(unseen))]
            tiles[v, u] = tiles[(y + v) // 2, (x + u) // 2] = ground
            trail.append((u, v))
        else:
            trail.pop()
    tiles[rng.random(tiles.shape) < rng.uniform(0, 0.12)] = ground
    tiles = tiles.repeat(width, 0).repeat(width, 1)
    tiles[(tiles == ground) & (rng.random(tiles.shape) < rng.uniform(0, 0.15))] = Tile.GRASS
    return Layout(tiles, np.zeros_like(tiles))


def scatter(rng: Generator) -> Layout:
    """Noise, which puts every kind of tile beside every other, so that no pairing is new to a policy."""
    shape = rng.integers(15, 22, 2)
    roles = np.array([Tile.WALL, Tile.FLOOR, Tile.GRASS, *map(ledge, Direction)], np.uint8)
    tiles = rng.choice(roles, shape, p=rng.dirichlet([4, 11, 5, 1, 1, 1, 1]))
    barred = rng.random((len(Direction), *shape)) < rng.uniform(0, 0.2)
    return Layout(tiles, np.packbits(barred, axis=0, bitorder="little")[0])


LAYOUTS: dict[LayoutName, Callable[[Generator], Layout]] = {
    "town": town,
    "route": route,
    "cave": cave,
    "interior": interior,
    "maze": maze,
    "scatter": scatter,
}


def _filled(rng: Generator, tile: Tile, shortest: int, longest: int) -> Layout:
    tiles = np.full(rng.integers(shortest, longest + 1, 2), tile, np.uint8)
    return Layout(tiles, np.zeros_like(tiles))


def _rectangle(rng: Generator, grid: Grid, longest: int) -> Grid:
    y, x = rng.integers(grid.shape)
    height, width = rng.integers(1, longest + 1, 2)
    return grid[y : y + height, x : x + width]


def _patches(rng: Generator, tiles: Grid, tile: Tile, count: int | np.integer, longest: int) -> None:
    for _ in range(count):
        _rectangle(rng, tiles, longest)[:] = tile


def _row_with_gap(rng: Generator, tiles: Grid, tile: Tile) -> None:
    y, x = rng.integers(tiles.shape)
    reach = rng.integers(2, 12)
    row = tiles[y, max(x - reach, 0) : x + reach]
    gap = rng.integers(len(row) + 2)  # past the end: no gap
    row[:gap] = row[gap + 1 :] = tile


def _hedges(rng: Generator, tiles: Grid, count: int | np.integer) -> None:
    for _ in range(count):
        _row_with_gap(rng, tiles if rng.random() < 0.5 else tiles.T, Tile.WALL)


def _ledges(rng: Generator, tiles: Grid, count: int | np.integer) -> None:
    for direction in rng.choice(len(Direction), count, p=[0.1, 0.6, 0.15, 0.15]):
        across = tiles if direction in (Direction.UP, Direction.DOWN) else tiles.T
        _row_with_gap(rng, across, ledge(Direction(direction)))


def _terrace(rng: Generator, layout: Layout) -> None:
    raised = np.zeros_like(layout.tiles)
    _rectangle(rng, raised, 12)[:] = 1
    stairs = rng.random(raised.shape) < 0.06
    for direction in Direction:
        dx, dy = direction.offset
        raised_ahead, stairs_ahead = (np.roll(grid, (-dy, -dx), (0, 1)) for grid in (raised, stairs))
        layout.fences[(raised != raised_ahead) & ~stairs & ~stairs_ahead] |= 1 << direction


def _divide(rng: Generator, tiles: Grid) -> None:
    if tiles.shape[0] < tiles.shape[1]:
        tiles = tiles.T
    if len(tiles) < rng.integers(8, 14):
        return
    wall, doorway = rng.integers(3, len(tiles) - 3), rng.integers(tiles.shape[1])
    tiles[wall, :doorway] = tiles[wall, doorway + rng.integers(1, 3) :] = Tile.WALL
    _divide(rng, tiles[:wall])
    _divide(rng, tiles[wall + 1 :])
