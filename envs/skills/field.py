"""The episodes on the map: reaching a tile, and using a thing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...bridge.controls import Direction
from ...bridge.game import CursorGame
from ...bridge.geography import Cell
from ...bridge.snapshot import Cursor, Mode, Snapshot
from ..navigation.grid_distances import costs_to_waypoint
from ..navigation.grid_rules import IS_GROUND, index_of
from ..navigation.view import WINDOW, View
from .episode import SkillEpisode
from .goals import SkillGoal, SkillKind

SPARE_ACTIONS, USE_PATIENCE = 8, 6
DIRECTIONS: dict[str | None, Direction] = {direction.button: direction for direction in Direction}


class Reaching(SkillEpisode):
    """Walk to a tile that is `steps` away. A door counts as reached once it has been taken.

    `view` gives the ground and the people, for the expert alone, and `waypoint` is the tile in that window.
    """

    def __init__(
        self, game: CursorGame, view: Callable[[Snapshot], View], waypoint: Cell, steps: int
    ) -> None:
        self._now, self._view, self._waypoint = game.snapshot(), view, waypoint
        self._start, (x, y) = self._now.position, view(self._now).player
        goal = SkillGoal(SkillKind.REACH, (waypoint[0] - x, waypoint[1] - y))
        super().__init__(game, goal, 2 * steps + SPARE_ACTIONS)
        self.achieved = SkillGoal(SkillKind.REACH)
        self._people: object = None

    def _best_buttons(self) -> tuple[str, ...]:
        view = self._view(self._now)
        if not all(0 <= part < WINDOW for part in view.player):
            return ()
        if view.people is not self._people:
            self._people, self._costs = view.people, costs_to_waypoint(replace(view, waypoint=self._waypoint))
        costs = self._costs[index_of(view.player)]
        return tuple([one.button for one in Direction if costs[one] == costs.min() < np.inf])

    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        if self.mode is Mode.FREE:
            self._note_position()
        elif self.mode is not Mode.BUSY or self.game.in_battle():
            self.ending = "wrong" if self._on_the_map in ("a", "start", "select") else "interrupted"

    def _note_position(self) -> None:
        before, self._now = self._now.position, self.game.snapshot()
        here, start = self._now.position, self._start
        warped = here.area != before.area or abs(here.x - before.x) + abs(here.y - before.y) > 3
        if warped:
            here = before if (way := DIRECTIONS.get(self._on_the_map)) is None else before.ahead(way)
        self.achieved = SkillGoal(SkillKind.REACH, (here.x - start.x, here.y - start.y))
        if warped or self.achieved == self.goal:
            self._end_with(self.achieved)
        elif self._now.actors and self._view(self._now).people[self._waypoint[::-1]]:
            self.ending = "interrupted"


class Using(SkillEpisode):
    """Face the person or the solid thing in a direction, and press A."""

    def __init__(self, game: CursorGame, direction: Direction) -> None:
        super().__init__(game, SkillGoal(SkillKind.USE, direction.offset), USE_PATIENCE)
        self._start = self._now = game.snapshot()
        self._direction = direction

    @classmethod
    def of(cls, game: CursorGame, direction: Direction) -> "Using | None":
        """None for a thing on open ground that is not faced yet, since a turn would be a step on to it."""
        now = game.snapshot()
        ahead, tiles = now.position.ahead(direction), game.atlas.areas[now.position.area].tiles
        ground = now.altered.get(ahead.cell, tiles[ahead.y : ahead.y + 1, ahead.x : ahead.x + 1].sum())
        is_open = IS_GROUND[ground] and ahead.cell not in now.actors.values()
        return None if is_open and now.facing is not direction else cls(game, direction)

    def _best_buttons(self) -> tuple[str, ...]:
        return ("a",) if self._now.facing is self._direction else (self._direction.button,)

    def _judge(self, button: str | None, was: Mode, menu: Cursor | None) -> None:
        facing, start = self._now.facing, self._start
        if button == "a" and was is Mode.FREE and (facing is self._direction or self.mode is not Mode.FREE):
            self._end_with(SkillGoal(SkillKind.USE, facing.offset))
        elif self.mode is Mode.FREE:
            now, ahead = self.game.snapshot(), start.position.ahead(self._direction).cell
            if ahead in start.actors.values() and ahead not in now.actors.values():
                self.ending = "interrupted"  # the person has walked off
            elif now.position != start.position:
                self._end_with(None)
            self._now = now
        elif self.mode is not Mode.BUSY:
            self._end_with(None)
