"""What the planner and the battler had in hand at a moment, from a run's events.

A moment is given as `end`: how many lines of events.jsonl had been written. Its frame alone would not do,
since one subgoal fails and the next is chosen on the same frame.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from itertools import takewhile
from typing import Any, NamedTuple

from pydantic import ValidationError

from ...bridge.outcomes import Cause
from ...planner.llm.battle_planner import is_tactic
from ...planner.llm.choices import Choice
from .event_lines import event_line
from .history import LONGEST_TEXT, History

MOST_CALLS, MOST_TOOL_CALLS, MOST_NOTES, MOST_TURNS, MOST_ORDERS = 16, 8, 8, 5, 5  # the latest are shown
_PLAN_ENDINGS = ("failed", "refused")


class DecisionLines(NamedTuple):
    """The lines of the decision that stands at a moment. Each is -1 if there is none."""

    subgoal: int
    plan: int  # that the subgoal is part of
    made: int  # on which the planner's answer took effect
    after: int  # the decision before it


def find_decision(history: History, end: int) -> DecisionLines:
    subgoal, plan, outcome = (history.last(kind, end) for kind in ("subgoal", "plan", "outcome"))
    if outcome > max(subgoal, plan) and history.last("outcome", outcome) > subgoal:
        subgoal, plan, made = -1, -1, outcome  # it was made ahead, and was stale when it came
    elif plan > subgoal:
        subgoal, made = -1, plan  # it has not given the tree anything yet
    elif plan >= 0 and _is_part_of(history, subgoal, plan):
        made = plan
    else:
        plan, made = -1, subgoal
    before = (history.last(kind, max(0, made)) for kind in ("subgoal", "plan"))
    return DecisionLines(subgoal, plan, made, max(before))


def _is_part_of(history: History, subgoal: int, plan: int) -> bool:
    chosen, whole = history.event(subgoal), history.event(plan)
    is_by_the_plan = chosen.get("chosen_by") in (whole.get("chosen_by"), "forced")
    if not is_by_the_plan or chosen.get("reason") != whole.get("reason"):
        return False
    ended = history.events("command", plan, subgoal)
    has_failed = any(one.get("status") in _PLAN_ENDINGS for one in ended)
    return not has_failed and len(ended) < len(whole.get("commands", ()))


def calls_behind(history: History, decision: DecisionLines) -> list[dict[str, Any]]:
    """The model calls that made a decision, or without any an MCP client's tool calls and observations."""
    chosen = history.event(decision.made) if decision.made >= 0 else {}
    if not chosen or (chosen_by := chosen.get("chosen_by")) == "operator":
        return []
    span = decision.after, decision.made
    calls = [one for one in history.events("model_call", *span) if one.get("error") != "cancelled"]
    calls = [one for one in calls if not is_tactic(one.get("reply_schema"))]
    if decision.plan >= 0:
        shown = sorted(history.lines("observation", *span) + history.lines("tool_call", *span))
        return calls[-MOST_CALLS:] or [history.event(number) for number in shown[-MOST_CALLS:]]
    if calls and chosen_by != "fallback" and not _gave(calls[-1], chosen):
        return []  # rules chose, beside a model that is the planner or the advisor
    # An earlier answer was asked for ahead, and dropped when the game went another way.
    used = 0 if chosen_by == "fallback" or not calls else 1
    failed = len([*takewhile(lambda one: one.get("error"), reversed(calls[: len(calls) - used]))])
    return [] if chosen_by == "forced" else calls[len(calls) - used - failed :][-MOST_CALLS:]


def _gave(call: dict[str, Any], chosen: dict[str, Any]) -> bool:
    """Whether this call's reply can be the decision. A reason's words are the model's own."""
    if chosen.get("chosen_by") != "advisor":
        return not call.get("error")
    return all(
        word in str(call.get("reply")) for word in re.findall("[A-Za-z]+", str(chosen.get("reason")))[:8]
    )


def describe_agent(history: History, end: int) -> dict[str, Any]:
    """JSON for the planner's and the battler's panels."""
    decision = find_decision(history, end)
    change = history.last_event("intention", end)
    orders = [one.as_of(end) for one in history.order_log.orders if one.number < end][-MOST_ORDERS:]
    tool_calls = history.events("tool_call", decision.after, end, MOST_TOOL_CALLS)
    return {
        "decision": decision.made,
        "subgoal": _subgoal(history, decision),
        "ending": _ending(history, decision, end),
        "intention": change.get("label") if change.get("change") == "made" else None,
        "plan": _plan(history, decision, end),
        "scores": _scores(calls_behind(history, decision)) if decision.plan < 0 else [],
        "tool_calls": [_clipped(one, "tool", "arguments", "result", "refused") for one in tool_calls],
        "notes": [text for number, text in history.notes if number < end][-MOST_NOTES:],
        "waited": _waited(history.events("model_wait", decision.after, end)),
        "turns": [_clipped(one, "mine", "foe", "action", "reason") for one in _turns(history, end)],
        "orders": list(map(asdict, orders)),
    }


def _clipped(event: dict[str, Any], *keys: str) -> dict[str, Any]:
    parts = {key: event.get(key) for key in keys}
    return {key: part[:LONGEST_TEXT] if isinstance(part, str) else part for key, part in parts.items()}


def _subgoal(history: History, decision: DecisionLines) -> dict[str, Any] | None:
    if decision.made < 0:
        return None
    event = history.event(decision.subgoal if decision.subgoal >= 0 else decision.made)
    label = "A plan that has begun no subgoal" if decision.plan >= 0 else "A subgoal that was chosen ahead"
    return {"label": label} | {key: event[key] for key in ("label", "reason", "chosen_by") if key in event}


def _ending(history: History, decision: DecisionLines, end: int) -> dict[str, str] | None:
    """How the subgoal ended, once it has."""
    if (outcome := history.last("outcome", end)) < max(0, decision.subgoal, decision.made):
        return None
    topic, text = event_line(history.event(outcome))
    return {"topic": topic, "text": text[:LONGEST_TEXT]}


def _plan(history: History, decision: DecisionLines, end: int) -> list[dict[str, Any]]:
    """Each command with its status, which is `running` or empty until it has ended."""
    if decision.plan < 0:
        return []
    rows = [
        _clipped(one, "command", "status", "detail") for one in history.events("command", decision.plan, end)
    ]
    is_running = decision.subgoal > history.last("command", end)
    for place, command in enumerate(history.event(decision.plan).get("commands", [])[len(rows) :]):
        rows.append({"command": command, "status": "running" * (is_running and not place), "detail": ""})
    return rows


def _scores(calls: list[dict[str, Any]]) -> list[tuple[str, float, bool]]:
    """Each option, its probability and whether it was taken, the likeliest first."""
    if not calls or not isinstance(scores := calls[-1].get("scores"), dict):
        return []
    choice = None
    with suppress(ValidationError):
        choice = Choice.model_validate_json(calls[-1].get("reply") or "").choice
    return [(option, share, option == choice) for option, share in Counter(scores).most_common()]


def _waited(waits: list[dict[str, Any]]) -> str | None:
    if not waits:
        return None
    seconds, last = sum(one.get("seconds", 0) for one in waits), waits[-1]
    return f"The game waited about {seconds:.0f} s for {last.get('model')}: {last.get('cause')}"


def _turns(history: History, end: int) -> list[dict[str, Any]]:
    """The last turns of the battle under way, or of the one that this moment is the end of."""
    began = history.last("battle", end)
    latest = history.event(end - 1) if end else {}
    if latest.get("event") == "battle" or _is_defeat(latest):
        began = history.last("battle", max(0, began))
    return history.events("turn", began, end, MOST_TURNS)


def _is_defeat(event: dict[str, Any]) -> bool:
    return event.get("event") == "outcome" and event["outcome"].get("cause") == Cause.LOST_BATTLE
