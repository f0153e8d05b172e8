"""The rest of a battle without its luck: each member trades mean blows until it falls."""

from collections.abc import Sequence
from typing import NamedTuple

MOST_TURNS = 20.0


class Trade(NamedTuple):
    """A member against one foe, at the HP that the foe has now."""

    turns: float  # to win
    harm: float  # a turn's, as a share of the member's full HP
    faster: bool

    def lasts(self, health: float) -> float:
        """How many turns the member should get before it falls."""
        if health <= 0:
            return 0.0
        return min(MOST_TURNS, max(0.0, health / self.harm + (0.5 if self.faster else -0.4)))


def forecast(
    health: Sequence[float], foes: Sequence[float], trades: Sequence[Sequence[Trade]], member: int
) -> float:
    """The party's HP after a win or, below zero, the foes' after a loss, in creatures' worth.

    `member` fights first. `trades` has a row for each foe, with an entry for each member.
    """
    standing = {place: share for place, share in enumerate(health) if share > 0}
    for number, row in enumerate(trades):
        left = 1.0
        while left:
            if not standing:
                return -left * foes[number] - sum(foes[number + 1 :])
            if member not in standing:
                member = max(standing, key=lambda place: row[place].lasts(standing[place]) / row[place].turns)
            trade = row[member]
            needed, turns = left * trade.turns, trade.lasts(standing[member])
            if turns < needed:
                left -= turns / trade.turns
                del standing[member]
            else:
                standing[member] -= max(0.0, needed - trade.faster) * trade.harm
                standing[member], left = max(0.01, standing[member]), 0.0
    return sum(standing.values())
