"""Play-v0: the screen and the buttons, for people who bring their own algorithm."""

from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..bridge.controls import BUTTONS, hold, wait
from .harvest import StartState
from .stage import Stage

HELD, RELEASED = 8, 16  # frames
SCREEN = (144, 160, 3)
_HOLDS, _RELEASE = [*(hold(button, frames=HELD) for button in BUTTONS), wait(HELD)], wait(RELEASED)

Screen: TypeAlias = NDArray[np.uint8]


class PlayEnv(gymnasium.Env[Screen, np.int64]):
    """An episode is a playthrough, from the player's first step.

    Observation
        The screen, in RGB.
    Actions
        A, B, Select, Start, right, left, up, down, nothing: held for 8 frames, then released for 16.
    Reward
        1 for each milestone, the first time that it is reached.
    End
        Terminated at the milestone `until`. Truncated after `max_steps`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2.5}  # noqa: RUF012

    def __init__(
        self, stage: Stage, start: StartState, until: str, max_steps: int, render_mode: str | None = None
    ) -> None:
        self.stage, self._start, self._until, self._max_steps = stage, start, until, max_steps
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 255, SCREEN, np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(_HOLDS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Screen, dict[str, Any]]:
        super().reset(seed=seed)
        self.stage.load(self._start)
        self.stage.shuffle_luck(self.np_random)
        for _ in range(2):  # PyBoy's first picture after a load has traces of the last before it
            self.stage.emulator.run(wait(1), render=True)
        self._reached, self._steps = self.stage.game.snapshot().milestones, 0
        return self.stage.picture(), {"milestones": self._reached}

    def step(self, action: np.int64 | int) -> tuple[Screen, float, bool, bool, dict[str, Any]]:
        stage = self.stage
        stage.emulator.run(_HOLDS[action])
        stage.emulator.run(_RELEASE, render=True)
        new = tuple(name for name in stage.game.snapshot().milestones if name not in self._reached)
        self._reached += new
        self._steps += 1
        done = self._until in self._reached
        info = {"milestones": self._reached, "is_success": done}
        return stage.picture(), float(len(new)), done, not done and self._steps >= self._max_steps, info

    def render(self) -> Any:
        return self.stage.picture() if self.render_mode else None

    def close(self) -> None:
        self.stage.emulator.close()
