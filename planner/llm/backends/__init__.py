"""One backend for each kind of server. A backend makes one attempt, and knows nothing of menus or retries.

`base.py` has the protocol. The libraries are slow to import, so `pool.py` imports a backend on demand.
"""
