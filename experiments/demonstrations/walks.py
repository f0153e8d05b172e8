"""Recorded steps as episodes of the navigation environments, with the waypoint labelled in hindsight."""

from collections.abc import Iterator, Sequence

from ...bridge.game import Game
from ...envs.navigation.grid_env import REWARD_PER_STEP
from ...envs.navigation.grid_rules import index_of, move_costs, move_destinations
from ...envs.navigation.observation import allowed_actions, observe
from ...executor.pathfinding.router import Router
from ...executor.pathfinding.segments import PathSegment, SegmentWindow
from ...executor.training.demonstrations import Demonstration
from .decoding import ObservedStep

SHORTEST = 2  # steps; a single one to the next tile shows nothing


def walk_episodes(steps: Sequence[ObservedStep], game: Game) -> Iterator[Demonstration]:
    """Cuts a run's steps into episodes that each fit one window. An episode's waypoint is where it ended."""
    router, first = Router(game.atlas, game.story.backbone.gates), 0
    while first < len(steps):
        stretch = _stretch(steps, first)
        # A step that the window does not allow, as on to a tile that someone has just left, ends it early.
        while len(stretch) >= SHORTEST:
            if isinstance(episode := _episode(stretch, router), Demonstration):
                yield episode
                break
            stretch = stretch[:episode]
        first += max(1, len(stretch))


def _stretch(steps: Sequence[ObservedStep], first: int) -> Sequence[ObservedStep]:
    """The longest walk from step `first` that is unbroken, stays in one window and does not cross itself."""
    here = steps[first].before.position
    segment, visited, end = PathSegment(here, ()), {here}, first
    while end < len(steps) and steps[end].before.position == here:
        here = steps[end].after.position
        if here in visited or not segment.covers(here.cell):
            break
        visited.add(here)
        end += 1
    return steps[first:end]


def _episode(stretch: Sequence[ObservedStep], router: Router) -> Demonstration | int:
    """The walk as an episode, or else the index of its first step that the window's rules do not allow."""
    start = stretch[0].before
    segment = PathSegment(start.position, tuple(step.after.position.cell for step in stretch))
    edge_costs = router.cost_model.under(router.circumstances(start))
    window = SegmentWindow(router.graph, router.atlas.areas[start.position.area], start, segment, edge_costs)
    seen, done = [], []
    for place, snapshot in enumerate([*(step.before for step in stretch), stretch[-1].after]):
        view = window.view(snapshot)
        ends, here = move_destinations(view), index_of(view.player)
        seen.append((observe(view), allowed_actions(ends)[here]))
        if place < len(stretch):
            direction = stretch[place].direction
            if ends[direction, here] != index_of(segment.in_window(segment.cells[place])):
                return place
            done.append(
                (int(direction), REWARD_PER_STEP * int(move_costs(view, ends)[direction, here]), False)
            )
    return Demonstration.of(seen, done, True, frame=stretch[0].frame, area=start.position.area)
