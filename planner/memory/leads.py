"""Leads: clues in what was heard, found by matching the names of areas, people and key items."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ...bridge.creatures import ItemRole
from ...bridge.facts import has
from ...bridge.geography import Atlas, ThingKind
from ...bridge.outcomes import Conversation
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import TalkTo
from ..base import Briefing
from ..wording import area_name, thing_name
from .journal import Journal, LastTry


class OpenLead(NamedTuple):
    """A speech that points to something not done yet."""

    said: Conversation
    status: str
    errand: bool = False  # it is about a key item

    @property
    def summary(self) -> str:
        return f"{self.said.speaker}: {self.status}"


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    """Padded, so that one such string is inside another only as whole words."""
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


def mentions(text: str, name: str) -> bool:
    return _words(name) in _words(text)


@lru_cache(maxsize=4096)
def _named(text: str, atlas: Atlas) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The areas and the people that the text names. A name that several people share names nobody."""
    people = [thing for thing in atlas.things.values() if thing.kind in (ThingKind.PERSON, ThingKind.TRAINER)]
    bearers = Counter(person.name for person in people)
    return (
        tuple(area.id for area in atlas.areas.values() if mentions(text, area.name)),
        tuple(one.id for one in people if bearers[one.name] == 1 and mentions(text, one.name)),
    )


def named_areas(text: str, atlas: Atlas) -> tuple[str, ...]:
    return _named(text, atlas)[0]


def area_leads(journal: Journal, atlas: Atlas) -> dict[str, str]:
    """Areas that were spoken of and not visited, each with the reason in words."""
    return {
        area: f"{said.speaker} spoke of it"
        for said in journal.heard.values()
        for area in named_areas(said.text, atlas)
        if area not in journal.areas_seen
    }


def thing_leads(journal: Journal, snapshot: Snapshot, atlas: Atlas) -> dict[str, str]:
    """People to ask again: since the last talk they were named, or an item linked to them was found.

    An item is linked to whoever spoke of it, and to whoever was named in the same speech.
    """
    leads: dict[str, str] = {}
    for speaker, said in journal.heard.items():
        for thing in _named(said.text, atlas)[1]:
            last = journal.last(TalkTo(thing=thing))
            if thing != speaker and (
                last is None or _never_arrived(last, thing, journal) or last.turn < journal.heard_at[speaker]
            ):
                leads[thing] = f"{said.speaker} spoke of them"
    for speaker, said in journal.heard.items():
        named = [item for item in snapshot.bag if mentions(said.text, item)]
        for thing in (*_named(said.text, atlas)[1], speaker) if named else ():
            last = journal.last(TalkTo(thing=thing))
            for item in named:
                if last and (
                    _never_arrived(last, thing, journal)
                    or journal.facts_seen.get(has(item), 0) > last.chapter
                ):
                    link = "spoke of" if thing == speaker else f"{said.speaker} spoke of them and of"
                    leads[thing] = f"{link} {item}, which you now have"
    return leads


def _never_arrived(last: LastTry, thing: str, journal: Journal) -> bool:
    """Whether the try was cut short before the person said anything new."""
    return last.was_cut_short and journal.heard_at.get(thing) != last.turn


def open_leads(journal: Journal, snapshot: Snapshot, briefing: Briefing) -> list[OpenLead]:
    """The leads still to follow: those about key items first, and then the latest.

    The game opens and closes them, never a planner.
    """
    atlas = briefing.atlas
    keys = [item.name for item in briefing.rulebook.items.values() if item.role is ItemRole.KEY]
    things, errands, others = thing_leads(journal, snapshot, atlas), [], []
    for speaker, said in reversed(journal.heard.items()):
        items = [item for item in keys if mentions(said.text, item)]
        areas, people = _named(said.text, atlas)
        pointers = [
            f"{thing_name(one, atlas)} is not asked yet" for one in people if one in things and one != speaker
        ]
        pointers += [
            f"{area_name(one, atlas)} is not visited yet" for one in areas if one not in journal.areas_seen
        ]
        if speaker in things and (held := [item for item in items if item in snapshot.bag]):
            errands.insert(0, OpenLead(said, f"you now have the {held[0]}", errand=True))
        elif missing := [item for item in items if has(item) not in journal.facts_seen]:
            errands.append(OpenLead(said, f"not found yet: {', '.join(missing)}", errand=True))
        elif pointers and not items:
            others.append(OpenLead(said, pointers[0]))
    return errands + others
