"""Cutting a route's segment down to a walk whose end is on the screen."""

from ...bridge.game import CursorGame
from ...bridge.snapshot import Snapshot
from ...envs.navigation.grid_rules import cell_at, index_of, move_destinations
from ...envs.skills.field import Reaching
from ...envs.skills.goals import SIGHT
from ..navigation.astar import cheapest_moves
from ..pathfinding.segments import SegmentWindow


def next_walk(game: CursorGame, now: Snapshot, window: SegmentWindow, most_steps: int) -> Reaching | None:
    """The episode for the first steps to the window's waypoint. None if there is no way to it now."""
    view = window.view(now)
    ends, (x, y), path = move_destinations(view), view.player, [view.player]
    for direction in (cheapest_moves(view) or ())[:most_steps]:
        cell = cell_at(ends.item(direction, index_of(path[-1])))
        if max(abs(cell[0] - x), abs(cell[1] - y)) > SIGHT:
            break
        path.append(cell)
    return Reaching(game, window.view, path[-1], len(path) - 1) if len(path) > 1 else None
