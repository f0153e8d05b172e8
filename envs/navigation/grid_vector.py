"""NavigateGrid-v0 for `gymnasium.make_vec`: the same rules, on arrays with a row for each episode."""

from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ...bridge.controls import Direction
from .grid_env import REWARD_PER_STEP, SPARE_STEPS, WANDER_CHANCE, WANDER_RADIUS, render_view
from .grid_rules import CELLS, NEXT, NOWHERE, cell_at, index_of, move_costs, move_destinations
from .grid_tasks import GridSettings, GridTask, sample_task
from .observation import ACTIONS, WAIT, Observation, observation_space, terrain_planes
from .view import WINDOW

_Y, _X = np.divmod(np.arange(CELLS), WINDOW)
_NEAR_HOME = abs(_X - _X[:, None]) + abs(_Y - _Y[:, None]) <= WANDER_RADIUS

Flags = NDArray[np.bool_]


class NavigateGridVectorEnv(VectorEnv[Observation, NDArray[np.int64], Any]):
    """NavigateGrid-v0, vectorised in NumPy. Observation, actions, reward and end are `NavigateGridEnv`'s.

    An episode that has ended is reset at the next step, as is Gymnasium's default.

    Arguments
        The fields of `GridSettings`, and `pool`: how many tasks `reset` samples for episodes to pick from.
        They are reused because sampling one takes as long as a hundred steps.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self, num_envs: int, pool: int = 2048, render_mode: str | None = None, **settings: Any
    ) -> None:
        self.num_envs, self.render_mode = num_envs, render_mode
        self._settings, self._pool = GridSettings(**settings), pool
        self.single_observation_space, self.single_action_space = (
            observation_space(),
            spaces.Discrete(ACTIONS),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._rows = np.arange(num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"tasks": [...]}` is the pool instead, and the first episodes take it in order."""
        super().reset(seed=seed)
        given = (options or {}).get("tasks")
        self._stack_tasks(given or [sample_task(self.np_random, self._settings) for _ in range(self._pool)])
        self._task = self._rows % len(self._tasks)
        self._now = {name: column[self._task] for name, column in self._start.items()}
        self._ended = np.zeros(self.num_envs, np.bool_)
        return self._observe(), {}

    def step(self, actions: NDArray[np.int64]) -> tuple[Observation, Any, Flags, Flags, dict[str, Any]]:
        now, restarting, actions = self._now, self._ended, np.asarray(actions)
        moves = np.minimum(actions, WAIT - 1)
        ends = self._destination(self._rows, moves, now["player"])
        moving = (actions != WAIT) & (ends != NOWHERE)
        costs = np.where(moving, self._costs[self._task, moves, now["player"]], 1) * ~restarting
        now["player"] = np.where(moving, ends, now["player"])
        self._wander()
        now["actions_left"] -= 1
        arrived = (now["player"] == now["waypoint"]) & ~restarting
        out_of_time = ~arrived & (now["actions_left"] <= 0) & ~restarting
        self._ended = arrived | out_of_time
        self._task[restarting] = tasks = self.np_random.integers(len(self._tasks), size=restarting.sum())
        for name, column in self._start.items():
            now[name][restarting] = column[tasks]
        info = {"cost": costs, "_cost": ~restarting, "is_success": arrived, "_is_success": ~restarting}
        return self._observe(), REWARD_PER_STEP * costs, arrived, out_of_time, info

    def action_masks(self) -> Flags:
        ends = self._destination(self._rows[:, None], np.arange(WAIT), self._now["player"][:, None])
        return np.column_stack([ends != NOWHERE, np.ones(self.num_envs, np.bool_)])

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        rows = zip(self._task, self._now["people"][:, :CELLS], self._now["player"].tolist(), strict=True)
        return tuple(
            render_view(
                replace(self._tasks[task].view, people=people.reshape(WINDOW, -1), player=cell_at(player))
            )
            for task, people, player in rows
        )

    def _stack_tasks(self, tasks: list[GridTask]) -> None:
        """Stacks the tasks' move tables and starting values into arrays, with a row for each task."""
        views = [task.view for task in tasks]
        ends = [move_destinations(replace(view, people=np.zeros_like(view.people))) for view in views]
        self._tasks, self._ends = tasks, np.array(ends, np.int16)
        self._costs = np.array(list(map(move_costs, views, ends)), np.int8)
        self._terrain = np.array(list(map(terrain_planes, views)))
        self._homes = np.full((len(tasks), max(len(task.wanderers) for task in tasks)), NOWHERE)
        for homes, task in zip(self._homes, tasks, strict=True):
            homes[: len(task.wanderers)] = list(map(index_of, task.wanderers))
        self._start = {
            "player": np.array([index_of(view.player) for view in views]),
            "waypoint": np.array([index_of(view.waypoint) for view in views]),
            # The extra cell is what the index NOWHERE finds.
            "people": np.array([np.append(view.people.ravel() != 0, True) for view in views]),
            "wanderers": self._homes,
            "actions_left": np.array([2 * task.cheapest + SPARE_STEPS for task in tasks]),
        }

    def _destination(self, rows: NDArray[Any], moves: NDArray[Any], cells: NDArray[Any]) -> NDArray[Any]:
        ends, people = self._ends[self._task[rows], moves, cells], self._now["people"]
        return np.where(people[rows, ends] | people[rows, NEXT[moves, cells]], NOWHERE, ends)

    def _wander(self) -> None:
        now, rng = self._now, self.np_random
        wanderers, people = now["wanderers"], now["people"]
        rows, slots = np.nonzero((wanderers != NOWHERE) & (rng.random(wanderers.shape) < WANDER_CHANCE))
        cells, moves = wanderers[rows, slots], rng.integers(len(Direction), size=len(rows))
        ends = self._destination(rows, moves, cells)
        free = (ends != NOWHERE) & (ends == NEXT[moves, cells]) & (ends != now["player"][rows])
        free &= _NEAR_HOME[self._homes[self._task[rows], slots], ends]
        # Of two who want the same cell, the first gets it.
        going = np.flatnonzero(free)[np.unique((rows * CELLS + ends)[free], return_index=True)[1]]
        rows, ends = rows[going], ends[going]
        people[rows, cells[going]], people[rows, ends], wanderers[rows, slots[going]] = False, True, ends

    def _observe(self) -> Observation:
        terrain = self._terrain[self._task]
        terrain[:, -1] = self._now["people"][:, :CELLS].reshape(-1, WINDOW, WINDOW)
        return {
            "terrain": terrain,
            "player": self._now["player"].copy(),
            "waypoint": self._now["waypoint"].copy(),
        }
