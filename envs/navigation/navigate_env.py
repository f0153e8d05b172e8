"""Navigate-v0: walking to a goal on the emulator."""

from collections.abc import Sequence
from typing import Any, Protocol

import gymnasium
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...bridge.controls import Direction
from ...bridge.geography import Position, Tile
from ...bridge.io.errors import BadInput
from ...bridge.snapshot import Aim, BattleAction, Mode, Snapshot
from ..session import EmulatorSession
from ..start_state_cache import StartState
from .grid_env import REWARD_PER_STEP, draw_view
from .grid_rules import GRASS_COST, NOWHERE, index_of, landings
from .observation import ACTIONS, WAIT, Observation, observation_space, observe
from .view import View

PAUSE = 16  # frames that a wait lasts
SPARE_STEPS = 100
MOST_DRAWS, MOST_TURNS = 200, 300


class WaypointSource(Protocol):
    """Route search, which lives in a higher layer."""

    def choose_goal(self, snapshot: Snapshot, rng: Generator) -> tuple[Position, int] | None:
        """A place in this area that plain walking reaches, and the steps there."""
        ...

    def view(self, snapshot: Snapshot, goal: Position) -> View | None:
        """The window and waypoint that a walker gets now. None if there is no way any more."""
        ...


class Escort(Protocol):
    """A battler, for whatever attacks on the way."""

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction: ...


class NavigateEnv(gymnasium.Env[Observation, np.int64]):
    """An episode is a walk to one goal, by way of the waypoints that route search sets.

    Observation, actions and reward
        As in `NavigateGridEnv`. Text is read and wild battles are fought inside `step`.
    End
        Terminated on the goal, or where the way there is lost. Truncated after twice the route's steps
        plus 100 actions.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012
    view: View
    goal: Position

    def __init__(
        self,
        stage: EmulatorSession,
        states: Sequence[StartState],
        guide: WaypointSource,
        escort: Escort,
        render_mode: str | None = None,
    ) -> None:
        self.stage, self._states, self._guide, self._escort = stage, states, guide, escort
        self.render_mode = render_mode
        self.observation_space = observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        stage, rng = self.stage, self.np_random
        for _ in range(MOST_DRAWS if self._states else 0):
            state = self._states[int(rng.integers(len(self._states)))]
            stage.load(state)
            stage.hand.calm_trainers(state.area)
            stage.shuffle_luck(rng)
            now = self._now = stage.game.snapshot()
            chosen = now.mode is Mode.FREE and self._guide.choose_goal(now, rng)
            if chosen and (view := self._guide.view(now, chosen[0])):
                self.view, (self.goal, steps) = view, chosen
                self._actions_left = 2 * steps + SPARE_STEPS
                return observe(view), {"area": state.area, "route_steps": steps}
        raise BadInput("No start state has a goal at that distance. Give another distance, split or until.")

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        stage, game, before = self.stage, self.stage.game, self._now.position
        began = stage.emulator.frame
        stage.perform(game.idle(PAUSE) if action == WAIT else game.step(Direction(action)))
        battles = 0 if game.mode() is Mode.FREE else self._get_free()
        if battles and action != WAIT and game.snapshot().position == before and game.mode() is Mode.FREE:
            # The battle came of the last step or of the turn, so this step is still to be taken.
            stage.perform(game.step(Direction(action)))
            battles += 0 if game.mode() is Mode.FREE else self._get_free()
        now = self._now = game.snapshot()
        here, cost, hopped = now.position, 1, False
        if here != before and here.area == before.area:
            hopped = abs(here.x - before.x) + abs(here.y - before.y) == 2
            grass = game.atlas.areas[here.area].tiles.item(here.y, here.x) == Tile.GRASS
            cost = (GRASS_COST if grass else 1) + hopped
        arrived = here == self.goal
        view = self._guide.view(now, self.goal) if now.mode is Mode.FREE else None
        self.view = view or self.view
        self._actions_left -= 1
        over = arrived or view is None
        info = {
            "cost": cost,
            "is_success": arrived,
            "frames": stage.emulator.frame - began,
            "battles": battles,
            "hopped": hopped,
        }
        # Giving up must not be cheaper than walking.
        penalty = self._actions_left * GRASS_COST if over and not arrived else 0
        out_of_time = not over and self._actions_left <= 0
        return observe(self.view), REWARD_PER_STEP * (cost + penalty), over, out_of_time, info

    def action_masks(self) -> NDArray[np.bool_]:
        return np.append(landings(self.view)[:, index_of(self.view.player)] != NOWHERE, True)

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return draw_view(self.view)
        return self.stage.picture() if self.render_mode else None

    def close(self) -> None:
        self.stage.emulator.close()

    def _get_free(self) -> int:
        """Says whether there was a battle."""
        stage, waiting = self.stage, (Mode.FREE, Mode.COMMAND, Mode.REPLACE)
        turns = 0
        while (
            stage.read_on(waiting.__contains__) and stage.game.mode() is not Mode.FREE and turns < MOST_TURNS
        ):
            stage.perform(stage.game.act(self._escort.choose(stage.game.snapshot(), Aim())))
            turns += 1
        return min(1, turns)
