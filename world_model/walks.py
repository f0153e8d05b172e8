"""The walking task of the transfer test and WorldModel-v0: reach a goal cell by the screen alone.

`Walks` holds the task's rules, for many episodes at once. A `Dynamics` says what each press does: the world
model here, or the emulator in experiments/world_model/.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..bridge.controls import Direction
from ..bridge.geography import Cell
from ..envs.frames import HEIGHT, WIDTH, Frames, as_bytes
from ..envs.navigation.screen_goal import ScreenObservations, screen_observation_space, screen_observations
from ..envs.start_state_cache import StartState
from .data.dataset import FrameContext
from .data.kinds import OutcomeKind
from .models.model import WorldModel

SPARE_PRESSES = 8  # a walk is over after twice the route's steps and these
PROGRESS_REWARD, PRESS_REWARD, ARRIVAL_REWARD, LEAVING_REWARD = 0.1, -0.05, 1.0, -1.0
OFFSETS = np.array([direction.offset for direction in Direction])
_LEAVING = (OutcomeKind.DOOR, OutcomeKind.EDGE, OutcomeKind.CARRIED)
_INTERRUPTIONS = [
    kind for kind in OutcomeKind if kind > OutcomeKind.BLOCKED and kind not in (OutcomeKind.HOP, *_LEAVING)
]

IntArray = NDArray[np.int64]


class WalkTask(NamedTuple):
    """One episode's start and goal."""

    world: int
    start: StartState
    still: Frames  # the real one, at the start
    goal: Cell  # from the player
    steps: int  # of the shortest way
    seed: int  # with which route search chose the goal

    @property
    def is_detour(self) -> bool:
        """Whether the shortest way has a step away from the goal."""
        return self.steps > abs(self.goal[0]) + abs(self.goal[1])


class MoveBatch(NamedTuple):
    """What one press did, in each of several walks."""

    stills: Frames
    offsets: IntArray  # by which each player moved
    left: NDArray[np.bool_]  # the area


class Dynamics(Protocol):
    """The transition function of the walking task. It holds one walk in each of its numbered slots."""

    def begin(self, slot: int, task: WalkTask) -> None:
        """Puts a slot at the task's start."""
        ...

    def step(self, slots: IntArray, directions: IntArray) -> MoveBatch:
        """Presses a direction in each of these slots."""
        ...


class ModelDynamics:
    """The world model as `Dynamics`. The outcome head gives the move, and whether the area was left.

    It may not choose text or battles, since no walker deals with those.
    """

    def __init__(self, model: WorldModel, slots: int, euler_steps: int, rng: Generator) -> None:
        self._model, self._euler_steps, self.rng = model, euler_steps, rng
        self._context = FrameContext.at_rest(np.zeros((slots, HEIGHT, WIDTH), np.uint8))

    def begin(self, slot: int, task: WalkTask) -> None:
        self._put(np.array([slot]), FrameContext.at_rest(task.still[None]))

    def step(self, slots: IntArray, directions: IntArray) -> MoveBatch:
        context = FrameContext(self._context.stills[slots], self._context.buttons[slots])
        stills, kinds = self._model.predict(context, directions, self.rng, self._euler_steps, _INTERRUPTIONS)
        self._put(slots, context.then(directions, stills))
        cells = (kinds == directions) + 2 * (kinds == OutcomeKind.HOP)
        return MoveBatch(stills, OFFSETS[directions] * cells[:, None], np.isin(kinds, _LEAVING))

    def _put(self, slots: IntArray, context: FrameContext) -> None:
        self._context.stills[slots], self._context.buttons[slots] = context


class WalkResults(NamedTuple):
    """The rewards and episode ends of one step, in each of several walks."""

    rewards: NDArray[np.float64]
    arrived: NDArray[np.bool_]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


class Walks:
    """The observations, rewards and episode ends of the walking task, on any `Dynamics`."""

    def __init__(self, dynamics: Dynamics, slots: int) -> None:
        self._dynamics, self.slots = dynamics, np.arange(slots)
        self.stills = np.zeros((slots, HEIGHT, WIDTH), np.uint8)
        self._goals, self._presses_left = np.zeros((slots, 2), np.int64), np.zeros(slots, np.int64)

    def begin(self, slot: int, task: WalkTask) -> None:
        self._dynamics.begin(slot, task)
        self.stills[slot], self._goals[slot] = task.still, task.goal
        self._presses_left[slot] = 2 * task.steps + SPARE_PRESSES

    def see(self, slots: IntArray) -> ScreenObservations:
        """The observations of these slots."""
        return screen_observations(self.stills[slots], self._goals[slots])

    def step(self, slots: IntArray, directions: IntArray) -> WalkResults:
        self.stills[slots], offsets, left = self._dynamics.step(slots, directions)
        before = abs(self._goals[slots]).sum(1)
        self._goals[slots] -= offsets
        self._presses_left[slots] -= 1
        distance = abs(self._goals[slots]).sum(1)
        arrived = (distance == 0) & ~left
        rewards = (
            PROGRESS_REWARD * (before - distance)
            + PRESS_REWARD
            + ARRIVAL_REWARD * arrived
            + LEAVING_REWARD * left
        )
        return WalkResults(
            rewards, arrived, arrived | left, ~(arrived | left) & (self._presses_left[slots] <= 0)
        )


class WorldModelEnv(gymnasium.Env[ScreenObservations, np.int64]):
    """WorldModel-v0: a walk to a goal inside the world model. Only an episode's first still is real.

    Observation
        `still`, 1x72x80 in grey, and `goal`, as (x, y) in cells from the player.
    Actions
        Up, down, left, right.
    Reward
        0.1 for each cell nearer, -0.05 a press, 1 for arriving and -1 for leaving the area.
    End
        Terminated on the goal or outside the area. Truncated after twice the route's steps plus 8 presses.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self, model: WorldModel, tasks: Sequence[WalkTask], euler_steps: int, render_mode: str | None = None
    ) -> None:
        self._dynamics = ModelDynamics(model, 1, euler_steps, self.np_random)
        self._walks, self._tasks, self.render_mode = Walks(self._dynamics, 1), tasks, render_mode
        self.observation_space, self.action_space = (
            screen_observation_space(),
            gymnasium.spaces.Discrete(len(Direction)),
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ScreenObservations, dict[str, Any]]:
        super().reset(seed=seed)
        self._dynamics.rng = self.np_random
        self._walks.begin(0, task := self._tasks[int(self.np_random.integers(len(self._tasks)))])
        return self._see(), {"area": task.start.area, "route_steps": task.steps}

    def step(self, action: np.int64 | int) -> tuple[ScreenObservations, float, bool, bool, dict[str, Any]]:
        results = self._walks.step(self._walks.slots, np.array([Direction(int(action))]))
        reward, arrived, terminated, truncated = (column.item() for column in results)
        return self._see(), reward, bool(terminated), bool(truncated), {"is_success": arrived}

    def render(self) -> Any:
        return as_bytes(self._walks.stills[0])[..., None].repeat(3, 2) if self.render_mode else None

    def _see(self) -> ScreenObservations:
        return {key: batch[0] for key, batch in self._walks.see(self._walks.slots).items()}
