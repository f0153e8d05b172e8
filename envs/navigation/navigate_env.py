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
from .grid_env import REWARD_PER_STEP, render_view
from .grid_rules import GRASS_COST, NOWHERE, index_of, move_destinations
from .observation import ACTIONS, WAIT, Observation, observation_space, observe
from .view import View

WAIT_FRAMES = 16  # frames that a wait lasts
SPARE_STEPS = 100
MAX_ATTEMPTS, MAX_TURNS = 200, 300


class WaypointSource(Protocol):
    """Picks an episode's goal, and the waypoints on the way to it.

    It is implemented in `executor/navigation/`, since route search belongs to that higher layer.
    """

    def choose_goal(self, snapshot: Snapshot, rng: Generator) -> tuple[Position, int] | None:
        """Samples a place in this area that plain walking reaches, if any, with the steps to it."""
        ...

    def view(self, snapshot: Snapshot, goal: Position) -> View | None:
        """The window and waypoint that a walker gets now. None if the goal can no longer be reached."""
        ...


class EncounterBattler(Protocol):
    """The battler that deals with wild encounters during a walk."""

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction: ...


class NavigateEnv(gymnasium.Env[Observation, np.int64]):
    """Navigate-v0. An episode is a walk to one goal, through the waypoints that route search sets.

    Observation
        As in `NavigateGridEnv`. The window moves with each new waypoint.
    Actions
        As in `NavigateGridEnv`. Text is advanced and wild battles are fought inside `step`.
    Reward
        As in `NavigateGridEnv`. If the goal becomes unreachable, each remaining action is charged as grass.
    End
        Terminated on the goal, or when it becomes unreachable. Truncated after twice the route's steps plus
        100 actions.
    Arguments
        Those of `experiments.environments.make_navigate`.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012
    view: View
    goal: Position

    def __init__(
        self,
        session: EmulatorSession,
        states: Sequence[StartState],
        waypoints: WaypointSource,
        battler: EncounterBattler,
        render_mode: str | None = None,
    ) -> None:
        self.session, self._states, self._waypoints, self._battler = session, states, waypoints, battler
        self.render_mode = render_mode
        self.observation_space = observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        session, rng = self.session, self.np_random
        for _ in range(MAX_ATTEMPTS if self._states else 0):
            state = self._states[int(rng.integers(len(self._states)))]
            session.load(state)
            session.stagehand.calm_trainers(state.area)
            session.randomize(rng)
            now = self._now = session.game.snapshot()
            chosen = now.mode is Mode.FREE and self._waypoints.choose_goal(now, rng)
            if chosen and (view := self._waypoints.view(now, chosen[0])):
                self.view, (self.goal, steps) = view, chosen
                self._actions_left = 2 * steps + SPARE_STEPS
                return observe(view), {"area": state.area, "route_steps": steps}
        raise BadInput("No start state has a goal at that distance. Give another distance, split or until.")

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        session, game, before = self.session, self.session.game, self._now.position
        began = session.emulator.frame
        session.perform(game.idle(WAIT_FRAMES) if action == WAIT else game.step(Direction(action)))
        battles = 0 if game.mode() is Mode.FREE else self._handle_interruption()
        if battles and action != WAIT and game.snapshot().position == before and game.mode() is Mode.FREE:
            # The previous step, or turning on the spot, set off the battle, so take this step now.
            session.perform(game.step(Direction(action)))
            battles += 0 if game.mode() is Mode.FREE else self._handle_interruption()
        now = self._now = game.snapshot()
        here, cost, hopped = now.position, 1, False
        if here != before and here.area == before.area:
            hopped = abs(here.x - before.x) + abs(here.y - before.y) == 2
            grass = game.atlas.areas[here.area].tiles.item(here.y, here.x) == Tile.GRASS
            cost = (GRASS_COST if grass else 1) + hopped
        arrived = here == self.goal
        view = self._waypoints.view(now, self.goal) if now.mode is Mode.FREE else None
        self.view = view or self.view
        self._actions_left -= 1
        over = arrived or view is None
        info = {
            "cost": cost,
            "is_success": arrived,
            "frames": session.emulator.frame - began,
            "battles": battles,
            "hopped": hopped,
        }
        # Giving up must not be cheaper than walking.
        penalty = self._actions_left * GRASS_COST if over and not arrived else 0
        out_of_time = not over and self._actions_left <= 0
        return observe(self.view), REWARD_PER_STEP * (cost + penalty), over, out_of_time, info

    def action_masks(self) -> NDArray[np.bool_]:
        return np.append(move_destinations(self.view)[:, index_of(self.view.player)] != NOWHERE, True)

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return render_view(self.view)
        return self.session.rgb_array() if self.render_mode else None

    def close(self) -> None:
        self.session.emulator.close()

    def _handle_interruption(self) -> int:
        """Plays through text and battles until the player can walk. Returns 1 after a battle, else 0."""
        session, waiting = self.session, (Mode.FREE, Mode.COMMAND, Mode.REPLACE)
        turns = 0
        while (
            session.advance_until(waiting.__contains__)
            and session.game.mode() is not Mode.FREE
            and turns < MAX_TURNS
        ):
            session.perform(session.game.act(self._battler.choose(session.game.snapshot(), Aim())))
            turns += 1
        return min(1, turns)
