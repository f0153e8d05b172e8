"""The commands that train and score models, one to a file.

`train.py` trains a policy through a curriculum, and `evaluate.py` scores one. `dataset.py` makes datasets of
runs, and `imitate.py` learns from them. `world_model.py` has the `world-model` commands.
"""
