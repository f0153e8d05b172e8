"""The battle environments: Battle-v0 on the emulator, and BattleSim-v0 on a simulator.

Start at `environment.py`. One class serves both, over an `Arena`: `cartridge_arena.py` or `simulator.py`.
`scenarios.py` samples episodes, `actions.py` and `observation.py` are the spaces, and `nuzlocke.py` is the
variant in which a faint is a death. `invented.py` and `invented_moves.py` generate games to train on.

The observation's features come from `damage_cache.py`, `effect_features.py` and `forecast.py`. The simulator
itself is in `bridge/simulation`.
"""
