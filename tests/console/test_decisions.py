"""Which of a run's model calls made a decision, and what became of an order."""

import json

import pytest
from tallgrass.console.past.decisions import calls_behind, describe_agent, find_decision
from tallgrass.console.past.history import History
from tallgrass.planner.llm.choices import reply_schema


def call(name, error=None, labels=("Heal",), prompt=""):
    reply = None if error == "cancelled" else name
    fields = {
        "model": name,
        "error": error,
        "reply": reply,
        "reply_schema": reply_schema(labels),
        "seconds": 1,
    }
    return {"event": "model_call", "messages": [{"content": prompt}], **fields}


def chosen(by="planner"):
    return {"event": "subgoal", "label": "Heal", "reason": "", "chosen_by": by}


def ended(cause="done"):
    return {"event": "outcome", "outcome": {"cause": cause, "detail": "", "frames": 1}, "layer": None}


def order(text):
    return {"event": "intervention", "kind": "command", "text": text}


def history_of(folder, *events):
    (path := folder / "events.jsonl").write_text(
        "".join(json.dumps({"frame": 5} | one) + "\n" for one in events)
    )
    (history := History(path)).catch_up()
    return history


@pytest.mark.parametrize(
    ("events", "names"),
    [
        ([call("dropped"), ended("blocked"), call("used"), chosen()], ["used"]),
        (
            [ended(), call("bad", "not JSON"), call("used"), call("late", "cancelled"), chosen()],
            ["bad", "used"],
        ),
        ([call("used"), call("tactic", labels=["Attack with Bump"]), ended(), chosen()], ["used"]),
        ([call("dropped"), ended(), chosen("operator")], []),
        ([call("dropped"), ended(), chosen("forced")], []),
        ([call("dropped"), ended(), call("bad", "not JSON"), chosen("fallback")], ["bad"]),
        ([call("dropped"), ended(), chosen("advisor") | {"reason": "It is near."}], []),
        ([call("dropped"), ended(), call("near"), chosen("advisor") | {"reason": "near"}], ["near"]),
        ([ended(), call("the advisor's", "not JSON"), chosen()], []),
        ([call("next"), ended("blocked")], ["first"]),
        ([call("too late"), ended(), ended("stale")], ["too late"]),
    ],
)
def test_only_the_calls_that_made_a_decision_are_behind_it(tmp_path, events, names):
    history = history_of(tmp_path, call("first"), chosen(), *events)
    assert [one["model"] for one in calls_behind(history, find_decision(history, len(history)))] == names


def test_a_nudge_is_read_by_the_first_answered_prompt_that_holds_it(tmp_path):
    words = 'Try the "café"'
    held = f"The operator says: {words}"
    nudge = {"event": "remark", "source": "operator", "text": words}
    calls = call("before", prompt=words), call("withdrawn", "cancelled", prompt=held), call("a", prompt=held)
    history = history_of(tmp_path, nudge, *calls, call("b", prompt=held), nudge | {"text": "Other"})
    assert [one["read_in"] for one in describe_agent(history, 6)["orders"]] == [(3, 5), None]


def test_each_command_gets_its_own_result(tmp_path):
    plan = {"event": "plan", "commands": ["heal"], "reason": "", "chosen_by": "operator"}
    broken_off = {"event": "command", "command": "heal", "status": "failed", "detail": "Broken off."}
    events = order("heal"), plan, chosen("operator"), order("a"), order("b"), ended("stale"), broken_off
    history = history_of(tmp_path, *events, chosen("operator"), ended("no route"), order("c"))
    statuses = [one.status for one in history.order_log.orders]
    assert statuses == ["failed", "replaced by the next", "no route", "not begun"]
    assert [describe_agent(history, end)["orders"][0]["status"] for end in (1, 6, 7)] == [
        "not begun",
        "begun",
        "failed",
    ]
    assert describe_agent(history, 8)["plan"] == []  # the subgoal is no part of the plan that failed
