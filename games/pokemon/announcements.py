"""What the battle text of both games says that the foe does."""

import re

from ..staging import SWITCH

_MOVE = re.compile(r"Enemy [^!]+? used ([^!]+)!")
_ITEM = re.compile(r"\bused ([^!]+) on [^!]+!")  # the player's items are announced without a creature


def announced(text: str) -> str | None:
    """See `BattleWitness.announced`."""
    if found := _ITEM.search(text) or _MOVE.search(text):
        return found[1]
    return SWITCH if re.search(r"\bwith ?-? ?drew\b", text) else None
