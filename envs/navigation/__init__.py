"""The navigation environments: walking to a waypoint inside a 15x15 window of tiles.

Start at `view.py`, what a walker is shown, and `grid_rules.py`, how it moves. `observation.py` encodes a view
for a network. `grid_env.py` is NavigateGrid-v0, which needs no emulator: its episodes come from
`grid_tasks.py` and `grid_layouts.py`, and `grid_vector.py` is its vectorised form. `navigate_env.py` is
Navigate-v0, on the emulator. `screen_goal.py` is the observation of a walker that sees only pixels.
"""
