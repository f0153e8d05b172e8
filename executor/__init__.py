"""The executor layer: route search, and the policies that walk and fight. The behaviour tree calls them.

`pathfinding/` plans a route across the world and cuts it into waypoints (start at `router.py`). `navigation/`
has the walkers that reach each waypoint, and `battle/` the battlers that choose each battle action:
rule-based baselines and learned networks. `training/` trains those networks.
"""
