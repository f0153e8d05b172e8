"""The tools of a capable planner: `act`, `lookup` and `note`. Language models and MCP clients share them.

Start at `toolbox.py`, which declares the tools and answers a call. `observation.py` writes what the planner
sees, with `reports.py` for how its last plan went and `defeat.py` for a lost battle. `lookup.py` finds what a
query names, and `entries.py` describes each such thing. `client_planner.py` stands in for an MCP client.
"""
