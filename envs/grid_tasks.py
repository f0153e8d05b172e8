"""One leg of a walk on generated ground: a window, its people, and a waypoint that can be reached."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field

from ..bridge.geography import Cell, Grid
from .grid_distances import costs_from_player
from .grid_layouts import LAYOUTS, LayoutName
from .grid_rules import IS_GROUND, NEXT, NOWHERE, cell_at, landings
from .view import WINDOW, View

CENTRE = WINDOW // 2
LEAVING_SHARE = 0.7  # of routes that go on beyond the window; the others end inside it
_ON_RIM = (NEXT == NOWHERE).any(axis=0)


class GridSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    layouts: tuple[LayoutName, ...] = Field(default=tuple(LAYOUTS), min_length=1)
    crowd: float = Field(default=0.05, ge=0, le=0.5)  # the largest share of the ground that people stand on
    wanderers: float = Field(default=0.5, ge=0, le=1)  # the share of those with room to walk who do


class Task(NamedTuple):
    view: View
    wanderers: tuple[Cell, ...]
    cheapest: int  # the cost of the best way, were everyone to stand still


def draw_task(rng: Generator, settings: GridSettings) -> Task:
    while True:
        view = _draw_window(rng, settings)
        costs = costs_from_player(view)
        reachable = np.isfinite(costs) & (costs > 0)
        if reachable.any():
            break
    exits = reachable & _ON_RIM
    candidates = exits if exits.any() and rng.random() < LEAVING_SHARE else reachable
    waypoint = int(rng.choice(np.flatnonzero(candidates)))
    has_room = (landings(view) != NOWHERE).sum(axis=0) >= 3
    people = np.flatnonzero(view.people.ravel() & has_room).tolist()
    wanderers = tuple(cell_at(index) for index in people if rng.random() < settings.wanderers)
    return Task(replace(view, waypoint=cell_at(waypoint)), wanderers, int(costs[waypoint]))


def _draw_window(rng: Generator, settings: GridSettings) -> View:
    """Centred on a player who stands on the ground. The waypoint is still to be set."""
    while True:
        layout = LAYOUTS[settings.layouts[rng.integers(len(settings.layouts))]](rng)
        ground = np.argwhere(IS_GROUND[layout.tiles])
        if len(ground):
            break
    y, x = ground[rng.integers(len(ground))]

    def crop(grid: Grid) -> Grid:
        return np.pad(grid, CENTRE)[y : y + WINDOW, x : x + WINDOW].copy()

    tiles = crop(layout.tiles)
    people = IS_GROUND[tiles] & (rng.random(tiles.shape) < rng.uniform(0, settings.crowd))
    people[CENTRE, CENTRE] = False
    return View(tiles, crop(layout.fences), people.astype(np.uint8), (CENTRE, CENTRE), (CENTRE, CENTRE))
