"""What a backend is given and returns, and the handling of connections and keys that all share."""

import ipaddress
import json
import re
import ssl
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol, TypeAlias

import httpx

from ..config import ModelConfig
from ..errors import ServerError

TEMPERATURE, WARMING, WARMEST = 0.3, 0.25, 1.0
CUT_OFF = "the reply was cut off"
MAX_ERROR_CHARACTERS = 500
SHORTEST_SECRET = 8  # local servers are given keys such as "x", and hiding those would garble replies
_KEY_HEADERS = ("authorization", "x-api-key")
_TOOL_WORDS = re.compile(r"\btools\b|\btool.(choice|use|call)|function.call", re.IGNORECASE)
_PLAIN_HEADER = re.compile(
    "host|connection|user-agent|(accept|content|x-stainless).*|anthropic-(version|beta)"
)

# It has a `role` and text as `content`. A user's may have an `image`; an assistant's `tool_calls`, `thinking`
# and `parts`; and a tool's has the `tool_call_id` and the `name` of the call that it answers.
Message: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """A chat to complete with JSON of a schema, or else with calls of `tools`."""

    messages: Sequence[Message]
    schema: dict[str, Any]
    seed: int
    image: str | None = None  # a PNG in base64, which goes with the first user message
    temperature: float = TEMPERATURE  # unless the user set one, or the model takes none
    tools: Sequence[dict[str, Any]] = ()  # each with `name`, `description` and `parameters`
    checks_tools: bool = False  # the call before a run, which finds out whether the server takes them

    @property
    def messages_with_image(self) -> list[Message]:
        messages = list(self.messages)
        if self.image:
            messages[self.prompt_length - 1] = messages[self.prompt_length - 1] | {"image": self.image}
        return messages

    @property
    def prompt_length(self) -> int:
        """How many messages a choice's prompt has. Any after them are rejected replies, and the reasons."""
        roles = [message["role"] for message in self.messages]
        return roles.index("assistant") if "assistant" in roles else len(roles)


@dataclass(frozen=True)
class Completion:
    """A model's reply. Usage that the server did not report is None."""

    text: str
    error: str | None = None  # the server's reason why the text is not whole
    thinking: str | None = None
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    cost: float | None = None  # US dollars, at the provider's list price
    settings: dict[str, Any] = field(default_factory=dict)  # as they were sent
    tool_calls: Sequence[dict[str, str]] = ()  # this and the next two are as in `ModelCall`
    parts: Sequence[dict[str, Any]] = ()
    cached_tokens: int | None = None


class Backend(Protocol):
    """A provider's protocol, for one model on one server."""

    async def generate(self, request: Request) -> Completion:
        """One attempt, or a ServerError. The caller limits its time by cancelling it."""
        ...


def temperature_after(setbacks: int) -> float:
    """Each setback makes the same answer again less likely."""
    return min(TEMPERATURE + WARMING * setbacks, WARMEST)


def refuses_tools(request: Request, status: int, words: str) -> bool:
    """Whether an HTTP error says that the server takes no tools. After the check, it is known to."""
    is_about_tools = status in (400, 404, 422, 500, 501) and _TOOL_WORDS.search(words) is not None
    return request.checks_tools and is_about_tools


def http_error(status: int, words: str, retry_after: float | None = None, spent: bool = False) -> ServerError:
    """The error for an HTTP status. A `spent` balance may come as a 429, and waiting does not mend it."""
    transient = not spent and (status in (408, 409, 429) or status >= 500)
    return ServerError(f"the server answered {status}: {words}", transient, retry_after, status)


def connection_options(config: ModelConfig) -> dict[str, Any]:
    """Arguments of an httpx client. Left alone, it would send loopback requests through HTTP_PROXY."""
    return {"verify": _tls_context(), "trust_env": not _is_local(config.host), "timeout": None}


def set_key_headers(headers: Any, config: ModelConfig) -> None:
    """Sends the model's own key or none. Other headers from the environment go only to the usual address."""
    for name in set(headers):
        if name in _KEY_HEADERS or not (config.has_usual_address or _PLAIN_HEADER.fullmatch(name)):
            del headers[name]
    if config.key and config.provider == "anthropic":
        headers["x-api-key"] = config.key
    elif config.key:
        headers["authorization"] = f"Bearer {config.key}"


def without_key(text: str, key: str) -> str:
    """A server may echo the key, plainly or inside JSON."""
    if len(key) < SHORTEST_SECRET:
        return text
    for form in (key, json.dumps(key)[1:-1].replace("/", "\\/")):
        text = text.replace(form, "[key]")
    return text


def quotable(words: str, key: str) -> str:
    """A server's error as one short printable line, without the key or the parts of it that servers show."""

    def hide(match: re.Match[str]) -> str:
        shows_part = key[:SHORTEST_SECRET] in match[0] or key[-4:] in match[0]
        return "[key]" if shows_part else match[0]

    words = without_key(words, key)[: 4 * MAX_ERROR_CHARACTERS]
    if len(key) >= SHORTEST_SECRET:
        words = re.sub(r"\S+", hide, words)
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in words).split())
    return line[:MAX_ERROR_CHARACTERS]


@cache
def _tls_context() -> ssl.SSLContext:
    """Loading the certificates takes longer than a frame, so it is done once."""
    return httpx.create_ssl_context()


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] in ("localhost", "")
    return address.is_loopback or address.is_unspecified
