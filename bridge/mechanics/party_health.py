"""How healthy the party is, measured in one way for the planners and the tree."""

from ..creatures import Creature, Effect, Rulebook, Status
from ..snapshot import Snapshot

# Below each `party_health` the tree ends a subgoal, so that the planner can heal.
WEAK, WORN_OUT = 0.5, 0.3
SPENT = 0.12  # even under an order to press on
TIRED = 0.7  # under Nuzlocke rules
FIGHTER_LEVEL = 0.7  # of the party's highest level: a member below it only comes along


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


def fighters(snapshot: Snapshot) -> list[int]:
    """The places of the members that are strong enough to share the fighting, the strongest first."""
    party = snapshot.party
    ranked = sorted(range(len(party)), key=lambda place: -party[place].level)
    return [place for place in ranked if party[place].level >= FIGHTER_LEVEL * party[ranked[0]].level]


def creature_health(creature: Creature, rulebook: Rulebook) -> float:
    """From 0 to 1: how much fighting it has left in it, by HP, status and PP."""
    left, full = attack_pp(creature, rulebook)
    # Half of the PP is as good as all of it.
    share = min(creature.hp / creature.max_hp, 2 * left / full if full else 1.0)
    handicap = {Status.NONE: 1.0, Status.FROZEN: 0.0}.get(creature.status, 0.6)
    return share * handicap


def party_health(snapshot: Snapshot, rulebook: Rulebook) -> float:
    """The `creature_health` of the strongest member, or of a fighter in front if that is lower."""
    if not snapshot.party:
        return 1.0
    best = snapshot.party[strongest(snapshot)]
    health, first = creature_health(best, rulebook), snapshot.party[0]
    if first is best or first.level < FIGHTER_LEVEL * best.level:
        return health
    return min(health, creature_health(first, rulebook))
