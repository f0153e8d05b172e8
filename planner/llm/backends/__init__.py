"""One backend for each kind of server. A backend makes one attempt, and knows nothing of menus or retries.

`base.py` has the protocol, `sdk.py` the base class for those that use Pydantic AI, and `history.py` their
messages. A new provider is listed in `../config.py` and made in `../pool.py`, which imports a backend on
demand since the libraries load slowly. An OpenAI-compatible server needs no new one.
"""
