"""Field moves: teaching them, and getting a creature that can learn them."""

from ....bridge.creatures import Item, ItemRole, Move
from ....bridge.facts import knows
from ....bridge.mechanics.party_health import fighters, strongest
from ....bridge.subgoals import Use
from ...options.party import learners
from ...options.stranded import needed_from_storage, room_for_a_gift, ways_to_a_learner
from ...options.world import deed_options
from .teaching import STRONG_MOVE
from .trip import Proposals, Trip

SMALL_LOSS = 0.05  # the share of its moves' worth that a fighter may give up for a field move
GIFT_DETOUR = 600  # steps


def field_moves(trip: Trip) -> Proposals:
    """What the goal needs from storage, and the abilities that the planner asks for and the bag teaches."""
    briefing, situation = trip.briefing, trip.situation
    for fetch in needed_from_storage(briefing, situation, trip.goal if trip.needs.knows_keys else None):
        move = trip.rules.moves.get(trip.rules.items[fetch.item].teaches or "")
        if move is None or move.ability in trip.needs.abilities:
            yield fetch, "The way on needs it."
    for item in trip.carried(ItemRole.TEACH):
        move = trip.rules.moves[item.teaches or ""]
        if (
            move.ability
            and move.ability in trip.needs.abilities
            and knows(move.ability) not in trip.now.facts
        ):
            yield from _ways_to_learn(trip, item, move)
    yield from ((one, "The gift needs a place.") for one in room_for_a_gift(trip.goal, briefing, situation))


def _ways_to_learn(trip: Trip, item: Item, move: Move) -> Proposals:
    """Such a move is never forgotten, so a weak one goes to a fighter only if nobody else can be had."""
    party, why = trip.now.party, f"Nobody in the party knows {move.name}."
    able, strong = (
        sorted(learners(move, trip.now, trip.rules), key=lambda at: party[at].level),
        fighters(trip.now),
    )
    welcome = [
        at for at in able if at in strong and trip.forecaster.taught(party[at], move.name)[1] > -SMALL_LOSS
    ]
    for place in (
        *(welcome[::-1] if move.power >= STRONG_MOVE else ()),
        *(at for at in able if at not in strong),
    ):
        yield Use(item=item.name, member=place), why
    for place in welcome if trip.profile.spare_slot else ():
        if not any(trip.rules.moves[known.name].ability for known in party[place].moves):
            yield Use(item=item.name, member=place), why
    # The next one might count as a fighter too, and making room for it might store a learner.
    full = trip.now.places_taken >= trip.rules.party_size
    enough = len(able) > 1 or (full and any(at != strongest(trip.now) for at in able))
    if not (enough or (able and move.power >= STRONG_MOVE)):
        yield from _new_learner(trip, move, f"{why} It takes one that can learn it.")
    for place in able:
        yield Use(item=item.name, member=place), why


def _new_learner(trip: Trip, move: Move, why: str) -> Proposals:
    has_room = trip.now.places_taken < trip.rules.party_size
    for option in deed_options(trip.briefing, trip.situation) if has_room else ():
        gift, errand = option.deed and option.deed.gift, option.subgoal
        able = gift and move.name in trip.rules.species[gift.species].teachable
        if able and trip.detour(errand) < GIFT_DETOUR and trip.is_safe(errand):
            yield errand, why
    yield from ((one, why) for one in ways_to_a_learner(move, trip.briefing, trip.situation))
