"""Subgoal-v0, in which an episode is one skill of the tree and the actions are buttons.

Start at `episode.py`: a `SkillEpisode` has a goal, judges the presses, and names the expert's. The tree runs
the same episodes when a policy presses for it. `field.py`, `menus.py` and `text.py` have the kinds.
`goals.py` and `observation.py` are what a policy is shown, and `environment.py` is the Gymnasium interface.
"""
