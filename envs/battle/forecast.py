"""A deterministic rollout of the rest of a battle with expected damage, as a feature of the observation."""

from collections.abc import Sequence
from typing import NamedTuple

MAX_TURNS = 20.0


class Trade(NamedTuple):
    """The expected exchange of damage between a member and a foe, at the HP that the foe has now."""

    turns: float  # to win
    harm: float  # damage taken in a turn, as a share of the member's full HP
    faster: bool

    def lasts(self, health: float) -> float:
        """How many turns the member is expected to get before it faints, from this share of its HP."""
        if health <= 0:
            return 0.0
        return min(MAX_TURNS, max(0.0, health / self.harm + (0.5 if self.faster else -0.4)))


def forecast(
    health: Sequence[float], foes: Sequence[float], trades: Sequence[Sequence[Trade]], member: int
) -> float:
    """The battle's expected margin, in creatures' worth of HP: the party's left, or minus the foes' left.

    `health` and `foes` are shares of full HP. `trades` has a row for each foe, with an entry for each member.
    `member` fights first, and each member fights until it faints.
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
