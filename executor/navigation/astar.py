"""A* inside one window, with the Manhattan distance as its heuristic."""

import heapq

from ...bridge.controls import Direction
from ...envs.navigation.grid_rules import NOWHERE, cell_at, index_of, move_costs, move_destinations
from ...envs.navigation.view import View


def cheapest_moves(view: View) -> list[Direction] | None:
    """The moves of a cheapest path from the player to the waypoint, or None if there is none."""
    table = move_destinations(view)
    ends, costs = table.T.tolist(), move_costs(view, table).T.tolist()
    start, goal = index_of(view.player), index_of(view.waypoint)
    goal_x, goal_y = view.waypoint
    spent = {start: 0}
    came_by: dict[int, tuple[int, int]] = {}
    frontier = [(0, 0, start)]
    while frontier:
        _, _, here = heapq.heappop(frontier)
        if here == goal:
            moves = []
            while here != start:
                here, direction = came_by[here]
                moves.append(Direction(direction))
            return moves[::-1]
        for direction, end in enumerate(ends[here]):
            cost = spent[here] + costs[here][direction]
            if end != NOWHERE and (end not in spent or cost < spent[end]):
                spent[end], came_by[end] = cost, (here, direction)
                x, y = cell_at(end)
                left = abs(goal_x - x) + abs(goal_y - y)
                heapq.heappush(frontier, (cost + left, left, end))
    return None
