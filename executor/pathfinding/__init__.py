"""Route search across the whole world. Start at `router.py`.

`graph.py` makes one graph of every tile, with `ice.py` adding slides. `edge_costs.py` weighs its edges by
what is open now, and `sight.py` by the trainers to avoid. Dijkstra's algorithm then gives the cost to a goal
from everywhere (`router.py`), or from the player to everything (`reach.py`, for planners).
`interaction_tiles.py` turns a subgoal into goal tiles, and `segments.py` cuts a route into the waypoints that
a walker is given. `levers.py` and `boulders.py` solve puzzles of switches and boulders.
"""
