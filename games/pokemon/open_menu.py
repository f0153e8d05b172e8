"""The menu that is open, in the form that both games' `ram/open_menu.py` read it into."""

from collections.abc import Iterable
from typing import NamedTuple

CANCEL = "CANCEL"  # the row that ends a scrolling list
MOST_AMOUNTS = 10  # that are listed for "How many?"


class OpenMenu(NamedTuple):
    """The entries of a menu, row by row, and where the cursor finds them."""

    entries: tuple[str, ...] = ()
    first_row: int = 0  # the value of `Pad.row` on the first entry
    columns: int = 1


def listing(names: Iterable[str]) -> OpenMenu:
    """A whole scrolling list."""
    return OpenMenu((*names, CANCEL))


def amounts(most: int) -> OpenMenu:
    """The box that asks how many, as a menu whose first entry is one."""
    return OpenMenu(tuple(f"×{count}" for count in range(1, min(most, MOST_AMOUNTS) + 1)))
