"""NavigateGrid-v0: walking to a waypoint, without an emulator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...bridge.geography import Cell
from .grid_rules import NEXT, NOWHERE, cell_at, index_of, move_costs, move_destinations
from .grid_tasks import GridSettings, GridTask, sample_task
from .observation import ACTIONS, WAIT, Observation, allowed_actions, observation_space, observe
from .view import View

REWARD_PER_STEP = -0.1
WANDER_CHANCE = 0.25  # that a wandering person tries a step while the player takes one
WANDER_RADIUS = 2  # how many steps a wanderer strays from home
SPARE_STEPS = 200  # for waiting until someone moves out of a doorway
_GLYPHS = np.array(list('#."^v<>'))  # by Tile


def render_view(view: View) -> str:
    """A view as text: `@` is the player, `X` the waypoint, `P` a person, `#` a wall and `"` grass."""
    glyphs = np.where(view.people, "P", _GLYPHS[view.tiles])
    glyphs[view.waypoint[::-1]] = "X"
    glyphs[view.player[::-1]] = "@"
    return "\n".join(map("".join, glyphs))


class NavigateGridEnv(gymnasium.Env[Observation, np.int64]):
    """NavigateGrid-v0. An episode is a walk to one waypoint, in a fixed window that starts on the player.

    Observation
        `terrain`: 11 binary planes of 15x15 (see `terrain_planes`). `player`, `waypoint`: cell indices.
    Actions
        Up, down, left, right, wait. `action_masks` rules out moves that cannot happen.
    Reward
        -0.1 times the action's cost: 1 onto floor, 3 onto grass, 1 more over a ledge, 1 to wait or bump.
    End
        Terminated on the waypoint. Truncated after twice the optimal cost plus 200 actions.
    Arguments
        The fields of `GridSettings`; or `draw`, a function from a generator to each episode's `GridTask`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's own declaration)
    view: View

    def __init__(
        self,
        render_mode: str | None = None,
        draw: Callable[[np.random.Generator], GridTask] | None = None,
        **settings: Any,
    ) -> None:
        self._draw = draw or partial(sample_task, settings=GridSettings(**settings))
        self.render_mode = render_mode
        self.observation_space = observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"task": GridTask}` plays that task instead of a generated one."""
        super().reset(seed=seed)
        task = (options or {}).get("task") or self._draw(self.np_random)
        self.view = task.view
        self._ends = move_destinations(self.view)
        self._wanderers: dict[Cell, Cell] = {home: home for home in task.wanderers}
        self._actions_left = 2 * task.cheapest + SPARE_STEPS
        return observe(self.view), {"cheapest": task.cheapest}

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        here, cost = index_of(self.view.player), 1
        if action != WAIT and self._ends[action, here] != NOWHERE:
            cost = int(move_costs(self.view, self._ends)[action, here])
            self.view = replace(self.view, player=cell_at(int(self._ends[action, here])))
        for home in self._wanderers:
            if self.np_random.random() < WANDER_CHANCE:
                self._wander(home)
        self._actions_left -= 1
        arrived = self.view.player == self.view.waypoint
        out_of_time = not arrived and self._actions_left <= 0
        info = {"cost": cost, "is_success": arrived}
        return observe(self.view), REWARD_PER_STEP * cost, arrived, out_of_time, info

    def action_masks(self) -> NDArray[np.bool_]:
        return allowed_actions(self._ends)[index_of(self.view.player)]

    def render(self) -> Any:
        return render_view(self.view) if self.render_mode else None

    def _wander(self, home: Cell) -> None:
        cell = self._wanderers[home]
        move = self.np_random.integers(len(Direction)), index_of(cell)
        end = int(self._ends[move])
        if end == NOWHERE or end != NEXT[move]:  # people do not hop ledges
            return
        x, y = cell_at(end)
        if (x, y) == self.view.player or abs(x - home[0]) + abs(y - home[1]) > WANDER_RADIUS:
            return
        people = self.view.people.copy()
        people[cell[::-1]], people[y, x] = 0, 1
        self._wanderers[home] = x, y
        self.view = replace(self.view, people=people)
        self._ends = move_destinations(self.view)
