"""Asking a model to choose among labels: reading its reply, and asking again with the reason if it is bad."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias

from pydantic import BaseModel, ValidationError

from ...bridge.events import ModelCall
from .backends.base import CUT_OFF, Message, Request
from .client import Client
from .errors import BadReply
from .usage import UsageTracker

REASON, THOUGHTS, NOTE = 80, 400, 160  # characters
SEARCHED = 20_000  # characters at the end of a reply, in which the JSON is looked for
QUOTED = 400  # characters of a bad reply that the model is shown again
NOT_JSON = "the reply was not the JSON asked for"


class Choice(BaseModel):
    """A model's reply, parsed."""

    choice: str
    reason: str = ""
    note: str = ""


Validator: TypeAlias = Callable[[Choice], str | None]  # why a well-formed choice is refused


def reply_schema(labels: Iterable[str], think: bool = False) -> dict[str, Any]:
    """The JSON schema of a choice. With `think`, thoughts come before it and a note after."""

    def text(length: int) -> dict[str, Any]:
        return {"type": "string", "maxLength": length}

    properties = {"choice": {"type": "string", "enum": list(labels)}, "reason": text(REASON)}
    if think:
        properties = {"thoughts": text(THOUGHTS), **properties, "note": text(NOTE)}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


async def ask_for_choice(
    client: Client,
    tracker: UsageTracker,
    request: Request,
    validate: Validator = lambda choice: None,
    seeds_used: int = 0,
) -> Choice:
    """One of the choices in the request's schema. Raises a ModelError, or CapReached.

    Retries skip `seeds_used` seeds, so that a run that bad replies stopped does not get the same ones again.
    """
    attempts, seed, error = client.attempts(request), request.seed, ""
    for attempt in range(1, attempts + 1):
        if cap := tracker.cap_reached:
            raise cap
        call = await client.generate(request)
        try:
            choice = parse_choice(call.reply or "", request.schema) if call.error is None else None
            error = call.error or (choice and validate(choice))
        except BadReply as bad:
            choice, error = None, str(bad)
        tracker.log(call.model_copy(update={"error": error}))
        if choice and not error:
            return choice
        again = (
            f"That cannot be used: {error}. Reply with only the JSON asked for, and copy an option exactly."
        )
        turns = [quoted_reply(call), {"role": "user", "content": again}]
        request = replace(request, messages=[*request.messages, *turns], seed=seed + seeds_used + attempt)
    raise unusable_replies(client, attempts, str(error))


def quoted_reply(call: ModelCall) -> Message:
    """A bad reply, as the model is shown it again."""
    return {"role": "assistant", "content": (call.reply or "").strip()[-QUOTED:] or "(nothing)"}


def unusable_replies(client: Client, attempts: int, error: str) -> BadReply:
    tries = f" in {attempts} attempts" if attempts > 1 else ""
    advice = " Raise --reply-tokens." if error == CUT_OFF else ""
    return BadReply(f"{client.label} gave no usable reply{tries}: {error.rstrip('.')}.{advice}")


def parse_choice(reply: str, schema: dict[str, Any]) -> Choice:
    """The last JSON object with a choice. It may stand in a code fence, among words, or after thinking."""
    if not reply.strip():
        raise BadReply("the reply was empty")
    try:
        found = _last_choice(reply)
        choice = Choice.model_validate({name: value for name, value in found.items() if value is not None})
    except ValidationError:
        raise BadReply(NOT_JSON) from None
    fields = schema["properties"]
    if choice.choice not in fields["choice"]["enum"]:
        raise BadReply("the choice was not an option")

    def tidy(name: str) -> str:
        # Not every server holds a model to the schema's lengths, and these words return in later prompts.
        words = " ".join(getattr(choice, name).encode(errors="replace").decode().split())
        return words[: fields.get(name, {}).get("maxLength", 0)]

    return Choice(choice=choice.choice, reason=tidy("reason"), note=tidy("note"))


def _last_choice(text: str) -> dict[str, Any]:
    """What a model writes while it thinks is a draft, not its answer. A tag inside JSON is only words."""
    decoder, found, end, is_thinking = json.JSONDecoder(strict=False), {}, 0, False
    skipped, searched = max(len(text) - SEARCHED, 0), text[-SEARCHED:]
    for mark in re.finditer(r'\{\s*"|</?(?:think|thinking|thought)>|\[/?THINK\]', text):
        start = mark.start() - skipped
        if 0 <= start < end:
            continue
        if mark[0].startswith(("</", "[/")):  # the opening tag may have been in the chat template
            found, is_thinking = {}, False
        elif mark[0].startswith(("<", "[")):
            is_thinking = True
        elif start >= 0 and not is_thinking:
            try:
                candidate, end = decoder.raw_decode(searched, start)
            except (ValueError, RecursionError):
                continue
            found = candidate if "choice" in candidate else found
    return found
