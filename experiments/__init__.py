"""Everything that puts the layers together: playthroughs, studies and evaluations.

Start at `api.py`, the Python API. `settings.py` declares a run's options, `agent.py` builds the agent from
them, and `run/` plays it and writes its folder. `replay/` checks, audits and films a finished run. `study/`
compares many runs, with `baselines/` as the flat agents to compare against. `evaluation/` scores one layer by
itself. `demonstrations/` and `drills.py` turn runs into training data, `environments.py` builds the Gymnasium
environments that need an emulator, and `world_model/` has the world model's experiments.
"""
