"""Any server with OpenAI's chat completions API: OpenAI, Gemini, OpenRouter, llama.cpp, vLLM and others."""

import json
from collections.abc import Set
from typing import Any

import httpx2
from openai import AsyncOpenAI
from openai.types.chat import ChatCompletion
from pydantic_ai.models import Model
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from .base import Request
from .sdk import NO_KEY, SDK_TIMEOUT, SDKBackend

_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_THINKING_FIELDS = ("chat_template_kwargs", "reasoning_effort")


class OpenAIBackend(SDKBackend):
    """A chat completions server. Pydantic AI knows the rules of OpenAI's reasoning models by name."""

    address_advice = "The address usually ends in /v1"

    @property
    def _is_reasoning_model(self) -> bool:
        return bool((OpenAIProvider.model_profile(self.config.name) or {}).get("openai_supports_reasoning"))

    def connect(self, http: httpx2.AsyncClient, refused: Set[str]) -> Model:
        config = self.config
        client = AsyncOpenAI(
            base_url=config.address,
            api_key=config.key or NO_KEY,
            http_client=http,
            max_retries=0,
            timeout=SDK_TIMEOUT,
        )
        # The older name comes first: a server that dislikes it says so, while the newer may be ignored.
        newer_name = self._is_reasoning_model or "max_tokens" in refused
        profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=newer_name)
        return _ChatModel(config.name, provider=OpenAIProvider(openai_client=client), profile=profile)

    def settings(self, request: Request, model: Model, refused: Set[str]) -> dict[str, Any]:
        config, body = self.config, dict(self.config.extra)
        settings: dict[str, Any] = {"seed": request.seed, "extra_body": body}
        if "max_completion_tokens" not in refused:
            settings["max_tokens"] = self.reply_tokens
        if config.temperature is not None:
            settings["temperature"] = config.temperature
        elif not (self._is_reasoning_model or config.thinks):
            settings["temperature"] = request.temperature
        if config.thinking != "auto" and self._is_reasoning_model:
            settings["thinking"] = {"off": False, "on": True}.get(config.thinking, config.thinking)
        elif config.thinking != "auto":
            # Hosted services read the effort. llama.cpp and vLLM pass the switch to the chat template.
            effort = {"off": "none", "on": "medium"}.get(config.thinking, config.thinking)
            both = {"reasoning_effort": effort, "chat_template_kwargs": {"enable_thinking": config.thinks}}
            settings["extra_body"] = {name: both[name] for name in both if name not in refused} | body
        return {
            name: value for name, value in settings.items() if name not in refused & {"seed", "temperature"}
        }

    def schema(self, request: Request, model: Model, refused: Set[str]) -> OutputObjectDefinition | None:
        # Strict mode would cost the limits on length, which keep a small model from running on.
        return (
            None
            if "response_format" in refused
            else OutputObjectDefinition(request.schema, "plan", strict=False)
        )

    def optional_fields(self, refused: Set[str]) -> dict[str, tuple[str, ...]]:
        names = ["max_tokens", "seed"]
        names += ["max_completion_tokens"] * (self.config.reply_tokens is None)
        names += ["temperature"] * (self.config.temperature is None)
        if refused.isdisjoint(_THINKING_FIELDS):  # one of the two must stay, and only the effort has levels
            names += _THINKING_FIELDS if self.config.thinking in ("on", "off") else ["chat_template_kwargs"]
        fields = {name: (name,) for name in names if name not in self.config.extra}
        # The default limit may not fit in a short context. Without a limit, the reply gets what is left.
        too_long = ("maximum context length",) if self.config.reply_tokens is None else ()
        limits = {name: (name, *too_long) for name in _LIMIT_FIELDS if name in fields}
        if self.config.reply_tokens is not None and "max_tokens" in limits:
            limits["max_tokens"] = ("max_completion_tokens",)  # a user's limit is renamed only on request
        return {**fields, **limits, "response_format": ("response_format", "schema")}


class _ChatModel(OpenAIChatModel):
    """Takes replies without the ids, messages and totals that some compatible servers leave out."""

    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        body = response.model_dump(warnings=False)
        body |= {
            "id": body["id"] or "",
            "model": body["model"] or self.model_name,
            "object": "chat.completion",
        }
        for choice in body["choices"] or ():
            choice["index"] = choice.get("index") or 0
            choice["message"] = choice.get("message") or {"role": "assistant"}  # a filter withheld it
            for call in choice["message"].get("tool_calls") or ():
                function = call.get("function") or {}
                arguments = function.get("arguments") or ""
                text = arguments if isinstance(arguments, str) else json.dumps(arguments)
                call["id"], call["type"] = call.get("id") or "", "function"
                call["function"] = {"name": function.get("name") or "", "arguments": text}
        counts = [(body["usage"] or {}).get(name) for name in ("prompt_tokens", "completion_tokens")]
        if all(isinstance(count, int) for count in counts):
            body["usage"]["total_tokens"] = body["usage"].get("total_tokens") or sum(filter(None, counts))
        else:
            body["usage"] = None
        return LenientChatCompletion.model_validate(body)
