"""Teaching: using what is in the bag to make a fighter better for good."""

from ....bridge.creatures import Creature, Item, ItemRole
from ....bridge.mechanics.party_health import fighters
from ....bridge.mechanics.remedies import worth_holding
from ....bridge.subgoals import Use
from .trip import Proposals, Trip

WORTH_TEACHING = 0.03  # the share by which a set of moves must gain
STRONG_MOVE = 80  # a move that can never be forgotten must have this power to go to one who fights


def lesson_gain(trip: Trip, member: Creature, item: Item) -> float:
    """The share by which the item's move would improve the member's. 0 if it should not be taught."""
    move = trip.rules.moves.get(item.teaches or "")
    if move is None or not move.power or move.name not in trip.rules.species[member.species].teachable:
        return 0.0
    if move.ability and move.power < STRONG_MOVE:
        return 0.0
    gain = trip.forecaster.taught(member, move.name)[1]
    return gain if gain > WORTH_TEACHING else 0.0


def schooled(trip: Trip, member: Creature) -> Creature:
    """The member as `improvements` would leave it."""
    for item in trip.carried(ItemRole.TEACH):
        if lesson_gain(trip, member, item):
            member = trip.forecaster.taught(member, item.teaches or "")[0]
    return member


def improvements(trip: Trip) -> Proposals:
    """Lessons, the strongest member's first; items to hold; and items that make a fighter evolve."""
    party, places = trip.now.party, fighters(trip.now)
    lessons = [
        (party[place].level, gain, item.name, place)
        for item in trip.carried(ItemRole.TEACH)
        for place in places
        if (gain := lesson_gain(trip, party[place], item))
    ]
    for _, _, name, place in sorted(lessons, reverse=True):
        yield (
            Use(item=name, member=place),
            f"{trip.rules.items[name].teaches} is better than a move that it has.",
        )
    for place in places:
        for item in trip.carried(ItemRole.HOLD, ItemRole.EVOLVE):
            evolves = item.name in trip.rules.species[party[place].species].evolves_with
            if evolves or worth_holding(party[place], item, trip.rules):
                yield Use(item=item.name, member=place), f"{item.name} does no good in the bag."
