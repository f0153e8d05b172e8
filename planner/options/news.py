"""News: the facts after which people may have something else to say. Most finds and switches are none."""

from functools import lru_cache

from ...bridge.creatures import ItemRole
from ...bridge.facts import has
from ...bridge.geography import Atlas
from ..base import Briefing
from ..memory.journal import Journal

_STORY_ROLES = (ItemRole.KEY, ItemRole.RIDE)


@lru_cache(maxsize=4)
def _mechanical(atlas: Atlas) -> frozenset[str]:
    """The facts about switches, locks and lifts, which route search handles by itself."""
    conditions = [lever.needs + lever.result for lever in atlas.levers]
    for area in atlas.areas.values():
        operations = [door.opener for door in area.doors] + [link.prepare for link in area.links]
        conditions += [operation.result for operation in operations if operation]
    return frozenset(term.removeprefix("!") for condition in conditions for term in condition)


def news(briefing: Briefing, journal: Journal) -> dict[str, int]:
    """The facts seen that are news, each with the chapter that it began."""
    everyday = {
        has(item.name)
        for item in briefing.rulebook.items.values()
        if not item.permanent and item.role not in _STORY_ROLES
    }
    mechanical = _mechanical(briefing.atlas)
    return {
        fact: chapter
        for fact, chapter in journal.facts_seen.items()
        if fact not in everyday and fact not in mechanical
    }


def latest_news(briefing: Briefing, journal: Journal) -> int:
    """The chapter of the latest news. Whoever was asked in it or since has nothing to add."""
    return max(news(briefing, journal).values(), default=0)


def local_news(briefing: Briefing, journal: Journal) -> dict[str, int]:
    """The areas in which talking to someone brought news, each with the latest such chapter."""
    chapters, things = news(briefing, journal), briefing.atlas.things
    return {
        thing.position.area: chapters[fact]
        for step in journal.findings
        if (thing := things.get(getattr(step.subgoal, "thing", None) or ""))
        for fact in step.gave
        if fact in chapters
    }
