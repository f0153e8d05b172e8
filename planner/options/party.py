"""Options that look after the party and the bag."""

from collections.abc import Iterator

from ...bridge.creatures import ItemRole, Move, Rulebook
from ...bridge.facts import has, knows
from ...bridge.geography import ThingKind
from ...bridge.mechanics.party_health import strongest
from ...bridge.mechanics.remedies import carried, free_places, worth_holding
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import (
    Buy,
    Catch,
    Deposit,
    Discard,
    Fetch,
    Heal,
    Lead,
    Sell,
    Store,
    Subgoal,
    Train,
    Use,
    rested,
)
from ..base import Briefing, Situation
from ..commands.grammar import MAX_LEVEL
from .option import Option, OptionKind
from .stranded import learner_hunts, needed_from_storage, stored_learners

LEVELS_AT_A_TIME = 2
LONG_SESSION = 5  # levels
STOCK = 5  # of an item that is bought
CAN_LEARN, NO_LEARNER = "it can learn", "nobody in the party can learn"
_PURPOSES = {ItemRole.HEAL: "restores HP", ItemRole.CAPTURE: "catches wild creatures"}
_IMPROVEMENTS = {ItemRole.GROW: "makes it stronger for good", ItemRole.EVOLVE: "makes it evolve"}

_Idea = tuple[OptionKind, Subgoal, str]


def unlearned_abilities(snapshot: Snapshot, rulebook: Rulebook) -> list[Move]:
    """Moves with an ability that an item in the bag teaches and nobody in the party has."""
    moves = [
        rulebook.moves[item.teaches] for item in carried(snapshot.bag, rulebook, *ItemRole) if item.teaches
    ]
    return [move for move in moves if move.ability and knows(move.ability) not in snapshot.facts]


def learners(move: Move, snapshot: Snapshot, rulebook: Rulebook) -> list[int]:
    """The places of the party members that can learn the move and do not know it."""
    return [
        place
        for place, member in enumerate(snapshot.party)
        if move.name in rulebook.species[member.species].teachable
        and all(known.name != move.name for known in member.moves)
    ]


def party_options(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """Healing, training, buying, catching, teaching and rearranging, where there is a way to do it."""
    if not situation.snapshot.party:
        return
    for fetch in needed_from_storage(briefing, situation):
        if (steps := situation.reach.to_subgoal(fetch)) is not None:
            yield Option(OptionKind.ARRANGE, fetch, steps, _what_it_does(fetch.item, briefing), lead=True)
    for source in (_care, _drills, _purchases, _catches, _lessons, _arrangements, _storage):
        for kind, subgoal, note in source(briefing, situation):
            if (steps := situation.reach.to_subgoal(subgoal)) is not None:
                yield Option(kind, subgoal, steps, note)


def _what_it_does(item: str, briefing: Briefing) -> str:
    move = briefing.rulebook.items[item].teaches
    use = f"teaches {move}" if move else "opens a way" if briefing.knows_story else "may open a way"
    return f"it is in storage, and {use}"


def _care(briefing: Briefing, situation: Situation) -> Iterator[_Idea]:
    snapshot, rulebook = situation.snapshot, briefing.rulebook
    if not all(map(rested, snapshot.party)):
        yield OptionKind.HEAL, Heal(), "free; restores HP and PP"
    place = strongest(snapshot)
    fighter = snapshot.party[place]
    for item in carried(snapshot.bag, rulebook, *ItemRole):
        use = Use(item=item.name, member=place)
        if item.role is ItemRole.HEAL and 0 < fighter.hp < fighter.max_hp:
            yield OptionKind.USE, use, f"restores up to {item.amount} HP"
        elif item.role is ItemRole.CURE and fighter.status in item.cures:
            yield OptionKind.USE, use, f"it is {fighter.status}"
        elif item.role is ItemRole.REVIVE and not fighter.hp:
            yield OptionKind.USE, use, "it has fainted"
        elif item.role is ItemRole.GROW or item.name in rulebook.species[fighter.species].evolves_with:
            yield OptionKind.USE, use, _IMPROVEMENTS.get(item.role, "")
        elif worth_holding(fighter, item, rulebook):
            yield OptionKind.USE, use, "helps in battle while it is held"


def _drills(briefing: Briefing, situation: Situation) -> Iterator[_Idea]:
    """A short session, a long one among the strongest creatures that are safe, and one to match a winner."""
    journal, areas, level = situation.journal, briefing.atlas.areas, situation.snapshot.party[0].level
    if level >= MAX_LEVEL:
        return
    yield (
        OptionKind.TRAIN,
        Train(level=min(level + LEVELS_AT_A_TIME, MAX_LEVEL)),
        "by fighting wild creatures",
    )
    grounds = sorted(
        (top, name)
        for name in briefing.known_areas(journal.areas_seen)
        if areas[name].wild and not areas[name].preserve
        if (top := max(one.level for one in areas[name].wild)) <= level
    )
    for top, name in reversed(grounds):
        if situation.reach.to_grass(name) is not None:
            note = f"wild creatures up to level {top}"
            yield OptionKind.TRAIN, Train(level=min(level + LONG_SESSION, MAX_LEVEL), area=name), note
            break
    winner = next((one.foe_level for one in reversed(journal.recent) if one.foe_level), 0)
    if winner > level + LEVELS_AT_A_TIME:
        yield OptionKind.TRAIN, Train(level=winner), "the level of the foe that won"


def _purchases(briefing: Briefing, situation: Situation) -> Iterator[_Idea]:
    """One purchase for each healing or capturing item, from the nearest known shop."""
    atlas, snapshot = briefing.atlas, situation.snapshot
    shops = sorted(
        (steps, thing.id)
        for area in briefing.known_areas(situation.journal.areas_seen)
        for thing in atlas.areas[area].things
        if thing.kind is ThingKind.SHOP and (steps := situation.reach.to_thing(thing.id)) is not None
    )
    sellers = {name: shop for _, shop in reversed(shops) for name in atlas.things[shop].stock}
    rulebook, need = briefing.rulebook, ""
    if not carried(snapshot.bag, rulebook, ItemRole.CAPTURE):
        moves = (
            move for move in unlearned_abilities(snapshot, rulebook) if not learners(move, snapshot, rulebook)
        )
        need = next((f", and {NO_LEARNER} {move.name}" for move in moves), "")
    for name, shop in sellers.items():
        item, held = briefing.rulebook.items[name], snapshot.bag.get(name, 0)
        fits = held or not item.bulky or free_places(snapshot.bag, briefing.rulebook) > 0
        if item.role not in _PURPOSES or not fits:
            continue
        # Half of the money is kept for what the story may ask.
        affordable = max(snapshot.money // 2 // max(item.price, 1), snapshot.money >= item.price)
        if (count := min(STOCK, held + affordable)) > held:
            purpose = _PURPOSES[item.role] + (need if item.role is ItemRole.CAPTURE else "")
            note = f"{purpose}; {count - held} for {(count - held) * item.price}"
            yield OptionKind.BUY, Buy(item=name, count=count, thing=shop), note


def _catches(briefing: Briefing, situation: Situation) -> Iterator[_Idea]:
    snapshot, rulebook, areas = situation.snapshot, briefing.rulebook, briefing.atlas.areas
    if snapshot.places_taken >= rulebook.party_size:
        return
    armed = bool(carried(snapshot.bag, rulebook, ItemRole.CAPTURE))
    for move in unlearned_abilities(snapshot, rulebook):
        if learners(move, snapshot, rulebook):
            continue
        note = f"{CAN_LEARN} {move.name}"
        for withdrawal in stored_learners(move, briefing, situation)[:1]:
            yield OptionKind.CATCH, withdrawal, note
        found = learner_hunts(move, briefing, situation)
        for catch in [catch for catch, hunt in found if armed or hunt.area.preserve][:1]:
            yield OptionKind.CATCH, catch, note
    grounds = [
        (steps, area)
        for area in (briefing.known_areas(situation.journal.areas_seen) if armed else ())
        if areas[area].wild and (steps := situation.reach.to_grass(area)) is not None
    ]
    owned = {member.species for member in snapshot.party}
    for _, area in sorted(grounds)[:1]:
        if new := tuple(sorted({one.species for one in areas[area].wild} - owned)):
            yield OptionKind.CATCH, Catch(species=new, area=area), "it joins the party"


def _lessons(briefing: Briefing, situation: Situation) -> Iterator[_Idea]:
    snapshot, rulebook = situation.snapshot, briefing.rulebook
    wanted = unlearned_abilities(snapshot, rulebook)
    for item in carried(snapshot.bag, rulebook, *ItemRole):
        move = rulebook.moves[item.teaches] if item.teaches else None
        for place in learners(move, snapshot, rulebook) if move else ():
            if move and move in wanted:
                note = f"teaches {move.name}, with which you can {move.ability} outside battle"
                yield OptionKind.TEACH, Use(item=item.name, member=place), note
            elif move and move.power and place == strongest(snapshot):
                note = f"teaches {move.name}, a {move.type} attack of power {move.power}"
                yield OptionKind.TEACH, Use(item=item.name, member=place), note


def _arrangements(briefing: Briefing, situation: Situation) -> Iterator[_Idea]:
    snapshot, rulebook = situation.snapshot, briefing.rulebook
    if place := strongest(snapshot):
        yield OptionKind.ARRANGE, Lead(member=place), "it has the highest level"
    if snapshot.places_taken >= rulebook.party_size:
        for place, member in enumerate(snapshot.party):
            able = any(rulebook.moves[known.name].ability for known in member.moves)
            if place != strongest(snapshot) and not able:
                yield OptionKind.ARRANGE, Deposit(member=place), "the party is full"
    if free_places(snapshot.bag, rulebook) <= 1:
        for item in carried(snapshot.bag, rulebook, *ItemRole):
            if item.bulky and not item.permanent and item.role is not ItemRole.KEY:
                yield OptionKind.ARRANGE, Discard(item=item.name), "the bag is nearly full"
                yield OptionKind.ARRANGE, Sell(item=item.name), "the bag is nearly full"


def _storage(briefing: Briefing, situation: Situation) -> Iterator[_Idea]:
    """Storing what cannot be thrown away, once that fills half of the bag, and fetching it after setbacks."""
    now, journal, rulebook = situation.snapshot, situation.journal, briefing.rulebook
    if briefing.knows_story:
        return  # the deeds bring few items that are not needed
    kept = [item for item in carried(now.bag, rulebook, *ItemRole) if item.bulky and item.permanent]
    if len(kept) > rulebook.bag_size // 2:
        untaught = {move.name for move in unlearned_abilities(now, rulebook)}
        spare = [
            (item.role is ItemRole.KEY, journal.facts_seen.get(has(item.name), 0), item.name)
            for item in kept
            if item.role is ItemRole.KEY or (item.teaches and item.teaches not in untaught)
            if journal.last(Fetch(item=item.name)) is None
        ]
        for is_key, _, name in sorted(spare)[:1]:
            note = "the oldest key item" if is_key else "its move is taught"
            yield OptionKind.ARRANGE, Store(item=name), note
    if situation.ladder.setbacks:
        for item in carried(now.stored_items, rulebook, ItemRole.KEY, ItemRole.RIDE):
            yield OptionKind.ARRANGE, Fetch(item=item.name), "it is in storage"
