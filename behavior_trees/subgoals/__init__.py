"""The branch that carries out the subgoal in hand.

Start at `branch.py`. `errands.py` and `hunting.py` have the subtrees for the built-in kinds, and
`termination.py` decides when a subgoal ends: its test, its frame budget, its retries and its failures.
`chores.py` has what they may need done first, and `manual.py` the branches for `choose` and `press`.
"""
