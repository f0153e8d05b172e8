"""The command language, which models, MCP clients, the console and `commands:FILE` all speak.

Start at `grammar.py`, which parses a line. `names.py` matches typed names, and `targets.py` finds what they
name among what is known. `resolver.py` turns a command into subgoals, with `items.py` for the bag and the
party, and `standing_orders.py` for `orders`. `ways.py` says what shuts a way, `changes.py` what a
command changed, and `spelling.py` writes a subgoal as a command. `runtime/plans.py` runs a plan of commands.
"""
