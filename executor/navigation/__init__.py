"""Choosing each step towards a waypoint. Start with `walkers`: the `Walker` protocol and every walker.

- `astar`: the classical baseline's search.
- The learned policy: `network` (torch, for training), `inference` (numpy, for playing), their shared
  `architecture`, and `weights`, the file format.
- Its training: `task`, `imitation`, `evaluation` and curriculum.toml.
- `waypoints`: goals and waypoints for Navigate-v0.
"""
