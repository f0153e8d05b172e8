"""Skills on the map: walking, pushing, and pressing A on things."""

from dataclasses import dataclass
from typing import Literal, cast

from ...bridge.controls import Direction, Routine
from ...bridge.events import WalkerReplaced
from ...bridge.game import CursorGame
from ...bridge.geography import Position, ledge
from ...bridge.snapshot import Mode, Snapshot
from ...envs.skills.episode import ACTIONS
from ...envs.skills.field import DIRECTIONS, Using
from ...envs.skills.goals import SkillKind
from ...envs.skills.settings import MOST_STEPS
from ...executor.pathfinding.interaction_tiles import tile_at
from ...executor.pathfinding.segments import PathSegment, SegmentWindow
from ...executor.skills.walks import next_walk
from ..blackboard import Blackboard
from ..state import Stride
from .base import Skill
from .policy import by_policy, is_handed_back, play_episode

SPARE_WALKS = 4  # in a row without headway, after which A* walks for a skill policy
WALK_STEPS = (MOST_STEPS, 4, 2, 3)  # to a skill policy's goal, on each try without headway
SPARE_STEPS = 8  # a walker gives up after twice the route's steps and these


@dataclass(frozen=True)
class ReachTile(Skill):
    """Walk to a segment's last tile, with each step chosen by the policy or by its fallback, A*.

    It fails if the walker runs out of steps. Anything unforeseen leaves it RUNNING, for a new route.
    """

    segment: PathSegment
    window: SegmentWindow
    walker: Literal["policy", "fallback"]
    spans_rounds = True

    def routine(self, blackboard: Blackboard) -> Routine[bool]:
        if self.walker == "policy" and blackboard.skill_policy and not self.segment.slides:
            return self._by_buttons(blackboard)
        return self._by_steps(blackboard)

    def _by_buttons(self, blackboard: Blackboard) -> Routine[bool]:
        """The skill policy walks there by way of tiles that are on the screen."""
        segment, journey, game = self.segment, blackboard.attempt.journey, cast(CursorGame, blackboard.game)
        # A* may only undo the policy's last mistake, such as a wrong door, which it would then make again.
        is_circling = blackboard.fallback is not None and journey.fruitless > SPARE_WALKS
        if is_handed_back(blackboard, SkillKind.REACH) or is_circling:
            return False
        yield from game.set_options()
        if game.mode() is not Mode.FREE:
            return True

        def note_step(action: int) -> None:
            direction = DIRECTIONS.get(ACTIONS[action])
            if direction is not None and game.mode() is Mode.FREE:
                now = blackboard.now
                journey.stride = Stride(now.position, direction, now.steps_left is not None)
                blackboard.state.steps["policy"] += 1

        # With nobody to take over, the same goal would only fail again in the same way.
        tries = 0 if blackboard.fallback else max(0, journey.fruitless - 1)
        for _ in segment.cells:
            episode = next_walk(game, blackboard.now, self.window, WALK_STEPS[tries % len(WALK_STEPS)])
            ending = episode and (yield from play_episode(blackboard, episode, note_step))
            now = blackboard.now
            is_here = (
                now.mode is Mode.FREE
                and now.position.area == segment.start.area
                and segment.covers(now.position.cell)
            )
            if is_here and journey.stride and ending != "interrupted":
                confirm_step(blackboard, journey.stride, now.position)
                journey.stride = None  # the policy's own bumps say nothing of the map
            if ending != "done" or not is_here or now.position.cell == segment.waypoint:
                return ending in ("done", "interrupted") or not is_here
        return True

    def _by_steps(self, blackboard: Blackboard) -> Routine[bool]:
        segment, now = self.segment, blackboard.now
        chooser = "fallback" if blackboard.skill_policy else self.walker
        blackboard.round.policy_is_pressing = chooser == "policy"
        walker = blackboard.walker if self.walker == "policy" else blackboard.fallback
        assert walker is not None
        limited = now.steps_left is not None
        if self.walker == "fallback":
            area, cell = segment.start.area, now.position.cell
            blackboard.record(WalkerReplaced(area=area, cell=cell, waypoint=segment.waypoint))
        for _ in range(2 * len(segment.cells) + SPARE_STEPS):
            actors = now.actors
            if (direction := walker.choose(self.window.view(now))) is None:
                return False
            if segment.slides and now.position.ahead(direction).cell == segment.waypoint:
                blackboard.state.steps["puzzle"] += 1
            stride = Stride(now.position, direction, limited)
            yield from _step(blackboard, stride, chooser)
            now = blackboard.glance()
            if now.mode is not Mode.FREE or not confirm_step(blackboard, stride, now.position):
                return True
            in_the_way = now.actors is not actors and not set(now.actors.values()).isdisjoint(segment.cells)
            if now.position.cell == segment.waypoint or in_the_way:
                return True
        return False

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.position.cell == self.segment.waypoint or after.position.area != before.position.area


@dataclass(frozen=True)
class TakeStep(Skill):
    """One step that the tree chose itself. It counts as the fallback's."""

    direction: Direction

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        now = blackboard.now
        return _step(blackboard, Stride(now.position, self.direction, now.steps_left is not None), "fallback")

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.position != before.position


@dataclass(frozen=True)
class PushBoulder(Skill):
    """Walk into the boulder in this direction."""

    direction: Direction

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        blackboard.state.steps["puzzle"] += 1
        return blackboard.game.step(self.direction)

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return before.position.ahead(self.direction).cell not in after.actors.values()


@dataclass(frozen=True)
class UseThing(Skill):
    """Face the person or thing in this direction and press A. `answers` are for the questions that follow."""

    thing: str
    direction: Direction
    answers: tuple[str, ...] = ()

    def routine(self, blackboard: Blackboard) -> Routine[bool | None]:
        blackboard.state.addressed, blackboard.state.answers = self.thing, list(self.answers)
        return by_policy(
            blackboard,
            lambda game: Using.of(game, self.direction),
            lambda: blackboard.game.interact(self.direction),
        )

    def achieved(self, before: Snapshot, after: Snapshot) -> bool:
        return after.mode is not Mode.FREE or after.facts != before.facts


def _step(blackboard: Blackboard, stride: Stride, chooser: str) -> Routine[None]:
    blackboard.attempt.journey.stride = stride
    blackboard.state.steps[chooser] += 1
    return blackboard.game.step(stride.direction)


def confirm_step(blackboard: Blackboard, stride: Stride, position: Position) -> bool:
    """Whether the step ended where it should have. If so, the journey's counts of trouble start again."""
    ahead = stride.start.ahead(stride.direction)
    hopped = tile_at(blackboard.game.atlas.areas[ahead.area], ahead) == ledge(stride.direction)
    if position != (ahead.ahead(stride.direction) if hopped else ahead):
        return False
    journey = blackboard.attempt.journey
    journey.stride = None
    if journey.bumps or journey.waited or journey.spoken_to:
        journey.bumps, journey.waited, journey.spoken_to = 0, 0, False
    return True
