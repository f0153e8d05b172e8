"""The network of `network.py` in numpy, so that playing needs no torch."""

import numpy as np
from numpy.typing import NDArray

from ...envs.navigation.grid_rules import CELLS, NEXT, index_of
from ...envs.navigation.observation import PLANES, terrain_planes
from ...envs.navigation.view import View
from ..training.policy_file import Weights
from .architecture import AHEAD, FAR, LOG_FAR, MAX_LOG_COST, SWEEPS_PER_CHECK

# Indexed [direction, cell index]: the cell, and the one ahead of it.
_PAIRS = np.stack(np.broadcast_arrays(np.arange(CELLS), NEXT), axis=-1)


def action_logits(weights: Weights, view: View) -> NDArray[np.float32]:
    """The policy's unmasked logits for a player on each cell, indexed [cell index, action]."""
    totals = _iterate(_move_costs(weights, view), index_of(view.waypoint))
    best = totals.min(axis=0, keepdims=True)
    distance = np.minimum(best, FAR)
    features = np.concatenate([np.exp(best - totals), distance / FAR, np.log1p(distance) / LOG_FAR])
    return features.T @ weights["action_weight"].T + weights["action_bias"]


def _move_costs(weights: Weights, view: View) -> NDArray[np.float32]:
    cells = np.zeros((CELLS + 1, PLANES), np.float32)  # the index NOWHERE finds the extra, blank one
    cells[:CELLS] = terrain_planes(view).reshape(PLANES, CELLS).T
    hidden = cells.take(_PAIRS, axis=0).reshape(len(NEXT), CELLS, 2 * PLANES) @ weights["pair_weight"]
    hidden += weights["pair_bias"]
    np.maximum(hidden, 0, out=hidden)
    log_costs = hidden @ weights["cost_weight"] + weights["cost_bias"]
    return np.exp(np.minimum(log_costs[..., 0], MAX_LOG_COST))


def _iterate(costs: NDArray[np.float32], waypoint: int) -> NDArray[np.float32]:
    """Value iteration to its fixed point. Returns the costs to go, indexed [direction, cell index]."""
    # The last row is each cell's ceiling, so that one reduction finishes a sweep.
    choices = np.full((len(costs) + 1, CELLS), FAR, np.float32)
    choices[-1, waypoint] = 0
    totals, values = choices[:-1], choices[-1].copy()
    for _ in range(0, CELLS, SWEEPS_PER_CHECK):
        before = values.tobytes()
        for _ in range(SWEEPS_PER_CHECK):
            np.add(values.take(AHEAD), costs, out=totals)
            np.minimum.reduce(choices, axis=0, out=values)
        if values.tobytes() == before:
            break
    return values.take(AHEAD) + costs
