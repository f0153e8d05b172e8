"""Runs a planner during a playthrough. Start at `runner.py`, whose `step` is called before each tick.

`state.py` is what it saves, and `features.py` what an ablation can switch off. `prediction.py` lets a slow
planner work ahead. `ladder.py` escalates when a planner gets nowhere, and `stuck_detector.py` ends the run.
`plans.py` works through a plan of commands.
"""
