"""Options: the candidate subgoals of a situation. Start at `listing.py`, which lists them and makes the menu.

`world.py` and `party.py` are the sources, and `wording.py` gives each option its label.
"""

from .listing import list_options, menu

__all__ = ["list_options", "menu"]
