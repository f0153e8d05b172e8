"""The emulator, observations and Gymnasium environments."""

import gymnasium

_FACTORIES = "tallgrass.experiments.environments"  # they span layers

gymnasium.register(
    "NavigateGrid-v0",
    entry_point=f"{__name__}.navigation.grid_env:NavigateGridEnv",
    vector_entry_point=f"{__name__}.navigation.grid_vector:NavigateGridVectorEnv",
)
gymnasium.register("BattleSim-v0", entry_point=f"{__name__}.battle.environment:BattleSimEnv")
gymnasium.register("Navigate-v0", entry_point=f"{_FACTORIES}:make_navigate")
gymnasium.register("Battle-v0", entry_point=f"{_FACTORIES}:make_battle")
gymnasium.register("Play-v0", entry_point=f"{_FACTORIES}:make_play")
gymnasium.register(
    "WorldModel-v0", entry_point="tallgrass.experiments.world_model.environment:make_world_model"
)
