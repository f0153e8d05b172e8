"""The navigation environments' observation and action spaces: a `View` encoded for a network."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...bridge.geography import Tile, ledge
from .grid_rules import CELLS, NOWHERE, MoveTable, index_of
from .view import WINDOW, View

OBSERVATION_VERSION = 1  # raise it with any change here: policy files carry it

WAIT = len(Direction)  # the actions below it are the directions
ACTIONS = WAIT + 1

_TILES = np.array([Tile.FLOOR, Tile.GRASS, *map(ledge, Direction)], np.uint8)[:, None, None]
_FENCE_BITS = np.array([1 << direction for direction in Direction], np.uint8)[:, None, None]
PLANES = len(_TILES) + len(_FENCE_BITS) + 1

Observation: TypeAlias = dict[str, Any]


def observation_space() -> spaces.Dict:
    return spaces.Dict(
        terrain=spaces.MultiBinary((PLANES, WINDOW, WINDOW)),
        player=spaces.Discrete(CELLS),
        waypoint=spaces.Discrete(CELLS),
    )


def terrain_planes(view: View) -> NDArray[np.int8]:
    """Eleven binary planes: floor, grass, four ledges, four fences, people. A wall is on no tile plane."""
    planes = (view.tiles == _TILES, view.fences & _FENCE_BITS != 0, view.people[None] != 0)
    return np.concatenate(planes).view(np.int8)


def observe(view: View) -> Observation:
    return {
        "terrain": terrain_planes(view),
        "player": np.int64(index_of(view.player)),
        "waypoint": np.int64(index_of(view.waypoint)),
    }


def allowed_actions(ends: MoveTable) -> NDArray[np.bool_]:
    """Every cell's action mask, indexed [cell index, action]. Waiting is always allowed."""
    allowed = np.ones((CELLS, ACTIONS), np.bool_)
    allowed[:, :WAIT] = ends.T != NOWHERE
    return allowed
