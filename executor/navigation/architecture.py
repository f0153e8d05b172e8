"""The navigation network's sizes and constants, shared by its torch and numpy forms."""

import math

import numpy as np

from ...bridge.controls import Direction
from ...envs.navigation.grid_rules import CELLS, NEXT, NOWHERE
from ...envs.navigation.observation import ACTIONS, PLANES

HIDDEN = 24
FEATURES = len(Direction) + 2  # how near each move comes to the best; the distance, plain and as a log
FAR = 1000.0  # the value of a cell with no way to the waypoint; no real way costs as much
LOG_FAR = math.log1p(FAR)
MAX_LOG_COST = 20.0  # keeps costs finite
SWEEPS_PER_CHECK = 6  # looking for the fixed point costs as much as a sweep

# Indexed [direction, cell index]. A move off the window stays where it is, so it never lowers a value.
AHEAD = np.where(NEXT == NOWHERE, np.arange(CELLS), NEXT)
INSIDE = (NEXT != NOWHERE)[..., None].astype(np.float32)

# The tensors of a policy file. The critic is needed only in training, and is left out.
SHAPES = {
    "pair_weight": (len(Direction), 2 * PLANES, HIDDEN),
    "pair_bias": (len(Direction), 1, HIDDEN),
    "cost_weight": (len(Direction), HIDDEN, 1),
    "cost_bias": (len(Direction), 1, 1),
    "action_weight": (ACTIONS, FEATURES),
    "action_bias": (ACTIONS,),
}
