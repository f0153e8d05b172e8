"""The fast layer: a py-trees behaviour tree that carries out subgoals.

Start at `tree.py`, which puts the branches together, and `runner.py`, which ticks them. The leaves are in
`skills/`. `reflexes/` answers what the game asks for, `subgoals/` has a subtree for each kind of subgoal, and
`navigation/` takes the player there. A user's own nodes come in by `extensions.py` and `added_branch.py`.
`frame_account.py` counts where the frames go.
"""
