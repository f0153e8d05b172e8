"""Reading a choice from whatever a model wrote."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tallgrass.planner.llm.choices import NOTE, REASON, SEARCHED, parse_choice, reply_schema
from tallgrass.planner.llm.errors import BadReply

LABELS = ["Go to Town", 'Talk to "Old" Émile {2}', "Buy 3 Tonic\\Net"]
SCHEMA = reply_schema(LABELS, think=True)
DRAFT = json.dumps({"choice": LABELS[0]})
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

# Random text would hardly ever hold the pieces that a parser trips on.
pieces = st.sampled_from(["{", "}", '"', "\\", "```", "<think>", "</think>", '"choice":', "\ud800", DRAFT])
words = st.lists(pieces | st.text(max_size=20), max_size=12).map("".join)
prose = st.text(st.characters(exclude_characters="{<", codec="utf-8"), max_size=30)
wrappings = st.sampled_from(
    [
        "ANSWER",
        "```json\nANSWER\n```",
        "PROSE\nANSWER\nPROSE",
        f"<think>PROSE {DRAFT}</think>ANSWER",
        f"<thinking>{DRAFT}</thinking>\n```\nANSWER\n```",
        f"{DRAFT} PROSE</think>\nANSWER",
        f"First I thought {DRAFT}, but: ANSWER",
        'ANSWER {"confidence": 1}',
    ]
)


@seeded
@given(st.sampled_from(LABELS), words, wrappings, prose, st.sampled_from([None, 2]))
def test_a_choice_is_found_in_any_wrapping_whatever_its_reason_says(label, reason, wrapping, around, indent):
    answer = json.dumps({"choice": label, "reason": reason}, indent=indent)
    reply = wrapping.replace("PROSE", around).replace("ANSWER", answer)
    found = parse_choice(reply, SCHEMA)
    assert (found.choice, found) == (label, parse_choice(answer, SCHEMA))


@seeded
@given(words)
def test_any_text_gives_an_option_or_a_bad_reply(reply):
    try:
        assert parse_choice(reply, SCHEMA).choice in LABELS
    except BadReply as bad:
        assert str(bad).startswith(("the reply was", "the choice was"))


@seeded
@given(words, words)
def test_a_models_words_come_back_as_one_short_line_that_can_be_logged(reason, note):
    found = parse_choice(json.dumps({"choice": LABELS[0], "reason": reason * 9, "note": note * 9}), SCHEMA)
    assert len(found.reason) <= REASON
    assert len(found.note) <= NOTE
    assert len(f"{found.reason}{found.note}".splitlines()) <= 1
    assert json.loads(found.model_dump_json())["reason"] == found.reason


@seeded
@given(
    prose,
    st.sampled_from(
        [
            "<think>DRAFT",
            "<think>DRAFT</think>",
            "DRAFT</think>",
            "[THINK]DRAFT[/THINK]",
            "<thought>DRAFT</thought>",
        ]
    ),
)
def test_a_draft_is_never_taken_for_the_answer(after, thinking):
    with pytest.raises(BadReply):
        parse_choice(thinking.replace("DRAFT", DRAFT) + after, SCHEMA)


def test_long_thinking_hides_a_draft_but_not_the_answer():
    thinking = f"<think>{'hm ' * SEARCHED}{DRAFT}"
    assert parse_choice(f"{thinking}</think>{json.dumps({'choice': LABELS[1]})}", SCHEMA).choice == LABELS[1]
    with pytest.raises(BadReply):
        parse_choice(thinking, SCHEMA)


@pytest.mark.parametrize(
    "reply", [pytest.param('{"a":' * 5000, id="deep"), '{"choice": 1}', '{"choice": null}', DRAFT[:-1], "[]"]
)
def test_broken_json_is_a_bad_reply(reply):
    with pytest.raises(BadReply, match="not the JSON"):
        parse_choice(reply, SCHEMA)


def test_a_null_reason_is_none_and_a_note_that_was_not_asked_for_is_dropped():
    found = parse_choice('{"choice": "Go to Town", "reason": null, "note": "Hi"}', reply_schema(LABELS))
    assert (found.reason, found.note) == ("", "")
