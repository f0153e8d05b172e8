"""What the words heard in this run point to, going by the names in them."""

import re
from collections import Counter
from functools import lru_cache

from ..bridge.facts import has
from ..bridge.geography import Atlas, ThingKind
from ..bridge.snapshot import Snapshot
from ..bridge.subgoals import TalkTo
from .journal import Journal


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


def area_leads(journal: Journal, atlas: Atlas) -> dict[str, str]:
    """Areas that were spoken of and not visited, each with the reason in words."""
    return {
        area: f"{said.speaker} spoke of it"
        for said in journal.heard.values()
        for area in _named(said.text, atlas)[0]
        if area not in journal.areas_seen
    }


def thing_leads(journal: Journal, snapshot: Snapshot, atlas: Atlas) -> dict[str, str]:
    """People who were named, or whose words name an item that was found, since they were last spoken to."""
    leads: dict[str, str] = {}
    for speaker, said in journal.heard.items():
        for thing in _named(said.text, atlas)[1]:
            last = journal.last(TalkTo(thing=thing))
            if thing != speaker and (last is None or last.turn < journal.heard_at[speaker]):
                leads[thing] = f"{said.speaker} spoke of them"
    for speaker, said in journal.heard.items():
        named = [item for item in snapshot.bag if mentions(said.text, item)]
        if named and (last := journal.last(TalkTo(thing=speaker))):
            for item in named:
                if journal.facts_seen.get(has(item), 0) > last.chapter:
                    leads[speaker] = f"spoke of {item}, which you now have"
    return leads
