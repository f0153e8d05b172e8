"""A guard against errands that undo each other, such as a deposit and a withdrawal."""

from collections import Counter
from itertools import groupby, takewhile

from ....bridge.subgoals import Buy, Deposit, Discard, Fetch, Heal, Lead, Sell, Store, Withdraw
from ...memory.journal import Journal

_REVERSIBLE = (Buy, Sell, Discard, Store, Fetch, Deposit, Withdraw, Lead)


def kinds_in_a_loop(journal: Journal) -> frozenset[str]:
    """The kinds of errand that have gone round in a circle since anything else was done.

    That is so once two errands that can be undone have each come back after another.
    """
    latest = (one.subgoal for one in reversed(journal.recent))
    errands = takewhile(lambda one: isinstance(one, (*_REVERSIBLE, Heal)), latest)
    turns = Counter(one for one, _ in groupby(one for one in errands if not isinstance(one, Heal)))
    is_loop = sum(times > 1 for times in turns.values()) > 1
    is_loop |= any(isinstance(one, Lead) for one in turns) and _swaps_back(journal)
    return frozenset(one.kind for one in turns if is_loop)


def _swaps_back(journal: Journal) -> bool:
    """A swap is its own undoing, so the same one three times in a row is a loop too."""
    last = [one.subgoal for one in journal.recent[-3:]]
    return len(last) == 3 and isinstance(last[0], Lead) and len(set(last)) == 1
