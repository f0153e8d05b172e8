"""How a plan went, in words."""

import json
from collections.abc import Iterator

from ...bridge.geography import ThingKind
from ...bridge.outcomes import Conversation
from ..commands.targets import Targets
from ..memory.plans import CommandReport, PlanReport
from .defeat import account

LONGEST_SPEECH, LONGEST_ASIDE = 1200, 110  # characters; an aside is what a trainer said in passing
MOST_SPEECHES, MOST_ASIDES = 30, 3  # of one command


def report_lines(report: PlanReport, targets: Targets) -> Iterator[str]:
    yield "Your last plan:" if report.chosen_by == "planner" else f"The {report.chosen_by} gave a command:"
    for number, one in enumerate(report.commands, 1):
        status = one.status.upper() if one.status in ("failed", "refused") else one.status
        changes = " ".join(f"{change}." for change in one.changes)
        yield " ".join(filter(None, [f"{number}. {one.command}: {status}.", one.detail or changes]))
        if one.detail and changes:
            yield f"   {changes}"
        yield from (f"   {line}" for line in _details(one, targets))
    if left := report.plan.commands[len(report.commands) :]:
        yield f"{report.news} Not begun: {'; '.join(left)}".strip()


def _details(report: CommandReport, targets: Targets) -> Iterator[str]:
    things = targets.atlas.things

    def is_aside(said: Conversation) -> bool:
        thing = things.get(said.thing or "")
        is_sought = report.addressed == (said.thing,)
        return thing is not None and thing.kind is ThingKind.TRAINER and not is_sought

    asides = [said for said in report.heard if is_aside(said)]
    shown = [said for said in report.heard if said not in asides[:-MOST_ASIDES]][-MOST_SPEECHES:]
    for said in shown:
        yield speech(said, targets, LONGEST_ASIDE if said in asides else LONGEST_SPEECH)
    if hidden := len(report.heard) - len(shown):
        yield f"({hidden} more speeches: look up `heard`.)"
    if report.teams_beaten:
        yield f"Last trainers beaten: {' | '.join(report.teams_beaten[-2:])}."
    if report.defeat:
        yield from account(report.defeat, targets.rulebook)


def speech(said: Conversation, targets: Targets, longest: int = LONGEST_SPEECH) -> str:
    """Who said what and where. The words are quoted, and a long speech keeps its end."""
    thing, text = targets.atlas.things.get(said.thing or ""), " ".join(said.text.split())
    if len(text) > longest:
        text = f"{text[: longest // 3]} ... {text[-2 * longest // 3 :]}"
    area = targets.atlas.areas.get(said.area)
    where = f" in {area.name}" if area and area is not targets.here else ""
    speaker = targets.full_label(thing) if thing else f"{said.speaker}{where}"
    answer = f" (Your answer: {said.answer}, of {', '.join((said.answer, *said.other_answers))}.)"
    return f"{speaker}: {json.dumps(text, ensure_ascii=False)}{answer if said.answer else ''}"
