"""Exact shortest-path costs inside a window, in steps. They are infinite where there is no path."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .grid_rules import CELLS, NOWHERE, index_of, move_costs, move_destinations
from .view import View


def _graph(view: View) -> csr_array:
    ends = move_destinations(view)
    moves = np.nonzero(ends != NOWHERE)
    return csr_array((move_costs(view, ends)[moves], (moves[1], ends[moves])), shape=(CELLS, CELLS))


def costs_from_player(view: View) -> NDArray[np.float64]:
    """The cost from the player to each cell, by cell index."""
    return dijkstra(_graph(view), indices=index_of(view.player))


def costs_to_waypoint(view: View) -> NDArray[np.float64]:
    """The optimal cost to the waypoint after each first move, indexed [cell index, direction]."""
    ends = move_destinations(view)
    left = dijkstra(_graph(view).T, indices=index_of(view.waypoint))
    return np.where(ends == NOWHERE, np.inf, move_costs(view, ends) + left[ends]).T
