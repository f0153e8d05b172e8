"""The `lookup` tool: it finds what a query names, among what is known."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from ...bridge.creatures import Creature
from ...bridge.facts import holds
from ...bridge.outcomes import Conversation
from ..commands.grammar import MAX_LEVEL
from ..commands.names import best_matches, did_you_mean, is_mentioned, name_words, plain
from ..commands.spelling import spell
from ..commands.targets import Targets
from ..options.world import neighbours
from . import entries
from .forecasts import forecast_lines
from .observation import latest
from .reports import speech

Named = TypeVar("Named")

MOST_QUERIES, MOST_ENTRIES, MOST_HEARD, PASSAGES = 8, 3, 10, 2
LONGEST_ANSWER = 6000  # characters, of one query
MOST_IN_FULL = 20  # stored creatures. More get only a species and a level, so that all fit in an answer
_ASKING = frozenset(
    name_words(
        "where what who which how is are was can could do does did i we it get find reach way go about tell "
        "me know info on in at for from sell sold buy live learn said say"
    )
)


def look_up(text: str, targets: Targets) -> str:
    queries = [query.strip() for query in plain(text).split(";") if query.strip()]
    answers = ["\n".join(_answer(query, targets)) for query in queries[:MOST_QUERIES]]
    answers = [
        one if len(one) <= LONGEST_ANSWER else f"{one[:LONGEST_ANSWER]} ... (cut short)" for one in answers
    ]
    surplus = [f"Only the first {MOST_QUERIES} queries were answered."] * (len(queries) > MOST_QUERIES)
    return "\n\n".join([*answers, *surplus]) or "The query is empty."


def _answer(query: str, targets: Targets) -> Iterable[str]:
    words = name_words(query)
    if listing := _listing(words, targets):
        return listing
    if asked := re.fullmatch(r"forecast(?: (?:vs\.?|versus|against|for))?(?: (.+))?", query, re.IGNORECASE):
        return forecast_lines(asked[1] or "", targets)
    sides = re.split(r" (?:vs\.?|versus|against) ", query, maxsplit=1)
    if len(sides) == 2:
        return _compare(sides[0], sides[1], targets)
    subject = " ".join(
        word for word in re.findall(r"[^\s?]+", query) if not _ASKING.issuperset(name_words(word) or ["?"])
    )
    lines = list(_entries(query, targets, False)) or list(_entries(subject, targets, False))
    lines = lines or list(_entries(query, targets, True))
    heard = [line for said in _heard(subject, targets)[-3:] if (line := speech(said, targets)) not in lines]
    lines += [*(["Heard:"] if heard else []), *heard, *_quests(subject, targets)]
    if guide := targets.briefing.guide:
        lines += (f'From the guide: "{one.text}"' for one in guide.look_up(subject, PASSAGES))
    return lines or [f"You know nothing of {query!r}.{did_you_mean(subject, _all_names(targets))}"]


def _listing(words: tuple[str, ...], targets: Targets) -> list[str] | None:
    """The answers that are lists, by the query's first word."""
    situation, now, rulebook = targets.situation, targets.now, targets.rulebook
    rest = " ".join(words[1:])

    def having_rest(texts: Iterable[str], query: str) -> list[str]:
        found = [text for text in texts if set(words[1:]) <= set(name_words(text))]
        return [latest(found, LONGEST_ANSWER - 100, query) or f"There are no such {query}."]

    match words:
        case ("place" | "map" | "area",):
            return list(_places(targets))
        case ("shop",):
            return list(entries.shop_lines((one for one in targets.known.things if one.stock), targets)) or [
                "You have seen no shop yet."
            ]
        case ("storage" | "pc" | "box",):
            brief = len(now.stored) > MOST_IN_FULL
            creatures = (
                f"#{at} {f'{one.species} {one.level}' if brief else entries.creature_line(one, rulebook)}"
                for at, one in enumerate(now.stored, 1)
            )
            items = [f"Items: {entries.counted(now.stored_items, rulebook)}."] * bool(now.stored_items)
            return [*items, *creatures] or ["Nothing is in storage."]
        case ("quest",):
            return list(_quests("", targets)) or ["You know of no quests."]
        case ("heard", *_):
            said = _heard(rest, targets) if rest else targets.known.heard
            older = [f"({len(said) - MOST_HEARD} older: add words to the query.)"] * (len(said) > MOST_HEARD)
            return [*older, *(speech(one, targets, 500) for one in said[-MOST_HEARD:])] or [
                "Nobody said that."
            ]
        case ("note", *_):
            return having_rest((note.text for note in situation.journal.notes), "notes")
        case ("plan", *_):
            return having_rest(
                (*situation.plans.summaries, *(one.summary for one in situation.plans.unread)), "plans"
            )
        case _:
            return None


def _places(targets: Targets) -> Iterator[str]:
    areas, seen = targets.atlas.areas, targets.situation.journal.areas_seen
    border = neighbours(seen, targets.atlas) - seen
    reachable = {area for area in areas if targets.reach.to_area(area) is not None}
    for heading, group in (
        ("Visited", seen),
        ("Not visited, and next to a visited place", border & reachable),
        ("Next to a visited place, with no way there now", border - reachable),
        ("Further off", areas.keys() - seen - border),
    ):
        names = sorted(areas[area].name for area in group if area in areas)
        yield f"{heading}: {', '.join(names) or 'none'}."


def _entries(typed: str, targets: Targets, loosely: bool) -> Iterator[str]:
    """The entries whose name fits. `loosely` takes those whose whole name stands anywhere in the query."""
    rulebook, known = targets.rulebook, targets.known

    def fitting(things: Iterable[Named], names: Callable[[Named], Sequence[str]]) -> list[Named]:
        if loosely:
            return [one for one in things if any(is_mentioned(name, typed) for name in names(one))]
        return best_matches(typed, things, names)

    def is_exact(name: str) -> bool:
        return "".join(name_words(name)) == "".join(name_words(typed))

    everywhere = targets.atlas.areas.values()
    areas = fitting(everywhere, lambda area: (area.name,)) if loosely else targets.matching_areas(typed)
    things = [] if loosely else targets.matching_things(typed, everywhere)
    if loosely:
        named = fitting(known.things, lambda thing: (thing.title,))
        things = sorted(
            (one for one in named if not areas or any(one in area.things for area in areas)),
            key=targets.steps_to,
        )
    types = sorted({move.type for move in rulebook.moves.values()})
    groups = [
        [(one.title, entries.thing_entry(one, targets)) for one in things],
        [(one.name, entries.area_entry(one, targets)) for one in areas],
        [
            (one.name, entries.item_entry(one, targets))
            for one in fitting(known.items, lambda one: (one.name,))
        ],
        [
            (one.name, entries.species_entry(one, targets))
            for one in fitting(rulebook.species.values(), lambda one: (one.name,))
        ],
        [
            (one.name, entries.move_entry(one, targets))
            for one in fitting(rulebook.moves.values(), lambda one: (one.name,))
        ],
        [
            (one, iter([f"{one} type. {entries.weaknesses((one,), rulebook)}"]))
            for one in fitting(types, lambda one: (one, f"{one} type"))
        ],
    ]
    found = [entry for group in groups for entry in group]
    exact = [entry for entry in found if is_exact(entry[0])]
    shown = (exact or found)[:MOST_ENTRIES]
    for _, lines in shown:
        yield from lines
    if others := list(dict.fromkeys(entry[0] for entry in found if entry not in shown)):
        yield f"Also matching: {', '.join(others[:15])}."


def _heard(subject: str, targets: Targets) -> list[Conversation]:
    words = set(name_words(subject))
    return [
        one for one in targets.known.heard if words and words <= set(name_words(f"{one.speaker} {one.text}"))
    ]


def _quests(subject: str, targets: Targets) -> Iterator[str]:
    """The backbone's unfinished deeds and shut gates whose description has these words."""
    backbone, facts, words = targets.briefing.backbone, targets.now.facts, set(name_words(subject))
    for deed in backbone.deeds:
        if not holds(deed.subgoal.until, facts) and words <= set(name_words(deed.about)):
            when = "its conditions hold" if holds(deed.needs, facts) else "not open yet"
            yield f"Quest, {when}: {spell(deed.subgoal, targets)}. {deed.about}"
    for gate in backbone.gates:
        if not holds(gate.needs, facts) and words and words <= set(name_words(gate.about)):
            yield f"Barrier in {targets.atlas.areas[gate.area].name}: {gate.about}"


def _compare(first: str, second: str, targets: Targets) -> Iterator[str]:
    """A creature, a move or a type against a creature, a known trainer's team or a type."""
    rulebook = targets.rulebook
    types = {move.type for move in rulebook.moves.values()} | {
        t for one in rulebook.species.values() for t in one.types
    }
    level = max((one.level for one in targets.now.party), default=5)
    attackers = _creatures(first, level, targets, own=True)
    defenders = _creatures(second, attackers[0].level if attackers else level, targets, own=False)
    if attackers and defenders:
        for defender in defenders:
            yield from entries.matchup(attackers[0], defender, rulebook)
        yield "Shares are of full HP. One that is not yours has average stats and a wild one's moves."
        return
    attacks = best_matches(first, types, lambda kind: (kind, f"{kind} type"))
    attacks = attacks or [
        move.type for move in best_matches(first, rulebook.moves.values(), lambda one: (one.name,))
    ]
    attacks = attacks or [
        rulebook.moves[move.name].type
        for one in attackers
        for move in one.moves
        if rulebook.moves[move.name].power
    ]
    named = tuple(kind for kind in sorted(types) if is_mentioned(kind, second))
    defences = [(one.species, one.types) for one in defenders] or [("/".join(named), named)] * bool(named)
    if not (attacks and defences):
        unknown = second if attacks else first
        nearest = did_you_mean(unknown, [*rulebook.species, *types])
        yield f"{unknown!r} is no species, move, type or trainer whose team you know.{nearest}"
    for attack in dict.fromkeys(attacks):
        for name, kinds in defences:
            factor = entries.effectiveness(attack, kinds, rulebook)
            yield f"{attack} against {name}: " + (
                "no attack has that type." if factor is None else f"x{factor:g}."
            )


def _creatures(typed: str, level: int, targets: Targets, own: bool) -> list[Creature]:
    """A party member, a species at the level given, or a trainer's team."""
    rulebook, party = targets.rulebook, targets.now.party
    if with_level := re.fullmatch(r"(.+?) (?:at )?(?:level |lv ?|l)?([0-9]{1,3})", typed):
        typed, level = with_level[1], min(max(int(with_level[2]), 2), MAX_LEVEL)
    elif own and (place := targets.matching_member(typed, party)) is not None:
        return [party[place]]
    if species := best_matches(typed, rulebook.species, lambda name: (name,)):
        return [rulebook.typical(species[0], level)]
    trainers = targets.matching_things(typed, targets.atlas.areas.values())
    battle = next(filter(None, map(targets.known.battle, trainers)), None)
    return list(battle.opponent.team) if battle else []


def _all_names(targets: Targets) -> Iterator[str]:
    yield from (area.name for area in targets.atlas.areas.values())
    yield from (thing.title for thing in targets.known.things)
    yield from (item.name for item in targets.known.items)
    yield from (*targets.rulebook.species, *targets.rulebook.moves)
