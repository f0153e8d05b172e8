"""How healthy the party is, measured in one way for the planners and the tree."""

from ..creatures import Creature, Effect, Rulebook, Status
from ..snapshot import Snapshot

WORN_OUT = 0.3  # below this `party_health` the tree ends a subgoal, so that the planner can heal
TIRED = 0.7  # the same under Nuzlocke rules


def attack_pp(creature: Creature, rulebook: Rulebook) -> tuple[int, int]:
    """The PP left in the creature's attacks, and what they hold when full."""
    attacks = [
        known
        for known in creature.moves
        if (move := rulebook.moves[known.name]).power and move.effect is not Effect.SACRIFICE
    ]
    return sum(known.pp for known in attacks), sum(known.max_pp for known in attacks)


def strongest(snapshot: Snapshot) -> int:
    """The place of the party member that does the fighting."""
    return max(range(len(snapshot.party)), key=lambda member: snapshot.party[member].level)


def party_health(snapshot: Snapshot, rulebook: Rulebook) -> float:
    """From 0 to 1: how much fighting the strongest member has left in it, by HP, status and PP."""
    if not snapshot.party:
        return 1.0
    creature = snapshot.party[strongest(snapshot)]
    left, full = attack_pp(creature, rulebook)
    # Half of the PP is as good as all of it.
    share = min(creature.hp / creature.max_hp, 2 * left / full if full else 1.0)
    handicap = {Status.NONE: 1.0, Status.FROZEN: 0.0}.get(creature.status, 0.6)
    return share * handicap
