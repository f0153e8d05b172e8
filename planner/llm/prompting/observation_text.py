"""The observation as text: the fields of a prompt, and lines with a priority for when space is short."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ....bridge.creatures import Creature, Status
from ....bridge.facts import beaten
from ....bridge.geography import Atlas
from ....bridge.outcomes import Cause, Conversation
from ....bridge.subgoals import CustomSubgoal, TalkTo, is_upkeep
from ...base import Briefing, Situation
from ...memory.guide import GuidePassage
from ...memory.journal import LastTry
from ...memory.leads import open_leads
from ...options.option import Option, OptionKind
from ...wording import area_name, describe, remark_line
from .recipes import applicable

HEARD, LEADS, NOTES = 8, 8, 3
ERRANDS = 3  # leads about key items that are shown whatever the budget
NEAR = 30  # steps, up to which the distance is not worth its words
QUOTE = 240  # characters
DETAIL = 100  # characters; any words in it are also among those heard
ESSENTIAL = 100  # a line with this priority is shown whatever the budget


class PromptLine(NamedTuple):
    """A line for one field of the template. Those with the lowest priority are dropped first."""

    field: str
    text: str
    priority: float


def fixed_fields(briefing: Briefing, situation: Situation, menu: Mapping[str, Option]) -> dict[str, str]:
    """The template's fields that every prompt shows in full."""
    snapshot, intention = situation.snapshot, situation.journal.intention
    return {
        "goal": briefing.goal,
        "place": area_name(snapshot.position.area, briefing.atlas),
        "milestones": snapshot.milestones[-1] if snapshot.milestones else "nothing yet",
        "party": "; ".join(map(_creature, snapshot.party)) or "nobody yet",
        "bag": ", ".join(item if n == 1 else f"{item} x{n}" for item, n in snapshot.bag.items()) or "empty",
        "money": str(snapshot.money),
        "intention": f"{intention.label} ({intention.left} turns left for it)" if intention else "",
        "remarks": "\n".join(remark_line(one.source, one.text) for one in situation.journal.fresh_remarks),
        "story": "\n".join(f"- {label}: {option.note}" for label, option in _story(menu).items()),
        "options": "\n".join(f"- {label} ({tags})" for label, tags in menu_tags(situation, menu).items()),
    }


def menu_tags(situation: Situation, menu: Mapping[str, Option]) -> dict[str, str]:
    """By label, the words in brackets after each option."""
    story = _story(menu)
    return {label: _known(option, situation, label in story) for label, option in menu.items()}


def _story(menu: Mapping[str, Option]) -> dict[str, Option]:
    """The deeds to describe: those that open a way, or else all, since the backbone may lack an obstacle."""
    awaited = {label: option for label, option in menu.items() if option.awaited}
    return awaited or {label: option for label, option in menu.items() if option.deed}


def optional_lines(
    briefing: Briefing, situation: Situation, recipes: Mapping[str, str], passages: Sequence[GuidePassage]
) -> Iterator[PromptLine]:
    """The lines that compete for the token budget, in the order in which they are shown.

    Within a field, the priority halves with each step from the best line.
    """
    snapshot, journal, atlas = situation.snapshot, situation.journal, briefing.atlas

    def graded(field: str, best_first: Sequence[str], priority: float) -> list[PromptLine]:
        return [PromptLine(field, text, priority / 2**rank) for rank, text in enumerate(best_first)]

    speech = partial(speech_line, atlas=atlas)

    leads = open_leads(journal, snapshot, briefing)[:LEADS]
    others = [said for said in reversed(journal.heard.values()) if all(said is not one.said for one in leads)]
    steps = history_lines(briefing, situation)
    notes = [note for note in reversed(journal.notes) if note.area == snapshot.position.area]
    # One errand may hang on another, so the words of each are needed to make sense of it.
    priority = ESSENTIAL * 2 ** max(0, min(ERRANDS, sum(lead.errand for lead in leads)) - 1)
    if briefing.knows_story:
        priority = ESSENTIAL / 2  # the deeds say the same in fewer words
    yield from graded("leads", [f"{speech(lead.said)} ({lead.status})" for lead in leads], priority)
    yield from reversed(graded("history", steps[::-1], ESSENTIAL))
    yield from reversed(graded("heard", [speech(said) for said in others[:HEARD]], 60))
    yield from graded(
        "recipes", [recipes[n] for n in applicable(briefing, situation) if recipes[n]], ESSENTIAL
    )
    yield from graded(
        "guide", [f"- {json.dumps(one.text, ensure_ascii=False)}" for one in passages], ESSENTIAL
    )
    yield from graded("notes", [f"- {_quoted(note.text)}" for note in notes[:NOTES]], 40)
    for member in snapshot.party[:1]:
        moves = [(briefing.rulebook.moves[known.name], known.pp) for known in member.moves]
        attacks = [
            f"{move.name} ({move.type}, power {move.power}, {pp} PP)" for move, pp in moves if move.power
        ]
        yield PromptLine("moves", ", ".join(attacks), 10)


def speech_line(said: Conversation, atlas: Atlas) -> str:
    return f"- {said.speaker} in {area_name(said.area, atlas)}: {_quoted(said.text)}"


def history_lines(briefing: Briefing, situation: Situation, quotes: bool = True) -> list[str]:
    """The recent tries, each once, less fruitless successes: a small model repeats what it reads.

    Without `quotes`, the words of whoever turned the player back are left out.
    """
    latest, idle = {one.subgoal.key: one for one in situation.journal.recent}, situation.ladder.tries
    telling = (one for name, one in latest.items() if one.failed or not idle[name] or is_upkeep(one.subgoal))
    return [
        f"- {describe(one.subgoal, briefing.atlas, situation.snapshot.party)}{_result(one, quotes)}"
        for one in sorted(telling, key=lambda one: one.turn)
    ]


def _quoted(text: str) -> str:
    """The text in quotes, on one line. A long speech keeps its end, where the request usually is."""
    text = " ".join(text.split())
    if len(text) > QUOTE:
        text = f"{text[: QUOTE // 3]} ... {text[-2 * QUOTE // 3 :]}"
    return json.dumps(text, ensure_ascii=False)


def vitals(member: Creature) -> str:
    """A creature's level, HP and status, in words."""
    status = "" if member.status is Status.NONE else f", {member.status}"
    return f"level {member.level}, HP {member.hp}/{member.max_hp}{status}"


def _creature(member: Creature) -> str:
    spent = ", low on PP" if any(move.pp * 4 < move.max_pp for move in member.moves) else ""
    spent = spent if any(move.pp for move in member.moves) else ", out of PP"
    return f"{member.species} {vitals(member)}{spent}"


def _result(attempt: LastTry, quotes: bool) -> str:
    if attempt.cause is None:
        return ""
    if not attempt.failed:
        return f": done, got {', '.join(attempt.got)}" if attempt.got else ": done"
    is_shown = attempt.detail and (quotes or attempt.cause is not Cause.TURNED_BACK)
    detail = f" ({textwrap.shorten(attempt.detail, DETAIL, placeholder=' ...')})" if is_shown else ""
    return f": failed, {attempt.cause}{detail}"


def _is_beaten(option: Option, situation: Situation) -> bool:
    return isinstance(option.subgoal, TalkTo) and beaten(option.subgoal.thing) in situation.snapshot.facts


def _setback(last: LastTry, chapter: int) -> list[str]:
    """The tag for a failed try. Upkeep gets none for what befell the party on the way."""
    if last.cause is Cause.STALE:
        return []
    if last.cause is Cause.WORN_OUT:
        return [] if is_upkeep(last.subgoal) else ["broken off to rest"]
    if last.cause is Cause.LOST_BATTLE:
        return [] if is_upkeep(last.subgoal) else [f"lost a battle there at level {last.level}"]
    since = ", but the story has moved since" if last.chapter < chapter else ""
    return [f"last try failed: {last.cause}{since}"]


def _known(option: Option, situation: Situation, described: bool) -> str:
    """An option's tags: its note, how earlier tries went, and its distance."""
    note = "opens a way" if option.awaited else "a deed" if described else option.note.rstrip(".")
    journal, parts = situation.journal, [note] if note else []
    last = journal.last(option.subgoal)
    if last and last.failed and not _is_beaten(option, situation):
        parts += _setback(last, journal.chapter)
    elif (
        (isinstance(option.subgoal, TalkTo | CustomSubgoal) or option.kind is OptionKind.CUSTOM)
        and option.kind is not OptionKind.DEED
        and not _is_beaten(option, situation)
    ):
        unchanged = last and last.chapter == journal.chapter
        parts.append("already done" if unchanged else "done earlier" if last else "not tried yet")
    if (tries := situation.ladder.tries[option.subgoal.key]) > 1:
        parts.append(f"tried {tries} times for nothing")
    return "; ".join([*parts, f"{option.steps} steps"] if option.steps > NEAR else parts) or "close by"
