"""The emulator as ground for screen-only walks, and the tasks that both grounds share."""

from collections.abc import Callable, Sequence

import numpy as np

from ...bridge.controls import Direction
from ...bridge.geography import Cell, Position
from ...bridge.snapshot import Aim, Mode
from ...envs.frames import Stills
from ...envs.navigation.navigate_env import MOST_TURNS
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
from ...world_model.walks import Moves, Numbers, WalkTask

DISTANCE = (3, 10)  # steps to a goal
DRAWS = 12  # of a goal, for each start
KEPT = {False: 1, True: 3}  # of those, by whether they need a detour: only there does the screen matter much


class Site:
    """One emulator, on which trainers keep still and whatever else interrupts is seen to inside the step."""

    def __init__(self, cartridge: Cartridge) -> None:
        self.stage = EmulatorSession(cartridge)
        self._stepper, self._game = Stepper(self.stage), self.stage.game
        self._guide: RouteGuide | None = None
        self._escort = RuleBattler(self._game.rulebook)

    def tasks(self, world: int, starts: Sequence[StartState]) -> list[WalkTask]:
        tasks = []
        for number, start in enumerate(starts):
            self.begin(start)
            still, _, _, here = self._moment
            room = dict(KEPT)
            for seed in range(DRAWS * number, DRAWS * (number + 1)):
                if self._stepper.camera.standing.free and (chosen := self.aim(seed)):
                    task = WalkTask(
                        world, start, still, (chosen[0].x - here.x, chosen[0].y - here.y), chosen[1], seed
                    )
                    if room[task.is_detour] and max(map(abs, task.goal)) <= FARTHEST:
                        room[task.is_detour] -= 1
                        tasks.append(task)
        return tasks

    def begin(self, start: StartState) -> None:
        self.stage.load(start)
        self.stage.hand.calm_trainers(start.area)
        self._moment = self._stepper.rest()

    def step(self, direction: Direction) -> tuple[Stills, Cell, bool]:
        before, self._moment = self._moment.position, self._stepper.press(Button(direction))
        if not self._stepper.camera.standing.free:
            asking = (Mode.FREE, Mode.COMMAND, Mode.REPLACE).__contains__
            for _ in range(MOST_TURNS):
                if not self.stage.read_on(asking) or self._game.mode() is Mode.FREE:
                    break
                self.stage.perform(self._game.act(self._escort.choose(self._game.snapshot(), Aim())))
            self._moment = self._stepper.rest()
        after = self._moment.position
        left = after.area != before.area or not self._stepper.camera.standing.free
        return self._moment.still, (0, 0) if left else (after.x - before.x, after.y - before.y), left

    def aim(self, seed: int) -> tuple[Position, int] | None:
        """A goal for route search, and the steps there."""
        game = self._game
        self._guide = self._guide or RouteGuide(Router(game.atlas, game.story.backbone.gates), DISTANCE)
        self._chosen = self._guide.choose_goal(game.snapshot(), np.random.default_rng(seed))
        return self._chosen

    def astar(self) -> Direction | None:
        """The next step towards the goal of `aim`, from the game's memory."""
        view = self._guide and self._chosen and self._guide.view(self._game.snapshot(), self._chosen[0])
        return AStarWalker().choose(view) if view else None


class RealGround:
    """A `Ground`, with an emulator for each slot and world."""

    def __init__(self, cartridge_of: Callable[[int], Cartridge]) -> None:
        self._cartridge_of = cartridge_of
        self._opened: dict[tuple[int, int], Site] = {}
        self.sites: dict[int, Site] = {}  # by slot

    def site(self, slot: int, world: int) -> Site:
        if (slot, world) not in self._opened:
            self._opened[slot, world] = Site(self._cartridge_of(world))
        return self._opened[slot, world]

    def begin(self, slot: int, task: WalkTask) -> None:
        self.sites[slot] = self.site(slot, task.world)
        self.sites[slot].begin(task.start)

    def step(self, slots: Numbers, directions: Numbers) -> Moves:
        moves = (
            self.sites[slot].step(Direction(way))
            for slot, way in zip(slots.tolist(), directions.tolist(), strict=True)
        )
        return Moves(*map(np.array, zip(*moves, strict=True)))

    def close(self) -> None:
        for site in self._opened.values():
            site.stage.emulator.close()
