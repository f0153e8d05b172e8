"""The explorer's upkeep: rules that keep the party healthy, stocked and able to use field moves.

Each rule picks one of the listed options, or returns None. The first of `RULES` to pick wins.
"""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from ....bridge.creatures import ItemRole
from ....bridge.mechanics.party_health import WORN_OUT, party_health, strongest
from ....bridge.mechanics.remedies import carried, free_places
from ....bridge.outcomes import Cause
from ....bridge.subgoals import Buy, Catch, Deposit, Discard, Lead, Store, Use
from ...base import Briefing, Situation
from ...memory.journal import Journal
from ...options.option import Option, OptionKind
from ...options.party import learners, unlearned_abilities
from ...options.trials import purchases, refusals
from ...options.world import deed_options
from .teaching import STRONG_MOVE

# Below each `party_health`, the most steps that it is worth walking to a healer.
HEALER_WALKS = ((0.5, 150), (0.8, 40))
SHOP_WALK = 45
FEW = 2  # healing items


class Pick(NamedTuple):
    """An option that a rule chose, and why."""

    option: Option
    reason: str


Rule = Callable[[Sequence[Option], Briefing, Situation], Pick | None]


def lead_with_strongest(options: Sequence[Option], briefing: Briefing, situation: Situation) -> Pick | None:
    leads = (option for option in options if isinstance(option.subgoal, Lead))
    return next((Pick(option, "The strongest should fight first.") for option in leads), None)


def recover(options: Sequence[Option], briefing: Briefing, situation: Situation) -> Pick | None:
    """Goes to a healer, from further away the weaker the party is, or else uses medicine."""
    health = party_health(situation.snapshot, briefing.rulebook)
    recent = situation.journal.recent
    if recent and recent[-1].cause is Cause.WORN_OUT:
        health = min(health, WORN_OUT / 2)
    healer = next((option for option in options if option.kind is OptionKind.HEAL), None)
    if healer and any(health < below and healer.steps <= walk for below, walk in HEALER_WALKS):
        return Pick(healer, "The party is worn, and a healer is near.")
    for option in options if health < 0.5 else ():
        if option.kind is OptionKind.USE and isinstance(option.subgoal, Use):
            fighter = situation.snapshot.party[strongest(situation.snapshot)]
            role = briefing.rulebook.items[option.subgoal.item].role
            hurt = role is ItemRole.HEAL and fighter.hp < fighter.max_hp / 2
            if hurt or role in (ItemRole.CURE, ItemRole.REVIVE):
                return Pick(option, "The party is weak, and no healer is near.")
    if healer and health < WORN_OUT:
        return Pick(healer, "The party is too weak to go on.")
    return None


def gain_abilities(options: Sequence[Option], briefing: Briefing, situation: Situation) -> Pick | None:
    """Teaches a field move. If nobody can learn it, makes room, buys balls or catches one that can."""
    snapshot, rulebook = situation.snapshot, briefing.rulebook
    for move in unlearned_abilities(snapshot, rulebook):
        reason = f"Nobody in the party knows {move.name}."
        lessons = [
            (snapshot.party[use.member].level, option)
            for option in options
            if isinstance(use := option.subgoal, Use)
            and use.member is not None
            and rulebook.items[use.item].teaches == move.name
        ]
        if lessons:
            # Such a move is never forgotten, so a weak one goes to the member that fights least.
            choose = max if move.power >= STRONG_MOVE else min
            return Pick(choose(lessons, key=lambda lesson: lesson[0])[1], reason)
        if learners(move, snapshot, rulebook):
            continue
        unarmed = not carried(snapshot.bag, rulebook, ItemRole.CAPTURE)
        for option in options:
            match option.subgoal:
                case Catch(species=species, area=area):
                    able = all(move.name in rulebook.species[one].teachable for one in species)
                    # A hunt in a preserve is mostly luck, and what is left to do may bring a learner.
                    long_shot = area is not None and briefing.atlas.areas[area].preserve
                    frontier = not briefing.knows_story and any(
                        one.kind is OptionKind.EXPLORE for one in options
                    )
                    if able and not (long_shot and (frontier or any(deed_options(briefing, situation)))):
                        return Pick(option, reason)
                case Buy(item=item) if unarmed and rulebook.items[item].role is ItemRole.CAPTURE:
                    return Pick(option, f"{reason} One that can learn it must be caught.")
                case Deposit():
                    return Pick(option, f"{reason} There must be room for one that can learn it.")
                case _:
                    pass
    return None


def make_room(options: Sequence[Option], briefing: Briefing, situation: Situation) -> Pick | None:
    """Discards the cheapest item. What has no price cannot be bought again, so it goes last."""
    bag, items = situation.snapshot.bag, briefing.rulebook.items
    samples = () if briefing.knows_story else _untested_samples(situation.journal)
    junk = [
        (
            (name in samples) + (items[name].role in (ItemRole.HEAL, ItemRole.CAPTURE)),
            items[name].price * bag[name] or inf,
            option,
        )
        for option in options
        if isinstance(option.subgoal, Discard) and (name := option.subgoal.item)
    ]
    return Pick(min(junk, key=lambda entry: entry[:2])[2], "A full bag takes no gifts.") if junk else None


def _untested_samples(journal: Journal) -> set[str]:
    """The items bought since the player was last turned back, which may be what opens that way."""
    since = max((one.turn for one in refusals(journal)), default=inf)
    return {name for name, purchase in purchases(journal).items() if purchase.turn > since}


def store_spares(options: Sequence[Option], briefing: Briefing, situation: Situation) -> Pick | None:
    """Stores what cannot be thrown away: in passing, or from anywhere once the bag is full."""
    full = free_places(situation.snapshot.bag, briefing.rulebook) <= 1
    spares = (one for one in options if isinstance(one.subgoal, Store) and (full or one.steps <= SHOP_WALK))
    return next((Pick(option, "It only takes up room.") for option in spares), None)


def restock(options: Sequence[Option], briefing: Briefing, situation: Situation) -> Pick | None:
    """Buys healing items when few are left and a shop is near."""
    snapshot, items = situation.snapshot, briefing.rulebook.items
    if not snapshot.party or free_places(snapshot.bag, briefing.rulebook) <= 2:
        return None
    full = snapshot.party[strongest(snapshot)].max_hp
    useful = [
        item for item in carried(snapshot.bag, briefing.rulebook, ItemRole.HEAL) if item.amount >= full / 4
    ]
    if sum(snapshot.bag[item.name] for item in useful) >= FEW:
        return None
    offers = [
        (abs(item.amount - full * 0.6), option)
        for option in options
        if option.kind is OptionKind.BUY and isinstance(option.subgoal, Buy) and option.steps <= SHOP_WALK
        if (item := items[option.subgoal.item]).role is ItemRole.HEAL
        and item.amount >= full / 4
        and snapshot.money >= 4 * item.price
    ]
    return Pick(min(offers, key=lambda offer: offer[0])[1], "Healing items are low.") if offers else None


def grow(options: Sequence[Option], briefing: Briefing, situation: Situation) -> Pick | None:
    """Uses an item that strengthens or evolves the fighter, or gives it one to hold."""
    for option in options:
        if option.kind is OptionKind.USE and isinstance(option.subgoal, Use):
            item = briefing.rulebook.items[option.subgoal.item]
            if item.role in (ItemRole.GROW, ItemRole.EVOLVE, ItemRole.HOLD):
                return Pick(option, f"{item.name} does no good in the bag.")
    return None


RULES: tuple[Rule, ...] = (
    lead_with_strongest,
    recover,
    make_room,
    store_spares,
    gain_abilities,
    restock,
    grow,
)
