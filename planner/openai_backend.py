"""Any server with OpenAI's chat API, at OPENAI_BASE_URL and with the key in OPENAI_API_KEY."""

import json
import os
from typing import Any

import httpx
from pydantic import BaseModel, Field, ValidationError

from ..bridge.errors import BadInput
from .chat import CHECK_SECONDS, Completion, Query, ServerFault

MAX_REPLY_BYTES = 1 << 20
SHORTEST_SECRET = 8  # local servers are given keys such as "x", and hiding those would garble replies


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAIBackend:
    """Making one checks that the server answers and takes the key, and raises BadInput otherwise."""

    sees = True

    def __init__(self, model: str) -> None:
        self.model, self._key = model, os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadInput("OPENAI_API_KEY has characters that no key has.")
        self._client: dict[str, Any] = {
            "base_url": _base_url(),
            "headers": {"Authorization": f"Bearer {self._key}"} if self._key else {},
            "verify": httpx.create_ssl_context(),  # slower than a frame, so it is done once
        }
        self._check()

    async def chat(self, query: Query) -> Completion:
        request = {
            "model": self.model,
            "messages": _messages(query),
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "plan", "schema": query.schema},
            },
            "seed": query.seed,
            "temperature": query.temperature,
            "max_tokens": query.reply_tokens,
        }
        status, body = await self._post(request)
        if status != httpx.codes.OK:
            raise ServerFault(f"the server answered {status}: {' '.join(body.split())[:200]}")
        try:
            reply = _Reply.model_validate_json(body)
        except ValidationError:
            raise ServerFault("the server's answer is not a chat completion") from None
        choice, usage = reply.choices[0], reply.usage or _Usage()
        text, complete = self._hidden(choice.message.content or ""), choice.finish_reason != "length"
        return Completion(text, complete, usage.prompt_tokens, usage.completion_tokens)

    async def _post(self, request: dict[str, Any]) -> tuple[int, str]:
        body = bytearray()
        try:
            async with (
                httpx.AsyncClient(**self._client, timeout=None) as client,
                client.stream("POST", "chat/completions", json=request) as response,
            ):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise ServerFault(f"the server's answer is over {MAX_REPLY_BYTES >> 20} MiB")
        except httpx.HTTPError as error:
            raise ServerFault(f"the connection failed ({type(error).__name__})") from None
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise ServerFault("the server refused the key")  # its own words may quote a part of it
        return response.status_code, self._hidden(body.decode(errors="replace"))

    def _hidden(self, text: str) -> str:
        """A server may echo the key, plainly or inside JSON."""
        if len(self._key) < SHORTEST_SECRET:
            return text
        for form in (self._key, json.dumps(self._key)[1:-1].replace("/", "\\/")):
            text = text.replace(form, "[key]")
        return text

    def _check(self) -> None:
        """The list of models proves nothing about the name: some servers take any, and some list none."""
        server = f"The server at {self._client['base_url'].netloc.decode()}"
        try:
            with (
                httpx.Client(**self._client, timeout=CHECK_SECONDS) as client,
                client.stream("GET", "models") as got,
            ):
                status = got.status_code
        except httpx.HTTPError as error:
            raise BadInput(
                f"{server} does not answer ({type(error).__name__}). Check OPENAI_BASE_URL."
            ) from None
        if status == httpx.codes.UNAUTHORIZED:
            raise BadInput(f"{server} refuses the key. Check OPENAI_API_KEY.")
        if status == httpx.codes.NOT_FOUND:
            raise BadInput(f"{server} has no /models under OPENAI_BASE_URL, which usually ends in /v1.")


def _messages(query: Query) -> list[dict[str, Any]]:
    *earlier, last = query.messages
    if query.image is None:
        return [*earlier, last]
    picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{query.image}"}}
    return [*earlier, {**last, "content": [{"type": "text", "text": last["content"]}, picture]}]


def _base_url() -> httpx.URL:
    """There is no default, so that no prompt leaves the machine unasked."""
    advice = "Set OPENAI_BASE_URL to your server, as in http://127.0.0.1:8080/v1, with no password in it."
    try:
        url = httpx.URL(os.environ.get("OPENAI_BASE_URL", "").strip())
    except httpx.InvalidURL:
        raise BadInput(advice) from None
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 65535:
        raise BadInput(advice)
    return url
