"""Steps that were walked, as episodes of the navigation environments. The waypoint is where they led."""

from collections.abc import Iterator, Sequence

from ...bridge.game import Game
from ...envs.navigation.grid_env import REWARD_PER_STEP
from ...envs.navigation.grid_rules import index_of, landings, move_costs
from ...envs.navigation.observation import allowed_actions, observe
from ...executor.pathfinding.router import Router
from ...executor.pathfinding.segments import PathSegment, SegmentWindow
from ...executor.training.demonstrations import Demonstration
from .viewing import ObservedStep

SHORTEST = 2  # steps; a single one to the next tile shows nothing


def walk_episodes(steps: Sequence[ObservedStep], game: Game) -> Iterator[Demonstration]:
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
    """As far as the walk is unbroken, stays inside one window, and does not cross itself."""
    here = steps[first].before.position
    leg, visited, end = PathSegment(here, ()), {here}, first
    while end < len(steps) and steps[end].before.position == here:
        here = steps[end].after.position
        if here in visited or not leg.covers(here.cell):
            break
        visited.add(here)
        end += 1
    return steps[first:end]


def _episode(stretch: Sequence[ObservedStep], router: Router) -> Demonstration | int:
    """Or else the place of the first step that cannot happen in the window."""
    start = stretch[0].before
    leg = PathSegment(start.position, tuple(step.after.position.cell for step in stretch))
    passage = router.passages.under(router.circumstances(start))
    window = SegmentWindow(router.graph, router.atlas.areas[start.position.area], start, leg, passage)
    seen, done = [], []
    for place, snapshot in enumerate([*(step.before for step in stretch), stretch[-1].after]):
        view = window.view(snapshot)
        ends, here = landings(view), index_of(view.player)
        seen.append((observe(view), allowed_actions(ends)[here]))
        if place < len(stretch):
            direction = stretch[place].direction
            if ends[direction, here] != index_of(leg.in_window(leg.cells[place])):
                return place
            done.append(
                (int(direction), REWARD_PER_STEP * int(move_costs(view, ends)[direction, here]), False)
            )
    return Demonstration.of(seen, done, True, frame=stretch[0].frame, area=start.position.area)
