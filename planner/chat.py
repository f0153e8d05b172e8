"""What a model back end offers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

TEMPERATURE = 0.3
CHECK_SECONDS = 10  # for the look at a server before a run starts
CUT_OFF = "the reply was cut off"


class Query(NamedTuple):
    messages: Sequence[dict[str, str]]
    schema: dict[str, Any]
    seed: int
    reply_tokens: int
    image: str | None = None  # a PNG in base64, which goes with the last message
    temperature: float = TEMPERATURE


class Completion(NamedTuple):
    text: str
    complete: bool  # false if the model was cut off
    prompt_tokens: int = 0
    reply_tokens: int = 0


class ServerFault(Exception):
    """No completion came back. The message says why."""


class ChatBackend(Protocol):
    @property
    def model(self) -> str: ...
    @property
    def sees(self) -> bool:
        """False only where the server says that the model takes no images."""
        ...

    async def chat(self, query: Query) -> Completion:
        """One attempt. The caller limits its time by cancelling it."""
        ...
