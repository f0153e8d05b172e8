"""Language models: where they are served, calling them, and reading a choice or tool calls from the reply.

Start at `pool.py`, which makes a run's clients. `client.py` waits out a server's faults, `backends/` speaks
each provider's protocol, and `choices.py` parses replies and asks again. `config.py` lists the providers.
`tool_planner.py` is the planner that calls tools, with its memory in `context.py`. `menu_planner.py` picks
from the menu, with its prompts in `prompting/`, and `battle_planner.py` picks attacks.
"""
