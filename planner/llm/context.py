"""The context of a planner with tools: a conversation that only grows at its end, until it is compacted."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .backends.base import Message
from .choices import QUOTED
from .client import ATTEMPTS
from .tool_calls import TOOL_DEFINITIONS
from .transcript import IMAGE_CHARACTERS, characters
from .usage import CHARACTERS_A_TOKEN

_RETRIES = (ATTEMPTS - 1) * (QUOTED + 200)  # characters that bad replies and their reasons may add
LEAST_ROOM = 5000  # characters, for an observation and a screenshot
_FRAMING = 300  # characters of headings and roles in an opening


@dataclass(frozen=True)
class TurnView:
    """What the model is shown of one situation."""

    observation: str
    recap: Callable[[int], str]  # in at most so many characters
    image: str | None = None  # a PNG in base64


class ContextWindow:
    """Keeps requests within `tokens`. It estimates by length, so a replay compacts where its run did.

    Compaction replaces all turns with one opening message. The latest calls stay in it as plain text, since
    providers refuse signed thinking whose earlier messages have changed.
    """

    def __init__(self, system: str, tokens: int) -> None:
        self.system: Message = {"role": "system", "content": system}
        fixed = len(system) + len(json.dumps(TOOL_DEFINITIONS)) + _RETRIES
        self.room = int(tokens * CHARACTERS_A_TOKEN) - fixed  # characters for the turns

    def fits(self, messages: Sequence[Message]) -> bool:
        return characters(messages) <= self.room

    def opening(
        self, view: TurnView, earlier: Sequence[Message] = (), current: Sequence[Message] = ()
    ) -> Message:
        """The message that stands for the `earlier` turns, and for the `current` one so far."""
        eighth = max(self.room - _FRAMING - IMAGE_CHARACTERS * bool(view.image), 0) // 8
        parts = (
            view.recap(eighth),
            _latest_calls("Your latest calls, oldest first:", earlier, eighth),
            _shortened(view.observation, 4 * eighth),
            _latest_calls("Your calls since then:", current, 2 * eighth),
        )
        message = {"role": "user", "content": "\n\n".join(filter(None, parts))}
        return message | ({"image": view.image} if view.image else {})


def _latest_calls(heading: str, messages: Sequence[Message], room: int) -> str:
    kept = list[str]()
    for entry in reversed(list(_calls_in_words(messages))):
        if kept and len(entry) > room:
            break
        kept.append(_shortened(entry, room))
        room -= len(kept[-1]) + 2
    return "\n\n".join([heading, *reversed(kept)]) if kept else ""


def _calls_in_words(messages: Sequence[Message]) -> Iterator[str]:
    calls: Iterator[Message] = iter(())
    for message in messages:
        if "tool_calls" in message:
            calls = iter(message["tool_calls"])
        elif message["role"] == "tool":
            call = next(calls)
            yield f"You gave `{call['name']}` {call['arguments']}\n{message['content']}".rstrip()


def _shortened(text: str, room: int) -> str:
    """The text without its middle, if it is too long. An observation ends with where the player stands."""
    gap = " [...] "
    kept = max(room - len(gap), 3)
    return text if len(text) <= room else text[: kept // 3] + gap + text[-(kept - kept // 3) :]
