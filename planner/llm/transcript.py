"""A conversation with tools as the log keeps it: each call has only what is new, and names its parent."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...bridge.events import ModelCall
from .backends.base import Message, Request

IMAGE_CHARACTERS = 2900  # what a screenshot counts as; 1,000 tokens, which few models exceed


def request_fields(request: Request) -> dict[str, Any]:
    """The fields of a `ModelCall` that say what was asked."""
    messages = request.messages
    known = max((number for number, one in enumerate(messages, 1) if "tool_calls" in one), default=0)
    return {
        "parent": digest(messages[:known]) if known else None,
        "earlier_characters": characters(messages[:known]),
        "messages": tuple(messages[known:]),
        "tools": () if known else tuple(request.tools),
        "image": request.image,
        "reply_schema": request.schema,
        "seed": request.seed,
    }


def reply_message(call: ModelCall) -> Message:
    """A reply with tool calls, as later requests send it back."""
    optional = {"thinking": call.thinking, "parts": list(call.reply_parts)}
    message = {"role": "assistant", "content": call.reply or "", "tool_calls": list(call.tool_calls)}
    return message | {name: value for name, value in optional.items() if value}


def full_messages(calls: Iterable[ModelCall]) -> Iterator[tuple[Message, ...]]:
    """All the messages that each call of a run sent. Give the calls in the order of events.jsonl."""
    conversations: dict[str | None, tuple[Message, ...]] = {None: ()}
    for call in calls:
        yield (messages := (*conversations[call.parent], *call.messages))
        if call.id:
            conversations[call.id] = (*messages, reply_message(call))


def digest(messages: Sequence[Message]) -> str:
    return hashlib.sha256(json.dumps(messages, sort_keys=True).encode()).hexdigest()[:16]


def characters(messages: Iterable[Message]) -> int:
    """The size of messages. Signatures count too, since they stand for thinking that is not shown."""
    return sum(
        IMAGE_CHARACTERS if name == "image" else len(value if isinstance(value, str) else json.dumps(value))
        for message in messages
        for name, value in message.items()
    )
