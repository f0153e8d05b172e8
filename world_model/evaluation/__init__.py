"""Evaluating the world model on held-out clips. Start with `evaluator`.

`rollouts` runs the model, `reader` judges what it drew, and `strips` makes pictures of rollouts.
"""
