"""One leg of a walk on generated ground: a window, its people, and a waypoint that can be reached."""

from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from ...bridge.geography import Cell, Grid, Tile
from ...bridge.io.errors import BadInput
from ..ranges import ORDERED
from .grid_distances import costs_from_player
from .grid_layouts import LAYOUTS, LayoutName
from .grid_rules import IS_GROUND, NEXT, NOWHERE, cell_at, landings
from .view import WINDOW, View

CENTRE = WINDOW // 2
LEAVING_SHARE = 0.7  # of routes that go on beyond the window; the others end inside it
MOST_DRAWS = 2000
_ON_RIM = (NEXT == NOWHERE).any(axis=0)

Errand: TypeAlias = Literal["go_to", "talk_to", "train"]
Hazard: TypeAlias = Literal["grass", "ledges", "fences", "people"]


class GridSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    layouts: tuple[LayoutName, ...] = Field(default=tuple(LAYOUTS), min_length=1)
    subgoals: tuple[Errand, ...] = Field(default=("go_to",), min_length=1)
    distance: Annotated[tuple[PositiveInt, PositiveInt], ORDERED] = (1, 1000)  # the cheapest way's cost
    hazards: tuple[Hazard, ...] = get_args(Hazard)
    crowd: float = Field(default=0.05, ge=0, le=0.5)  # the largest share of the ground that people stand on
    wanderers: float = Field(default=0.5, ge=0, le=1)  # the share of those with room to walk who do


class GridTask(NamedTuple):
    view: View
    wanderers: tuple[Cell, ...]
    cheapest: int  # the cost of the best way, were everyone to stand still


def draw_task(rng: Generator, settings: GridSettings) -> GridTask:
    errand = settings.subgoals[rng.integers(len(settings.subgoals))]
    for _ in range(MOST_DRAWS):
        view = _draw_window(rng, settings)
        costs = costs_from_player(view)
        fitting = (costs >= settings.distance[0]) & (costs <= settings.distance[1]) & _ends_of(errand, view)
        if fitting.any():
            break
    else:
        raise BadInput(
            f"No grid has a waypoint for {errand} at a distance of {list(settings.distance)}. "
            "Change distance, subgoals, hazards, crowd or layouts."
        )
    exits = fitting & _ON_RIM
    leaving = errand == "go_to" and exits.any() and rng.random() < LEAVING_SHARE
    candidates = exits if leaving else fitting
    waypoint = int(rng.choice(np.flatnonzero(candidates)))
    has_room = (landings(view) != NOWHERE).sum(axis=0) >= 3
    people = np.flatnonzero(view.people.ravel() & has_room).tolist()
    wanderers = tuple(cell_at(index) for index in people if rng.random() < settings.wanderers)
    return GridTask(replace(view, waypoint=cell_at(waypoint)), wanderers, int(costs[waypoint]))


def _ends_of(errand: Errand, view: View) -> Any:
    """By cell index: where a walk for this kind of subgoal can end."""
    if errand == "talk_to":
        return np.append(view.people.ravel(), 0)[NEXT].any(axis=0)
    return errand == "go_to" or view.tiles.ravel() == Tile.GRASS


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

    tiles, hazards = crop(layout.tiles), settings.hazards
    if "grass" not in hazards:
        tiles[tiles == Tile.GRASS] = Tile.FLOOR
    if "ledges" not in hazards:
        tiles[tiles >= Tile.LEDGE_UP] = Tile.FLOOR
    if "fences" not in hazards:
        layout.fences[:] = 0
    crowd = settings.crowd * ("people" in hazards)
    people = IS_GROUND[tiles] & (rng.random(tiles.shape) < rng.uniform(0, crowd))
    people[CENTRE, CENTRE] = False
    return View(tiles, crop(layout.fences), people.astype(np.uint8), (CENTRE, CENTRE), (CENTRE, CENTRE))
