"""The observation of a planner with tools, and the recap of a long run."""

from collections.abc import Iterable, Iterator

from ...bridge.controls import game_time
from ...bridge.mechanics.remedies import free_places
from ...bridge.snapshot import Mode
from ..base import Situation
from ..commands.resolver import numbered
from ..commands.spelling import spell
from ..commands.standing_orders import orders_in_words
from ..commands.targets import Targets
from ..memory.leads import area_leads, open_leads
from ..options.world import deed_options, neighbours
from ..wording import remark_line
from .entries import counted, creature_line, exits, things_line
from .reports import report_lines

FRONTIER, QUESTS, LEADS = 10, 12, 4  # how many of each are shown
LOOPING = 3  # setbacks


def observation_text(targets: Targets) -> str:
    reports = ["\n".join(report_lines(one, targets)) for one in targets.situation.plans.unread]
    parts = ("\n".join(lines(targets)) for lines in (_surroundings, _belongings, _prospects, _reminders))
    return "\n\n".join(filter(None, (*reports, *parts)))


def _surroundings(targets: Targets) -> Iterator[str]:
    now, here = targets.now, targets.here
    played = game_time(targets.situation.frame)
    yield f"You are in {here.name} at {now.position.x},{now.position.y}. Game time {played}."
    if now.mode is not Mode.FREE:
        asked = f'"{now.question.text}" ' if now.question else ""
        entries = numbered(now.entries) or "its entries cannot be read"
        yield f"A menu is open: {asked}{entries}. Use `choose` or `press`; any other command closes it."
    if now.steps_left is not None:
        yield f"You will be sent out of here after {now.steps_left} more steps."
    yield f"Exits: {exits(here, targets)}."
    yield f"Here: {things_line(here, targets)}."
    if wild := targets.known.wild(here.id):
        levels = [one.level for one in wild]
        species = ", ".join(dict.fromkeys(one.species for one in wild))
        yield f"Wild: {species}, levels {min(levels)}-{max(levels)}."


def _belongings(targets: Targets) -> Iterator[str]:
    now, rulebook = targets.now, targets.rulebook
    yield "Party:" if now.party else "Party: nobody yet."
    yield from (f"#{place} {creature_line(one, rulebook)}" for place, one in enumerate(now.party, 1))
    room = f"room for {free_places(now.bag, rulebook)} more kinds"
    yield f"Bag ({room}): {counted(now.bag, rulebook)}."
    if now.stored or now.stored_items:
        stored = [*dict.fromkeys(one.species for one in now.stored), *now.stored_items]
        yield f"In storage: {_first(stored, len(stored), FRONTIER)}."
    badges = sum(name.startswith("badge") for name in now.milestones)
    yield f"Money: {now.money}. Badges: {badges}."
    if orders := orders_in_words(targets.situation.plans.orders):
        yield f"Orders: {orders}."
    if now.limits and now.limits.level_cap:
        yield f"The level cap is {now.limits.level_cap}."


def _prospects(targets: Targets) -> Iterator[str]:
    """Where there is more to find. With the backbone, that includes its open quests."""
    briefing, situation, atlas = targets.briefing, targets.situation, targets.atlas
    seen, named = situation.journal.areas_seen | {targets.here.id}, area_leads(situation.journal, atlas)
    beyond = (neighbours(seen, atlas) | set(named)) - seen - neighbours([targets.here.id], atlas)
    found = sorted((steps, area) for area in beyond if (steps := targets.reach.to_area(area)) is not None)
    if found:
        places = (
            f"{atlas.areas[area].name} ({steps}{', spoken of' * (area in named)})" for steps, area in found
        )
        yield f"Further places not yet visited, with steps: {_first(places, len(found), FRONTIER)}."
    if deeds := sorted(
        deed_options(briefing, situation), key=lambda option: (not option.awaited, option.steps)
    ):
        yield "Open quests:"
        for option in deeds[:QUESTS]:
            tags = f"{option.steps} steps" + "; opens a way" * option.awaited
            yield f"- {spell(option.subgoal, targets)} ({tags}): {option.note}"
    elif leads := [one for one in open_leads(situation.journal, targets.now, briefing) if one.errand][:LEADS]:
        said = (f"{one.said.speaker} in {atlas.areas[one.said.area].name} ({one.status})" for one in leads)
        yield f"Spoke of key items: {'; '.join(said)}."
    if offers := [one for source in briefing.option_sources for one in source(briefing, situation)]:
        commands = (spell(one.subgoal, targets) for one in offers)
        yield f"Further commands: {_first(commands, len(offers), QUESTS)}."


def _reminders(targets: Targets) -> Iterator[str]:
    journal, ladder = targets.situation.journal, targets.situation.ladder
    if intention := journal.intention:
        yield f"Not yet achieved: {intention.label}."
    if ladder.setbacks >= LOOPING:
        yield ladder.findings
    yield from (remark_line(one.source, one.text) for one in journal.fresh_remarks)


def _first(entries: Iterable[str], total: int, shown: int) -> str:
    listed = "; ".join(entry for entry, _ in zip(entries, range(shown), strict=False))
    return listed + (f"; and {total - shown} more" if total > shown else "")


def recap_text(situation: Situation, characters: int) -> str:
    """The latest notes and earlier plans. Notes get two thirds of the room if they need it."""
    notes = latest([note.text for note in situation.journal.notes], characters * 2 // 3, "notes")
    plans = latest(situation.plans.summaries, characters - len(notes), "plans")
    parts = (("Your notes:", notes), ("Your earlier plans, oldest first:", plans))
    return "\n\n".join(f"{heading}\n{lines}" for heading, lines in parts if lines)


def latest(entries: Iterable[str], characters: int, query: str) -> str:
    """As many of the last entries as fit, a line each."""
    entries, kept = list(entries), list[str]()
    for entry in reversed(entries):
        if (characters := characters - len(entry) - 3) < 0:
            kept.append(f"({len(entries) - len(kept)} older: look up `{query} WORDS`.)")
            break
        kept.append(f"- {entry}")
    return "\n".join(reversed(kept))
