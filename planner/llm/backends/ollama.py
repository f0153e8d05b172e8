"""Ollama, through its official client. Only its own API can set the length of the context."""

import json
import logging
import shlex
from collections.abc import Callable
from typing import Any

import httpx
import ollama

from ..config import ModelConfig
from ..errors import ServerError, ToolsUnsupported
from .base import (
    CUT_OFF,
    Completion,
    Message,
    Request,
    connection_options,
    http_error,
    refuses_tools,
    set_key_headers,
)

LEAST_CONTEXT = 4096
REPLY_TOKENS, THINKING_REPLY_TOKENS = 1024, 8192
_UNPARSED = "error parsing tool call"  # the same seed would only bring the same reply again

_log = logging.getLogger("tallgrass")


class OllamaBackend:
    """A model on an Ollama server. `longest_prompt` gives the most tokens that it must hold."""

    def __init__(self, config: ModelConfig, longest_prompt: Callable[[], int]) -> None:
        self._config, self._longest_prompt = config, longest_prompt
        self._details: ollama.ShowResponse | None = None
        self._has_warned = False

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
            if _UNPARSED in (words := str(error.error)):
                return Completion("", f"the server could not read the reply: {words}")
            if refuses_tools(request, error.status_code, words):
                raise ToolsUnsupported(f"the server answered {error.status_code}: {words}") from None
            retry_after = float(waits[-1]) if waits[-1].isdecimal() else None
            raise http_error(error.status_code, words, retry_after) from None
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
        messages = [_chat_message(message) for message in request.messages_with_image]
        if any(message.images for message in messages) and capabilities and "vision" not in capabilities:
            raise ServerError("--screenshots needs a model with vision, and it has none")
        if request.tools and capabilities and "tools" not in capabilities:
            raise ToolsUnsupported("Ollama does not list tools among its capabilities")
        think = _think(config, details)
        can_think = think or "thinking" in capabilities  # some think even when told not to
        reply_tokens = config.reply_tokens or (THINKING_REPLY_TOKENS if can_think else REPLY_TOKENS)
        # The server drops the start of a prompt that is longer than the context, without a word.
        options = {
            "num_ctx": max(LEAST_CONTEXT, self._longest_prompt() + reply_tokens),
            "num_predict": reply_tokens,
        }
        settings: dict[str, Any] = options | config.extra
        if config.temperature is not None:
            settings["temperature"] = config.temperature
        elif not think:  # one that thinks keeps its own
            settings.setdefault("temperature", request.temperature)
        if request.tools:
            self._warn_of_short_context(details, settings["num_ctx"], reply_tokens)
        reply = await client.chat(
            config.name,
            messages,
            tools=[{"type": "function", "function": tool} for tool in request.tools],
            format=None if request.tools else request.schema,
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
            # Ollama's client has no ids for calls. Their results follow in the same order.
            tool_calls=[
                {
                    "id": f"call_{len(messages)}_{number}",
                    "name": call.function.name,
                    "arguments": json.dumps(call.function.arguments, ensure_ascii=False),
                }
                for number, call in enumerate(reply.message.tool_calls or ())
            ],
        )

    def _warn_of_short_context(self, details: ollama.ShowResponse, asked: int, reply_tokens: int) -> None:
        """The server holds no more than the model was trained for, whatever `num_ctx` says."""
        facts = details.modelinfo or {}
        length = facts.get(f"{facts.get('general.architecture')}.context_length", asked)
        if length < asked and not self._has_warned:
            self._has_warned = True
            _log.warning(
                "%s holds only %d tokens, so Ollama will drop its oldest turns and its notes. Lower "
                "--context-tokens until it fits beside a reply of %d, or give --interface menu.",
                *(self._config.name, length, reply_tokens),
            )


def _chat_message(message: Message) -> ollama.Message:
    calls = [
        {"function": {"name": call["name"], "arguments": json.loads(call["arguments"])}}
        for call in message.get("tool_calls", ())
    ]
    fields = {name: message.get(name) for name in ("role", "content", "thinking")}
    images = [ollama.Image(value=message["image"])] if "image" in message else None
    return ollama.Message.model_validate(
        fields | {"images": images, "tool_name": message.get("name"), "tool_calls": calls or None}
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
