"""Options out in the world: the backbone's deeds, things to walk up to, and places to go."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ...bridge.creatures import ItemRole
from ...bridge.facts import beaten, has, holds
from ...bridge.geography import Atlas, Thing, ThingKind
from ...bridge.subgoals import CustomSubgoal, GoTo, PickUp, Subgoal, TalkTo
from ...bridge.validation import check_preconditions
from ..base import Briefing, Situation
from ..memory.leads import area_leads, mentions, named_areas, thing_leads
from .news import latest_news
from .option import Option, OptionKind

# Hidden items are not on the screen; healers, shops, storage and boulders have subgoals of their own.
_APPROACHABLE = {
    ThingKind.PERSON,
    ThingKind.TRAINER,
    ThingKind.CREATURE,
    ThingKind.ITEM,
    ThingKind.SIGN,
    ThingKind.DEVICE,
    ThingKind.SHOP,  # a clerk may have more to say than prices
}


def neighbours(areas: Iterable[str], atlas: Atlas) -> set[str]:
    return {link.target.area for area in areas if area in atlas.areas for link in atlas.areas[area].links}


def _is_open(subgoal: Subgoal, situation: Situation, briefing: Briefing) -> bool:
    return not check_preconditions(
        subgoal, situation.snapshot, briefing.atlas, briefing.rulebook, situation.reach
    )


def deed_options(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """The backbone's deeds whose conditions hold, that are not done, and that can be reached."""
    for deed in briefing.backbone.deeds:
        if holds(deed.needs, situation.snapshot.facts) and _is_open(deed.subgoal, situation, briefing):
            steps = situation.reach.to_subgoal(deed.subgoal) or 0
            awaited = not briefing.awaited.isdisjoint((*deed.subgoal.until, *deed.gives))
            yield Option(OptionKind.DEED, deed.subgoal, steps, deed.about, deed, awaited)


def recalled_options(
    briefing: Briefing, situation: Situation, custom: Mapping[str, Option]
) -> Iterator[Option]:
    """The steps that moved the story in an earlier run, from the point that this run has reached.

    `custom` holds the user's options by key. A step of a user's own kind must be among them, since this
    run may lack the extension that carries it out.
    """
    seen, note = situation.journal.facts_seen.keys(), "It moved the story in an earlier run."
    for step in situation.journal.recalled:
        if not seen >= set(step.after) or seen >= set(step.gave):
            continue
        if isinstance(step.subgoal, CustomSubgoal):
            if option := custom.get(step.subgoal.key):
                yield Option(OptionKind.RECALLED, option.subgoal, option.steps, note, lead=True)
        elif _is_open(step.subgoal, situation, briefing):
            steps = situation.reach.to_subgoal(step.subgoal) or 0
            yield Option(OptionKind.RECALLED, step.subgoal, steps, note, lead=True)


def thing_options(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """Things to talk to or pick up: all in this area, and some in other visited areas.

    Those elsewhere are listed if they were not tried since the latest news, if the last try failed, or if a
    lead points to them.
    """
    journal, snapshot, atlas = situation.journal, situation.snapshot, briefing.atlas
    # Names that happen to match would only crowd out the deeds, which say who matters.
    leads = (
        {}
        if briefing.knows_story
        else thing_leads(journal, snapshot, atlas) | _key_item_leads(briefing, situation)
    )
    news = latest_news(briefing, journal)
    for area in sorted((journal.areas_seen | {snapshot.position.area}) & atlas.areas.keys()):
        here = area == snapshot.position.area
        for thing in atlas.areas[area].things:
            if thing.kind not in _APPROACHABLE:
                continue
            subgoal, lead = _approach(thing), leads.get(thing.id, "")
            if not (here or lead) and (last := journal.last(subgoal)):
                settled = thing.kind is ThingKind.SIGN or last.chapter >= news
                unbeaten = thing.kind is ThingKind.TRAINER and beaten(thing.id) not in snapshot.facts
                if settled and not last.failed and not unbeaten:
                    continue
            if (steps := situation.reach.to_thing(thing.id)) is None:
                continue
            kind = OptionKind.NEARBY if here else OptionKind.ELSEWHERE
            option = Option(
                kind, subgoal, steps, "already beaten" if beaten(thing.id) in snapshot.facts else ""
            )
            yield _as_lead(option, lead) if lead else option


def _as_lead(option: Option, note: str) -> Option:
    return replace(option, note=note, lead=True, plain_note=option.note)


def _key_item_leads(briefing: Briefing, situation: Situation) -> dict[str, str]:
    """Where a speech about a key item that is still missing points.

    That is the items that lie in a place which it names, and a beaten speaker, who may say more now.
    """
    journal, atlas, leads = situation.journal, briefing.atlas, dict[str, str]()
    missing = [
        item.name
        for item in briefing.rulebook.items.values()
        if item.role is ItemRole.KEY and has(item.name) not in journal.facts_seen
    ]
    for speaker, said in journal.heard.items():
        for item in (item for item in missing if mentions(said.text, item)):
            for area in named_areas(said.text, atlas):
                lying = (thing.id for thing in atlas.areas[area].things if thing.kind is ThingKind.ITEM)
                leads |= dict.fromkeys(lying, f"{said.speaker} spoke of that place")
            last = journal.last(TalkTo(thing=speaker))
            if beaten(speaker) in situation.snapshot.facts and (last is None or last.tries < 2):
                leads[speaker] = f"spoke of {item}"
    return leads


def answer_options(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """The answers that were not given, to a question that someone in this area asked."""
    for thing in briefing.atlas.areas[situation.snapshot.position.area].things:
        said = situation.journal.heard.get(thing.id)
        if said is None or thing.kind not in _APPROACHABLE:
            continue
        for answer in said.other_answers:
            subgoal, steps = TalkTo(thing=thing.id, answers=(answer,)), situation.reach.to_thing(thing.id)
            if steps is not None and situation.journal.last(subgoal) is None:
                note = f"you said {said.answer} to {json.dumps(said.question, ensure_ascii=False)}"
                yield Option(OptionKind.NEARBY, subgoal, steps, note)


def _approach(thing: Thing) -> Subgoal:
    return PickUp(thing=thing.id) if thing.kind is ThingKind.ITEM else TalkTo(thing=thing.id)


def area_options(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """This area's neighbours, and unvisited areas that border on a visited one or were spoken of."""
    atlas, here = briefing.atlas, situation.snapshot.position.area
    seen = situation.journal.areas_seen | {here}
    leads = area_leads(situation.journal, atlas)
    for area in sorted((neighbours([here], atlas) | (neighbours(seen, atlas) - seen) | set(leads)) - {here}):
        if (steps := situation.reach.to_area(area)) is None:
            continue
        if area in seen:
            yield Option(OptionKind.RETURN, GoTo(area=area), steps, "visited before")
        else:
            option = Option(OptionKind.EXPLORE, GoTo(area=area), steps, "not visited yet")
            yield _as_lead(option, f"{option.note}; {leads[area]}") if area in leads else option
