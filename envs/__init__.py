"""The emulator, observations and Gymnasium environments."""

import gymnasium

gymnasium.register("NavigateGrid-v0", entry_point=f"{__name__}.grid_env:NavigateGridEnv")
