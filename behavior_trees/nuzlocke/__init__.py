"""Nuzlocke rules in the tree. Start at `rules.py`, which the runner is handed.

`branch.py` has the branches that it adds, and `masks.py` what it forbids.
"""
