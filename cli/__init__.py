"""The `tallgrass` command. Start at `main.py`, which lists the commands.

`runs/` has those that play and inspect runs, and `learning/` those that train and score models. `options.py`
has the options that they share. A command only parses and prints: the work is in `experiments/`, and is
imported when the command runs, so that `--help` is quick.
"""
