"""Upkeep: how scripted planners look after the party and the bag. Start at `preparation.py`.

`profiles.py` has the settings for the explorer, the route and Nuzlocke rules. `trip.py` is the way to the
planner's goal, with its battles and the cost of each detour. The other modules propose subgoals for a trip:

- `recovery.py`: healers and medicine
- `packing.py` and `shopping.py`: room in the bag, money and purchases
- `teaching.py` and `abilities.py`: moves for battle, and for the way on
- `finds.py`: items and gifts that are worth their detour
- `readiness.py`: the cheapest way to a likely win, from `training.py`, `recruiting.py`, `raising.py` and
  the shops

`loops.py` bars the errands that have begun to undo each other.
"""
