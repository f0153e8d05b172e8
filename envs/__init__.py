"""The emulator and the Gymnasium environments. Importing this package registers their ids.

    id               runs on      class
    NavigateGrid-v0  NumPy        navigation/grid_env.py
    Navigate-v0      emulator     navigation/navigate_env.py
    BattleSim-v0     simulator    battle/environment.py
    Battle-v0        emulator     battle/environment.py
    Subgoal-v0       emulator     skills/environment.py
    Play-v0          emulator     play.py
    WorldModel-v0    world model  world_model/walks.py, made by experiments/world_model/environment.py

Start at `play.py`, the simplest. `emulator/` wraps PyBoy. `session.py` is the emulator as an environment uses
it, and `start_state_cache.py` holds the states that episodes start from. `frames.py` makes pixel
observations, and `wrappers.py` lets the Nuzlocke referee watch raw presses.
"""

import gymnasium

_FACTORIES = "tallgrass.experiments.environments"  # they need route search and a battler, from higher layers

gymnasium.register(
    "NavigateGrid-v0",
    entry_point=f"{__name__}.navigation.grid_env:NavigateGridEnv",
    vector_entry_point=f"{__name__}.navigation.grid_vector:NavigateGridVectorEnv",
)
gymnasium.register("BattleSim-v0", entry_point=f"{__name__}.battle.environment:BattleSimEnv")
gymnasium.register("Navigate-v0", entry_point=f"{_FACTORIES}:make_navigate")
gymnasium.register("Battle-v0", entry_point=f"{_FACTORIES}:make_battle")
gymnasium.register("Subgoal-v0", entry_point=f"{_FACTORIES}:make_subgoal")
gymnasium.register("Play-v0", entry_point=f"{_FACTORIES}:make_play")
gymnasium.register(
    "WorldModel-v0", entry_point="tallgrass.experiments.world_model.environment:make_world_model"
)
