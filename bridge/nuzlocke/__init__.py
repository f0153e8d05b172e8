"""Nuzlocke rules: a creature that faints is dead, and only an area's first encounter may be caught.

Start at `referee.py`, which judges a game from its snapshots. Its state is in `bridge/ledger.py`, and
`roster.py` tells the creatures apart. `game.py` masks a game, so that the layers see only what is allowed.
`clauses.py` has the optional rules, and `team.py` says what is worth catching.
"""
