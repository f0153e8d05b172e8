"""The observation of a screen-only walker: one frame, and its goal's offset in cells. It gets no map."""

from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..frames import HEIGHT, WIDTH, Frames, as_bytes

SCREEN_OBSERVATION_VERSION = 1
FARTHEST = 7  # cells along either axis, as for a waypoint; a goal beyond shows at this distance

ScreenObservations: TypeAlias = dict[str, NDArray[Any]]


def screen_observation_space() -> gymnasium.Space[Any]:
    return gymnasium.spaces.Dict(
        still=gymnasium.spaces.Box(0, 255, (1, HEIGHT, WIDTH), np.uint8),
        goal=gymnasium.spaces.Box(-FARTHEST, FARTHEST, (2,), np.float32),
    )


def screen_observations(stills: Frames, goals: NDArray[np.int64]) -> ScreenObservations:
    """A batch of observations. A goal is an (x, y) offset from the player."""
    return {"still": as_bytes(stills)[:, None], "goal": goals.clip(-FARTHEST, FARTHEST).astype(np.float32)}
