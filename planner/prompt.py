"""The picture that a model is shown. Every part has a bound, so it does not grow with the run."""

import json
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template
from typing import Any

from ..bridge.creatures import Creature, Status
from ..bridge.subgoals import TalkTo
from .base import Briefing, Situation
from .journal import Attempt, Journal
from .option import Kind, Option
from .wording import area_name, describe

HEARD = 4
HISTORY = 4
QUOTE = 240  # characters
DETAIL = 100  # characters; any words in it are also among those heard
REASON = 120  # characters

_PROMPTS = Path(__file__).parent / "prompts"
_SYSTEM, _TURN = (
    Template((_PROMPTS / name).read_text("utf-8").strip()) for name in ("system.txt", "turn.txt")
)


def messages(briefing: Briefing, situation: Situation, menu: Mapping[str, Option]) -> list[dict[str, str]]:
    """What never changes comes first, for the server's prefix cache."""
    snapshot, journal, atlas = situation.snapshot, situation.journal, briefing.atlas
    turn = _TURN.safe_substitute(
        place=area_name(snapshot.position.area, atlas),
        milestones=", ".join(snapshot.milestones) or "nothing yet",
        party="; ".join(map(_creature, snapshot.party)) or "nobody yet",
        bag=", ".join(f"{item} x{count}" for item, count in snapshot.bag.items()) or "empty",
        money=snapshot.money,
        heard=_bullets(
            f"{said.speaker} in {area_name(said.area, atlas)}: {_quoted(said.text)}"
            for said in list(journal.heard.values())[-HEARD:]
        ),
        history=_bullets(
            describe(attempt.subgoal, atlas, snapshot.party) + _result(attempt)
            for attempt in journal.recent[-HISTORY:]
        ),
        remarks="".join(f"The {one.source} says: {one.text}\n" for one in journal.fresh_remarks),
        options=_bullets(f"{label} ({_known(option, journal)})" for label, option in menu.items()),
    )
    system = _SYSTEM.safe_substitute(goal=briefing.goal)
    return [{"role": "system", "content": system}, {"role": "user", "content": turn}]


def reply_schema(menu: Mapping[str, Option]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {
            "choice": {"type": "string", "enum": list(menu)},
            "reason": {"type": "string", "maxLength": REASON},
        },
        "required": ["choice", "reason"],
        "additionalProperties": False,
    }


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines) or "- nothing yet"


def _quoted(text: str) -> str:
    """On one line. A long speech keeps its end, where the request usually is."""
    text = " ".join(text.split())
    if len(text) > QUOTE:
        text = f"{text[: QUOTE // 3]} ... {text[-2 * QUOTE // 3 :]}"
    return json.dumps(text, ensure_ascii=False)


def _creature(member: Creature) -> str:
    status = "" if member.status is Status.NONE else f", {member.status}"
    spent = ", low on PP" if any(move.pp * 4 < move.max_pp for move in member.moves) else ""
    return f"{member.species} level {member.level}, HP {member.hp}/{member.max_hp}{status}{spent}"


def _result(attempt: Attempt) -> str:
    if attempt.cause is None:
        return ""
    if not attempt.failed:
        return ": done"
    detail = f" ({textwrap.shorten(attempt.detail, DETAIL, placeholder=' ...')})" if attempt.detail else ""
    return f": failed, {attempt.cause}{detail}"


def _known(option: Option, journal: Journal) -> str:
    parts = [option.note.rstrip(".")] if option.note else []
    last = journal.last(option.subgoal)
    if last and last.failed:
        since = ", but the story has moved since" if last.chapter < journal.chapter else ""
        parts.append(f"last try failed: {last.cause}{since}")
    elif isinstance(option.subgoal, TalkTo) and option.kind is not Kind.DEED:
        unchanged = last and last.chapter == journal.chapter
        parts.append("already done" if unchanged else "done earlier" if last else "not tried yet")
    return "; ".join([*parts, f"{option.steps} steps away" if option.steps > 1 else "right here"])
