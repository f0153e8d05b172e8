"""The `tallgrass` command. Start at `main.py`, which lists the commands.

`runs/` has those that play or inspect a run, and `learning/` those that train and evaluate. `options.py`
makes the options of a run from `Settings`. A command only parses and prints: the work is in `experiments/`.
"""
