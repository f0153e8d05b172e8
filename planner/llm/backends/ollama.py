"""Ollama, through its official client. Only its own API can set the length of the context."""

import shlex
from typing import Any

import httpx
import ollama

from ..config import ModelConfig
from ..errors import ServerError
from .base import CUT_OFF, Completion, Request, connection_options, http_error, set_key_headers

LEAST_CONTEXT = 4096
REPLY_TOKENS, THINKING_REPLY_TOKENS = 1024, 8192


class OllamaBackend:
    """A model on an Ollama server. `prompt_tokens` is the longest prompt that it must hold."""

    def __init__(self, config: ModelConfig, prompt_tokens: int) -> None:
        self._config, self._prompt_tokens = config, prompt_tokens
        self._details: ollama.ShowResponse | None = None

    async def generate(self, request: Request) -> Completion:
        config, waits = self._config, list[str]()

        async def on_request(sent: httpx.Request) -> None:
            set_key_headers(sent.headers, config)

        async def on_response(response: httpx.Response) -> None:
            waits.append(response.headers.get("retry-after", ""))  # the client's errors have no headers

        try:
            async with ollama.AsyncClient(
                config.address,
                event_hooks={"request": [on_request], "response": [on_response]},
                **connection_options(config),
            ) as client:
                self._details = self._details or await self._show(client)
                return await self._chat(client, request, self._details)
        except ollama.ResponseError as error:
            retry_after = float(waits[-1]) if waits[-1].isdecimal() else None
            raise http_error(error.status_code, str(error.error), retry_after) from None
        except (httpx.HTTPError, OSError):
            raise ServerError("the connection failed. Is `ollama serve` running there?", True) from None
        except (ValueError, TypeError, AttributeError, httpx.InvalidURL):  # it trusts the body's shape
            raise ServerError("the address or the server's answer is not Ollama's", True) from None

    async def _show(self, client: ollama.AsyncClient) -> ollama.ShowResponse:
        name = self._config.name
        try:
            return await client.show(name)
        except ollama.ResponseError as error:
            if error.status_code != httpx.codes.NOT_FOUND:
                raise
            installed = ", ".join(str(entry.model) for entry in (await client.list()).models) or "none"
            advice = f"Run `ollama pull {shlex.quote(name)}`. It has: {installed}"
            raise http_error(error.status_code, f"{error.error}. {advice}") from None

    async def _chat(
        self, client: ollama.AsyncClient, request: Request, details: ollama.ShowResponse
    ) -> Completion:
        config, capabilities = self._config, details.capabilities or []
        if capabilities and "completion" not in capabilities:
            raise ServerError("it cannot chat. `ollama list` shows the others that are installed")
        if request.image and capabilities and "vision" not in capabilities:
            raise ServerError("--screenshots needs a model with vision, and it has none")
        think = _think(config, details)
        can_think = think or "thinking" in capabilities  # some think even when told not to
        reply_tokens = config.reply_tokens or (THINKING_REPLY_TOKENS if can_think else REPLY_TOKENS)
        # The server drops the start of a prompt that is longer than the context, without a word.
        options = {
            "num_ctx": max(LEAST_CONTEXT, self._prompt_tokens + reply_tokens),
            "num_predict": reply_tokens,
        }
        settings: dict[str, Any] = options | config.extra
        if config.temperature is not None:
            settings["temperature"] = config.temperature
        elif not think:  # one that thinks keeps its own
            settings.setdefault("temperature", request.temperature)
        messages: list[dict[str, Any]] = [dict(message) for message in request.messages]
        if request.image:
            messages[request.prompt_length - 1]["images"] = [request.image]
        reply = await client.chat(
            config.name,
            messages,
            format=request.schema,
            think=think,
            options={"seed": request.seed, **settings},
        )
        return Completion(
            reply.message.content or "",
            None if reply.done and reply.done_reason != "length" else CUT_OFF,
            reply.message.thinking,
            reply.prompt_eval_count,
            reply.eval_count,
            settings=settings if think is None else settings | {"think": think},
        )


def _think(config: ModelConfig, details: ollama.ShowResponse) -> Any:
    """Thinking is off unless it is asked for, as it is slow on a local machine."""
    family = details.details.family if details.details else ""
    # gpt-oss takes only a level. With `false` and a schema, it answers nothing.
    if family == "gptoss" or "gpt-oss" in config.name:
        return {"auto": "low", "off": "low", "on": "medium"}.get(config.thinking, config.thinking)
    if config.thinks:
        return True if config.thinking == "on" else config.thinking
    return False if "thinking" in (details.capabilities or []) else None
