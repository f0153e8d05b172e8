"""Anthropic's Messages API. It takes no seed."""

from collections.abc import Set
from typing import Any

import httpx2
from anthropic import AsyncAnthropic
from anthropic.types.beta import BetaMessage, BetaUsage
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers.anthropic import AnthropicProvider

from .base import Request
from .sdk import NO_KEY, SDK_TIMEOUT, SDKBackend

# Later versions of the API refuse these settings for every model.
SAMPLING_API_VERSION, _SAMPLING = "2023-06-01", {"temperature", "top_p", "top_k"}


class AnthropicBackend(SDKBackend):
    """Pydantic AI knows by name how each model thinks, and whether it takes a schema.

    A model keeps its own temperature unless the user sets one.
    """

    address_advice = "Give the address without /v1"

    def connect(self, http: httpx2.AsyncClient, refused: Set[str]) -> Model:
        config = self.config
        client = _Client(
            base_url=config.address,
            api_key=config.key or NO_KEY,
            http_client=http,
            max_retries=0,
            timeout=SDK_TIMEOUT,
        )
        return AnthropicModel(config.name, provider=AnthropicProvider(anthropic_client=client))

    def settings(self, request: Request, model: Model, refused: Set[str]) -> dict[str, Any]:
        config = self.config
        settings: dict[str, Any] = {"extra_body": dict(config.extra)}
        if request.tools:
            # Markers on blocks, since gateways may not know the newer one for a whole request.
            settings |= {"anthropic_cache_instructions": True, "anthropic_cache_messages": True}
        if "max_tokens" not in refused:
            settings["max_tokens"] = self.reply_tokens
        if config.thinking != "auto":
            settings["thinking"] = {"off": False, "on": True}.get(config.thinking, config.thinking)
        if config.temperature is not None:
            settings["temperature"] = config.temperature
        if not _SAMPLING.isdisjoint(settings.keys() | config.extra.keys()):
            settings["extra_headers"] = {"anthropic-version": SAMPLING_API_VERSION}
        return settings

    def schema(self, request: Request, model: Model, refused: Set[str]) -> OutputObjectDefinition | None:
        supported = model.profile.get("supports_json_schema_output") and "output_config" not in refused
        return OutputObjectDefinition(request.schema, "plan") if supported else None

    def optional_fields(self, refused: Set[str]) -> dict[str, tuple[str, ...]]:
        fields: dict[str, tuple[str, ...]] = {"output_config": ("output_config.format", "schema")}
        if self.config.reply_tokens is None:
            fields["max_tokens"] = ("max_tokens",)
        return fields


class _Client(AsyncAnthropic):
    """Takes replies without the usage that some gateways leave out."""

    async def post(self, *arguments: Any, **options: Any) -> Any:
        reply = await super().post(*arguments, **options)
        if isinstance(reply, BetaMessage) and not reply.usage:
            reply.usage = BetaUsage(input_tokens=0, output_tokens=0)
        return reply
