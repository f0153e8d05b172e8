"""Episodes for NavigateGrid-v0: a window of a generated map, its people, and a reachable waypoint."""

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
from .grid_rules import IS_GROUND, NEXT, NOWHERE, cell_at, move_destinations
from .view import WINDOW, View

CENTRE = WINDOW // 2
RIM_SHARE = 0.7  # of `go_to` waypoints that are on the window's rim, as on a longer route
MAX_ATTEMPTS = 2000
_ON_RIM = (NEXT == NOWHERE).any(axis=0)

GridSubgoal: TypeAlias = Literal["go_to", "talk_to", "train"]
Hazard: TypeAlias = Literal["grass", "ledges", "fences", "people"]


class GridSettings(BaseModel):
    """The distribution of NavigateGrid-v0's tasks. A curriculum stage sets these fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    layouts: tuple[LayoutName, ...] = Field(default=tuple(LAYOUTS), min_length=1)
    subgoals: tuple[GridSubgoal, ...] = Field(default=("go_to",), min_length=1)
    distance: Annotated[tuple[PositiveInt, PositiveInt], ORDERED] = (1, 1000)  # the optimal path's cost
    hazards: tuple[Hazard, ...] = get_args(Hazard)
    crowd: float = Field(default=0.05, ge=0, le=0.5)  # the largest share of the ground that people stand on
    wanderers: float = Field(default=0.5, ge=0, le=1)  # the share that wander, of people with room to


class GridTask(NamedTuple):
    """One episode of NavigateGrid-v0: its first view, and which of its people wander."""

    view: View
    wanderers: tuple[Cell, ...]
    cheapest: int  # the optimal path's cost, if nobody wanders


def sample_task(rng: Generator, settings: GridSettings) -> GridTask:
    """Samples a task. Raises BadInput if none of `MAX_ATTEMPTS` windows fits the settings."""
    subgoal = settings.subgoals[rng.integers(len(settings.subgoals))]
    for _ in range(MAX_ATTEMPTS):
        view = _sample_window(rng, settings)
        costs = costs_from_player(view)
        fitting = (costs >= settings.distance[0]) & (costs <= settings.distance[1]) & _ends_of(subgoal, view)
        if fitting.any():
            break
    else:
        raise BadInput(
            f"No grid has a waypoint for {subgoal} at a distance of {list(settings.distance)}. "
            "Change distance, subgoals, hazards, crowd or layouts."
        )
    exits = fitting & _ON_RIM
    leaving = subgoal == "go_to" and exits.any() and rng.random() < RIM_SHARE
    candidates = exits if leaving else fitting
    waypoint = int(rng.choice(np.flatnonzero(candidates)))
    has_room = (move_destinations(view) != NOWHERE).sum(axis=0) >= 3
    people = np.flatnonzero(view.people.ravel() & has_room).tolist()
    wanderers = tuple(cell_at(index) for index in people if rng.random() < settings.wanderers)
    return GridTask(replace(view, waypoint=cell_at(waypoint)), wanderers, int(costs[waypoint]))


def _ends_of(subgoal: GridSubgoal, view: View) -> Any:
    """A mask, by cell index, of where a walk for this kind of subgoal can end."""
    if subgoal == "talk_to":
        return np.append(view.people.ravel(), 0)[NEXT].any(axis=0)
    return subgoal == "go_to" or view.tiles.ravel() == Tile.GRASS


def _sample_window(rng: Generator, settings: GridSettings) -> View:
    """Samples a window with the player on walkable ground at its centre. The waypoint is still to be set."""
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
