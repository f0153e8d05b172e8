"""Trials: what a player tries on a shut way when nobody says what opens it.

Those are a key item on whatever is in the way, and a sample of whatever is on sale. With the backbone there
are none, since its deeds say what works.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...bridge.controls import Direction
from ...bridge.creatures import ItemRole
from ...bridge.facts import gone, has
from ...bridge.geography import Area, Thing, ThingKind, Tile
from ...bridge.mechanics.remedies import carried, free_places
from ...bridge.outcomes import Cause
from ...bridge.subgoals import Buy, GoTo, TalkTo, Use
from ..base import Briefing, Situation
from ..memory.journal import Journal, LastTry
from ..memory.leads import mentions
from .option import Option, OptionKind

SAMPLE_SHARE = 0.25  # the most of the money that one sample may cost
NOOK = 16  # tiles, such as those behind a counter
IN_THE_WAY = "stands in the way"
_BLOCKERS = (ThingKind.PERSON, ThingKind.CREATURE, ThingKind.DEVICE)


def refusals(journal: Journal) -> list[LastTry]:
    """The tries that were turned back, and whose goal has not been reached since."""
    return [
        one
        for one in journal.attempts.values()
        if one.cause is Cause.TURNED_BACK
        and not (isinstance(one.subgoal, GoTo) and one.subgoal.area in journal.areas_seen)
    ]


def key_item_options(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """Each key item in the bag, once, on each thing that shuts a way and that talking did not move."""
    journal, keys = situation.journal, carried(situation.snapshot.bag, briefing.rulebook, ItemRole.KEY)
    if briefing.knows_story or not keys:
        return
    every_key = [item.name for item in briefing.rulebook.items.values() if item.role is ItemRole.KEY]
    for thing, note in _in_the_way(briefing, situation):
        said = journal.heard.get(thing.id)
        wanted = [name for name in every_key if said and mentions(said.text, name)]
        for item in keys:
            # The words of a try would also replace the request in the journal, and with it the lead.
            if wanted and item.name not in wanted:
                continue
            use = Use(item=item.name, thing=thing.id)
            last = journal.last(use)
            untried = last is None or last.cause not in (None, Cause.DONE, Cause.NO_EFFECT)
            if untried and (steps := situation.reach.to_thing(thing.id)) is not None:
                yield Option(OptionKind.KEY_ITEM, use, steps, note)


def noting_obstruction(option: Option, briefing: Briefing, situation: Situation) -> Option:
    """A first talk with someone who shuts a way, as a lead. A player sees that on the screen."""
    talk = option.subgoal
    if (
        briefing.knows_story
        or option.lead
        or not isinstance(talk, TalkTo)
        or talk.thing in situation.journal.heard
    ):
        return option
    thing, last = briefing.atlas.things.get(talk.thing), situation.journal.last(talk)
    if thing is None or thing.kind not in _BLOCKERS or thing.wanders or (last and not last.was_cut_short):
        return option
    is_shut = _shuts_a_way(thing, briefing.atlas.areas[thing.position.area], situation)
    return replace(option, note=option.note or IN_THE_WAY, lead=True) if is_shut else option


def _in_the_way(briefing: Briefing, situation: Situation) -> Iterator[tuple[Thing, str]]:
    atlas, journal = briefing.atlas, situation.journal
    rebuffs = [one.detail for one in refusals(journal)]
    for name in sorted(journal.areas_seen & atlas.areas.keys()):
        for thing in atlas.areas[name].things:
            if thing.kind not in _BLOCKERS or thing.wanders or gone(thing.id) in situation.snapshot.facts:
                continue
            said = journal.heard.get(thing.id)
            if said and any(said.text[-40:] in words for words in rebuffs):
                yield thing, "turned you back"
            elif journal.last(TalkTo(thing=thing.id)) and _shuts_a_way(thing, atlas.areas[name], situation):
                yield thing, IN_THE_WAY


def _shuts_a_way(thing: Thing, area: Area, situation: Situation) -> bool:
    """Whether ground that cannot be reached lies behind it, and is more than a nook or leads to an exit.

    It looks at a few tiles, where `Reach.obstacles` would search the world for every place out of reach.
    """
    reach, (height, width) = situation.reach, area.tiles.shape
    seen, queue, behind = {thing.position}, [thing.position] if thing.solid else [], 0
    while queue and behind <= NOOK:
        for place in set(map(queue.pop(0).ahead, Direction)) - seen:
            seen.add(place)
            inside = 0 <= place.x < width and 0 <= place.y < height
            if not inside or area.tiles.item(place.y, place.x) not in (Tile.FLOOR, Tile.GRASS):
                continue
            if reach.to_position(place) is not None:
                continue
            exits = [link.target for link in area.links if link.cell == place.cell]
            if any(reach.to_position(target) is None for target in exits):
                return True
            if not exits and not any(other.solid and other.position == place for other in area.things):
                queue.append(place)
                behind += 1
    return behind > NOOK


def sample_options(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """One of each item that is on sale and was never owned, or whose sample is gone, from the nearest seller.

    Sellers in other areas count only after a refusal or a setback.
    """
    journal, now, rulebook = situation.journal, situation.snapshot, briefing.rulebook
    if briefing.knows_story or not now.party:
        return
    at_a_loss = refusals(journal) or situation.ladder.setbacks
    areas = briefing.known_areas(journal.areas_seen if at_a_loss else {now.position.area})
    bought = purchases(journal)
    for name, (steps, seller) in nearest_sellers(briefing, situation, areas).items():
        item = rulebook.items[name]
        if name in now.bag or (has(name) in journal.facts_seen and name not in bought):
            continue
        if item.price <= SAMPLE_SHARE * now.money and (not item.bulky or free_places(now.bag, rulebook) > 0):
            note = f"{'none left' if name in bought else 'never owned'}; 1 for {item.price}"
            yield Option(OptionKind.SAMPLE, Buy(item=name, thing=seller), steps, note)


def purchases(journal: Journal) -> dict[str, LastTry]:
    """The latest try at buying each item, whoever the seller was."""
    tries = sorted(journal.attempts.values(), key=lambda one: one.turn)
    return {one.subgoal.item: one for one in tries if isinstance(one.subgoal, Buy)}


def nearest_sellers(
    briefing: Briefing, situation: Situation, areas: Iterable[str]
) -> dict[str, tuple[int, str]]:
    """For each item on sale in these areas, the steps to its nearest seller, and that seller."""
    atlas = briefing.atlas
    sellers = sorted(
        (steps, thing.id)
        for area in areas
        for thing in atlas.areas[area].things
        if thing.stock and (steps := situation.reach.to_thing(thing.id)) is not None
    )
    return {name: seller for seller in reversed(sellers) for name in atlas.things[seller[1]].stock}
