"""Getting the player to a destination, one short skill a round.

Start at `travel.py`, which is the subtree. `routing.py` plans the route and its detours to locks and
switches, `walking.py` follows it, `supplies.py` uses what speeds it up, and `escaping.py` skips the walk out
of a cave. The executor does the search.
"""
