"""Getting the player to a destination, one short skill a round.

Start at `travel.py`, which is the subtree. `routing.py` plans the route and its detours to locks and
switches, `walking.py` follows it, and `supplies.py` uses what speeds it up. The executor does the search.
"""
