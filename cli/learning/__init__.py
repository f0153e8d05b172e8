"""The commands that train and score models.

`train.py` trains a policy through a curriculum, and `evaluate.py` scores one. `dataset.py` makes datasets of
runs, and `imitate.py` has `imitate` and `compare-learning`. `world_model.py` has the `world-model` commands.
"""
