"""Messages as Pydantic AI takes them, and the parts of its replies that must be sent back."""

from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai import messages

from .base import Message, Request

_Part = messages.TextPart | messages.ThinkingPart | messages.ToolCallPart
_PART = TypeAdapter[_Part](_Part)
_SENT_BACK = {"part_kind", "content", "id", "signature", "provider_name", "provider_details"}
_TEXT_FIELDS = {"text": "content", "thinking": "thinking"}  # of a message, by the kind of part


def history(request: Request, provider: str) -> Iterator[messages.ModelMessage]:
    parts: list[messages.ModelRequestPart] = []
    for message in request.messages_with_image:
        text = message["content"]
        if message["role"] == "assistant":
            yield messages.ModelRequest(parts)
            yield messages.ModelResponse(list(_reply_parts(message)), provider_name=provider)
            parts = []
        elif message["role"] == "system":
            parts.append(messages.SystemPromptPart(text))
        elif message["role"] == "tool":
            parts.append(messages.ToolReturnPart(message["name"], text, message["tool_call_id"]))
        elif image := message.get("image"):
            screen = messages.BinaryContent(b64decode(image), media_type="image/png")
            parts.append(messages.UserPromptPart([text, screen]))
        else:
            parts.append(messages.UserPromptPart(text))
    yield messages.ModelRequest(parts)


def outline(response: messages.ModelResponse) -> tuple[dict[str, Any], ...]:
    """A reply's parts in order, with their signatures, and without the words that its message has anyway.

    Anthropic signs thinking blocks, and Gemini signs tool calls. It is empty for a reply with neither.
    """
    whole, parts = {"text": response.text, "thinking": response.thinking}, list[dict[str, Any]]()
    for part in response.parts:
        if isinstance(part, _Part):
            fields = _PART.dump_python(part, mode="json", include=_SENT_BACK, exclude_none=True)
            if fields.get("content") == whole.get(part.part_kind):
                fields.pop("content", None)
            parts.append(fields)
    return tuple(parts) if any("provider_name" in part for part in parts) else ()


def _reply_parts(message: Message) -> Iterator[_Part]:
    tool_calls = message.get("tool_calls", ())
    plain = [{"part_kind": "text"}] * bool(message["content"]) + [{"part_kind": "tool-call"}] * len(
        tool_calls
    )
    calls = iter(tool_calls)
    for part in message.get("parts") or plain:
        if field := _TEXT_FIELDS.get(part["part_kind"]):
            words = {"content": message.get(field, "")}
        else:
            call = next(calls)
            words = {"tool_name": call["name"], "args": call["arguments"], "tool_call_id": call["id"]}
        yield _PART.validate_python(words | part)
