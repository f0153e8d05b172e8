"""Language models: where they are served, calling them, and reading a choice from the reply.

Start at `pool.py`, which makes a run's clients. `client.py` waits out a server's faults, `backends/` speaks
each provider's protocol, and `choices.py` parses replies and asks again.
"""
