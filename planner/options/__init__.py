"""Options: the candidate subgoals of a situation. Start at `listing.py`, which lists them and makes the menu.

`world.py`, `party.py` and `trials.py` are the built-in sources, and `custom.py` takes a user's own.
"""

from .custom import OptionSource, option_source, option_sources_of
from .listing import list_options, menu
from .option import Option, OptionKind

__all__ = [
    "Option",
    "OptionKind",
    "OptionSource",
    "list_options",
    "menu",
    "option_source",
    "option_sources_of",
]
