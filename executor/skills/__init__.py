"""The skill policy: one network that presses the buttons for any of the tree's ten skills, from the screen.

`policies.py` has what plays, and `network.py` the SB3 policy. `labels.py`, `dagger.py` and `task.py` train it
on Subgoal-v0, whose situations `scenes.py` sets up. `walks.py` cuts a route into goals on the screen.
"""
