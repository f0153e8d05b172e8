"""Ways out of a stranded save: what must come out of storage, and how to get a learner for a field move."""

from collections.abc import Iterator, Sequence

from ...bridge.creatures import Item, ItemRole, Move
from ...bridge.facts import has, holds, knows
from ...bridge.mechanics.hunts import Hunt, hunts
from ...bridge.mechanics.party_health import strongest
from ...bridge.mechanics.remedies import carried
from ...bridge.story import Deed
from ...bridge.subgoals import Buy, Catch, Deposit, Fetch, Sell, Store, Subgoal, Use, Withdraw
from ..base import Briefing, Situation
from ..knowledge import KnownWorld
from .option import OptionKind
from .trials import nearest_sellers, refusals
from .world import area_options, deed_options

BALLS = 8
MOST_HUNTS = 3
SPARE_PLACES = 4  # of the bag, which keys that are fetched on a guess do not take
LONG_SHOT = 3000  # steps: a dearer hunt waits, while what is left to do may bring a learner


def needed_from_storage(briefing: Briefing, situation: Situation, goal: Subgoal | None = None) -> list[Fetch]:
    """The stored items that teach a field move which the party lacks, and the keys that are needed now.

    A key is needed if it opens `goal`, or without one, a deed. With no backbone to say so, each key that
    the save came with is tried, once the player has been held up.
    """
    now, rules = situation.snapshot, briefing.rulebook
    stored = [one for one in carried(now.stored_items, rules, *ItemRole) if one.name not in now.bag]
    lessons = [
        item
        for item in stored
        if item.teaches and (ability := rules.moves[item.teaches].ability) and knows(ability) not in now.facts
    ]
    keys = [item for item in stored if item.role in (ItemRole.KEY, ItemRole.RIDE)]
    needed = _needed_keys(keys, briefing, situation, goal) if keys else []
    return [Fetch(item=item.name) for item in (*needed, *lessons)]


def _needed_keys(
    keys: list[Item], briefing: Briefing, situation: Situation, goal: Subgoal | None
) -> list[Item]:
    now, journal, deeds = situation.snapshot, situation.journal, briefing.backbone.deeds
    left_by_others = [item for item in keys if journal.last(Store(item=item.name)) is None]
    if goal is not None:
        same = [deed for deed in deeds if goal.until and deed.subgoal.until == goal.until]
        # Only the items count, since the caller has chosen the goal whatever else it needs.
        needs = tuple(term for deed in same[:1] for term in deed.needs if term.startswith(has("")))
        aim = Deed.model_construct(id="goal", about="", subgoal=goal, needs=needs)
        if (found := _keys_that_open(keys, [aim], situation)) or briefing.knows_story:
            return found
    if not briefing.knows_story:
        rules = briefing.rulebook
        lasting = sum(item.bulky and item.permanent for item in carried(now.bag, rules, *ItemRole))
        is_held_up = refusals(journal) or situation.ladder.setbacks
        return left_by_others if is_held_up and lasting < rules.bag_size - SPARE_PLACES else []
    undone = [deed for deed in deeds if not holds(deed.subgoal.until, now.facts)]
    if not any(one.awaited for one in deed_options(briefing, situation)):
        return _keys_that_open(keys, undone, situation)
    # The story can go on for now, so side deeds can wait, and so can what this run put away itself.
    awaited = [deed for deed in undone if not briefing.awaited.isdisjoint((*deed.subgoal.until, *deed.gives))]
    return _keys_that_open(left_by_others, awaited, situation)


def _keys_that_open(keys: Sequence[Item], aims: Sequence[Deed], situation: Situation) -> list[Item]:
    """A smallest set of the keys that opens as many of the aims as all of them do."""

    def opened(held: Sequence[Item], among: Sequence[Deed]) -> list[Deed]:
        extra = frozenset(has(item.name) for item in held)
        facts = situation.snapshot.facts | extra
        possible = [
            deed
            for deed in among
            if holds(deed.needs, facts)
            and not (isinstance(use := deed.subgoal, Use) and has(use.item) not in facts)
        ]
        reach = situation.reach.supposing(extra) if extra and possible else situation.reach
        return [deed for deed in possible if reach.to_subgoal(deed.subgoal) is not None]

    already = opened((), aims)
    if not keys or not (gained := opened(keys, [deed for deed in aims if deed not in already])):
        return []
    needed = list(keys)
    for key in keys:
        others = [one for one in needed if one is not key]
        needed = others if opened(others, gained) == gained else needed
    return needed


def learner_hunts(move: Move, briefing: Briefing, situation: Situation) -> list[tuple[Catch, Hunt]]:
    """The known ways to catch a creature that can learn the move, the cheapest first."""
    now, rules = situation.snapshot, briefing.rulebook
    able = {name for name, kind in rules.species.items() if move.name in kind.teachable}
    homes = KnownWorld(briefing, situation.journal, now).habitats(able)
    unspent = [home for home in homes if not (now.limits and home[0].id in now.limits.spent)]

    def catch(hunt: Hunt) -> Catch:
        species = able.intersection(one.species for one in hunt.table.encounters)
        return Catch(species=tuple(sorted(species)), area=hunt.area.id)

    return [(catch(one), one) for one in hunts(able, unspent, now, briefing.atlas, rules, situation.reach)]


def stored_learners(move: Move, briefing: Briefing, situation: Situation) -> list[Withdraw]:
    """The stored creatures that can learn the move: first those that know it, and then the strongest."""
    ranked = sorted(
        (all(known.name != move.name for known in one.moves), -one.level, index)
        for index, one in enumerate(situation.snapshot.stored)
        if move.name in briefing.rulebook.species[one.species].teachable
    )
    return [Withdraw(index=index) for _, _, index in ranked]


def ways_to_a_learner(move: Move, briefing: Briefing, situation: Situation) -> Iterator[Subgoal]:
    """The next step of each way to bring a learner of the move into the party, the best first."""
    now, rules = situation.snapshot, briefing.rulebook
    stored, found = stored_learners(move, briefing, situation), learner_hunts(move, briefing, situation)
    if any(hunt.effort > LONG_SHOT for _, hunt in found) and _can_wait(move, briefing, situation):
        found = [(catch, hunt) for catch, hunt in found if hunt.effort <= LONG_SHOT]
    if now.places_taken >= rules.party_size:
        yield from spare_members(briefing, situation) if stored or found else ()
        return
    yield from stored[:1]
    armed = bool(carried(now.bag, rules, ItemRole.CAPTURE))
    for catch, hunt in found[:MOST_HUNTS]:
        yield from [catch] if armed or hunt.area.preserve else _ways_to_balls(briefing, situation)


def _can_wait(move: Move, briefing: Briefing, situation: Situation) -> bool:
    species = briefing.rulebook.species
    if any(move.name in species[one.species].teachable for one in situation.snapshot.party):
        return True
    if briefing.knows_story:
        return any(one.awaited for one in deed_options(briefing, situation))
    return any(one.kind is OptionKind.EXPLORE for one in area_options(briefing, situation))


def spare_members(briefing: Briefing, situation: Situation) -> list[Deposit]:
    """The members that the party can do without, the weakest first."""
    now, moves = situation.snapshot, briefing.rulebook.moves
    idle = sorted(
        (one.level, place)
        for place, one in enumerate(now.party)
        if place != strongest(now) and not any(moves[known.name].ability for known in one.moves)
    )
    return [Deposit(member=place) for _, place in idle]


def room_for_a_gift(goal: Subgoal, briefing: Briefing, situation: Situation) -> list[Deposit]:
    """Deposits, if the goal is a talk with someone whose creature only goes to a party with room."""
    gift = briefing.atlas.gifts.get(getattr(goal, "thing", None) or "")
    is_full = situation.snapshot.places_taken >= briefing.rulebook.party_size
    known = briefing.knows_story or situation.journal.last(goal) is not None
    return spare_members(briefing, situation) if gift and gift.needs_place and is_full and known else []


def _ways_to_balls(briefing: Briefing, situation: Situation) -> Iterator[Subgoal]:
    """A purchase, or without the money for one, the sale of something that is good only for its price."""
    now, rules = situation.snapshot, briefing.rulebook
    sellers = nearest_sellers(briefing, situation, briefing.known_areas(situation.journal.areas_seen))
    offers = sorted(
        (steps + rules.items[name].price / 10, name, shop)
        for name, (steps, shop) in sellers.items()
        if rules.items[name].role is ItemRole.CAPTURE
    )
    for _, name, shop in offers:
        if count := min(BALLS, now.money // max(1, rules.items[name].price)):
            yield Buy(item=name, count=count, thing=shop)
            return
    goods = (one for one in carried(now.bag, rules, ItemRole.OTHER, ItemRole.TEACH) if not one.permanent)
    for item in sorted(goods, key=lambda item: -item.price) if offers else ():
        if item.price:
            yield Sell(item=item.name)
