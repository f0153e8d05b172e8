"""Reflexes: what the tree does when the game asks for something, whatever the subgoal.

Start at `branches.py`, which lists them by priority. The other files make their choices.
"""
