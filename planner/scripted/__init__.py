"""Planners of rules, which need no model. Start at `scout.py`, the core of the default one in `explorer.py`.

`walkthrough.py` follows the reference route. `random_planner.py` and `hints.py` are baselines that choose
from a model's menu. `upkeep/` has the rules for healing, shopping and training. `command_file.py` gives the
commands of a file, and `recorded.py` the decisions of an earlier run.
"""
