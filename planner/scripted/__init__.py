"""Planners of rules, which need no model. Start at `explorer.py`, the default one.

`walkthrough.py` follows the reference route. `random_planner.py` and `hints.py` are baselines that choose
from a model's menu. `upkeep/` heals, shops and trains for the first two. `command_file.py` gives the
commands of a file, and `recorded.py` the decisions of an earlier run.
"""
