"""What a skill policy is shown: the screen or the game by role, the goal, and what has been achieved."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...bridge.geography import Area, Tile, ledge
from ...bridge.snapshot import Menu, Mode
from ..frames import HEIGHT, WIDTH
from .episode import SkillEpisode
from .goals import PLACES, SIGHT, encode_goal, goal_space

OBSERVATION_VERSION = 1  # raise it with any change here, in goals.py or in the pace: policy files carry it
SCREENS = 2  # the last one, and the one before it
SIDE = 2 * SIGHT + 1

ObservationKind: TypeAlias = Literal["pixels", "roles"]
Observation: TypeAlias = dict[str, NDArray[Any]]

_GROUND = np.array([Tile.FLOOR, Tile.GRASS, *map(ledge, Direction)], np.uint8)[:, None, None]
_DOORS, _PEOPLE = len(_GROUND), len(_GROUND) + 1  # planes
_MAP_SIZE = (_PEOPLE + 1) * SIDE * SIDE
_MODES, _MENUS = list(Mode), list(Menu)
_ROLES_SIZE = _MAP_SIZE + len(_MODES) + len(Direction) + len(_MENUS) + 2 * PLACES + 1


def observation_space(kind: ObservationKind) -> spaces.Space[Any]:
    pixels = spaces.Box(0, 255, (SCREENS, HEIGHT, WIDTH), np.uint8)
    seen = pixels if kind == "pixels" else spaces.Box(0, 1, (_ROLES_SIZE,), np.float32)
    return spaces.Dict(observation=seen, achieved_goal=goal_space(), desired_goal=goal_space())


class Observer:
    """Makes one episode's observations, each after the last. `screen` gives the last frame that was drawn."""

    def __init__(
        self, episode: SkillEpisode, kind: ObservationKind, screen: Callable[[], NDArray[np.uint8]]
    ) -> None:
        self._episode, self._kind, self._screen = episode, kind, screen
        self._last = np.zeros((HEIGHT, WIDTH), np.uint8)  # so the first observation differs from a bump's

    def observe(self) -> Observation:
        episode = self._episode
        if self._kind == "pixels":
            seen = np.empty((SCREENS, HEIGHT, WIDTH), np.uint8)
            seen[1], self._last = self._last, self._screen()
            seen[0] = self._last
        else:
            seen = _roles(episode)
        achieved, desired = encode_goal(episode.achieved).copy(), encode_goal(episode.goal).copy()
        return {"observation": seen, "achieved_goal": achieved, "desired_goal": desired}


@lru_cache(maxsize=16)
def _planes(area: Area) -> NDArray[np.float32]:
    """The area's ground and doors, with a margin of SIGHT."""
    planes = np.zeros((_PEOPLE + 1, *area.tiles.shape), np.float32)
    planes[:_DOORS] = area.tiles == _GROUND
    for link in area.links:
        planes[_DOORS, link.cell[1], link.cell[0]] = 1
    return np.pad(planes, ((0, 0), (SIGHT, SIGHT), (SIGHT, SIGHT)))


def _roles(episode: SkillEpisode) -> NDArray[np.float32]:
    """The tiles round the player, then one-hot: the mode, the facing, the menu, its cursor and its length."""
    now, cursor, vector = episode.game.snapshot(), episode.cursor, np.zeros(_ROLES_SIZE, np.float32)
    area, x, y = now.position
    if episode.mode is Mode.FREE:
        window = vector[:_MAP_SIZE].reshape(-1, SIDE, SIDE)
        window[:] = _planes(episode.game.atlas.areas[area])[:, y : y + SIDE, x : x + SIDE]
        for across, down in now.actors.values():
            if max(abs(across - x), abs(down - y)) <= SIGHT:
                window[_PEOPLE, down - y + SIGHT, across - x + SIGHT] = 1
    parts = [(_MODES.index(episode.mode), len(_MODES)), (now.facing, len(Direction))]
    if cursor:
        parts += (
            (_MENUS.index(cursor.menu), len(_MENUS)),
            (cursor.place, PLACES),
            (len(cursor.entries) - 1, PLACES),
        )
        vector[-1] = cursor.columns > 1
    start = _MAP_SIZE
    for place, width in parts:
        vector[start + min(place, width - 1)] = 1
        start += width
    return vector
