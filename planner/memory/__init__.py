"""What a planner remembers. Start at `journal.py`, the episodic memory of one run.

`intention.py` is the subgoal that it is committed to, and `leads.py` finds clues in what was heard.
`graph.py` stores knowledge across runs, and `guide.py` retrieves passages from notes on the game.
`plans.py` has plans of commands, and the reports on them.
"""
