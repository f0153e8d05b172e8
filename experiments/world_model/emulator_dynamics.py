"""The emulator as the `Dynamics` of the walking task, and the making of that task's starts and goals."""

from collections.abc import Callable, Sequence

import numpy as np

from ...bridge.controls import Direction
from ...bridge.geography import Cell, Position
from ...bridge.snapshot import Aim, Mode
from ...envs.frames import Frames
from ...envs.navigation.navigate_env import MAX_TURNS
from ...envs.navigation.screen_goal import FARTHEST
from ...envs.session import EmulatorSession
from ...envs.start_state_cache import StartState
from ...executor.battle.rule_battler import RuleBattler
from ...executor.navigation.walkers import AStarWalker
from ...executor.navigation.waypoints import RouteGuide
from ...executor.pathfinding.router import Router
from ...games.cartridge import Cartridge
from ...world_model.data.kinds import Button
from ...world_model.data.stepping import Stepper
from ...world_model.walks import IntArray, MoveBatch, WalkTask

DISTANCE = (3, 10)  # steps to a goal
DRAWS = 12  # of a goal, for each start
KEPT = {False: 1, True: 3}  # of those, by whether they need a detour: only there does the screen matter much


class WalkEmulator:
    """One emulator for walks. Trainers keep still, and text and battles are dealt with inside a step."""

    def __init__(self, cartridge: Cartridge) -> None:
        self.session = EmulatorSession(cartridge)
        self._stepper, self._game = Stepper(self.session), self.session.game
        self._waypoints: RouteGuide | None = None
        self._battler = RuleBattler(self._game.rulebook)

    def tasks(self, world: int, starts: Sequence[StartState]) -> list[WalkTask]:
        """Samples a few goals for each start, preferring those that need a detour."""
        tasks = []
        for number, start in enumerate(starts):
            self.begin(start)
            still, _, _, here = self._observation
            room = dict(KEPT)
            for seed in range(DRAWS * number, DRAWS * (number + 1)):
                if self._stepper.labeller.status.free and (chosen := self.choose_goal(seed)):
                    task = WalkTask(
                        world, start, still, (chosen[0].x - here.x, chosen[0].y - here.y), chosen[1], seed
                    )
                    if room[task.is_detour] and max(map(abs, task.goal)) <= FARTHEST:
                        room[task.is_detour] -= 1
                        tasks.append(task)
        return tasks

    def begin(self, start: StartState) -> None:
        self.session.load(start)
        self.session.stagehand.calm_trainers(start.area)
        self._observation = self._stepper.rest()

    def step(self, direction: Direction) -> tuple[Frames, Cell, bool]:
        """Presses a direction. Returns the still, the move in cells, and whether the area was left."""
        before, self._observation = self._observation.position, self._stepper.press(Button(direction))
        if not self._stepper.labeller.status.free:
            asking = (Mode.FREE, Mode.COMMAND, Mode.REPLACE).__contains__
            for _ in range(MAX_TURNS):
                if not self.session.advance_until(asking) or self._game.mode() is Mode.FREE:
                    break
                self.session.perform(self._game.act(self._battler.choose(self._game.snapshot(), Aim())))
            self._observation = self._stepper.rest()
        after = self._observation.position
        left = after.area != before.area or not self._stepper.labeller.status.free
        return self._observation.still, (0, 0) if left else (after.x - before.x, after.y - before.y), left

    def choose_goal(self, seed: int) -> tuple[Position, int] | None:
        """Samples a goal by route search. Returns it and the steps there."""
        game = self._game
        self._waypoints = self._waypoints or RouteGuide(
            Router(game.atlas, game.story.backbone.gates), DISTANCE
        )
        self._chosen = self._waypoints.choose_goal(game.snapshot(), np.random.default_rng(seed))
        return self._chosen

    def astar(self) -> Direction | None:
        """A*'s next step towards the goal of `choose_goal`, from the game's memory."""
        view = (
            self._waypoints and self._chosen and self._waypoints.view(self._game.snapshot(), self._chosen[0])
        )
        return AStarWalker().choose(view) if view else None


class EmulatorDynamics:
    """The real game as `Dynamics`, with an emulator for each slot and world."""

    def __init__(self, cartridge_of: Callable[[int], Cartridge]) -> None:
        self._cartridge_of = cartridge_of
        self._opened: dict[tuple[int, int], WalkEmulator] = {}
        self.emulators: dict[int, WalkEmulator] = {}  # by slot

    def emulator_for(self, slot: int, world: int) -> WalkEmulator:
        if (slot, world) not in self._opened:
            self._opened[slot, world] = WalkEmulator(self._cartridge_of(world))
        return self._opened[slot, world]

    def begin(self, slot: int, task: WalkTask) -> None:
        self.emulators[slot] = self.emulator_for(slot, task.world)
        self.emulators[slot].begin(task.start)

    def step(self, slots: IntArray, directions: IntArray) -> MoveBatch:
        moves = (
            self.emulators[slot].step(Direction(way))
            for slot, way in zip(slots.tolist(), directions.tolist(), strict=True)
        )
        return MoveBatch(*map(np.array, zip(*moves, strict=True)))

    def close(self) -> None:
        for each in self._opened.values():
            each.session.emulator.close()
