"""What the OpenAI and Anthropic backends share: one call through Pydantic AI, over the provider's own SDK."""

import json
import re
from collections.abc import Set
from typing import Any

import genai_prices
import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from ..config import ModelConfig
from ..errors import ServerError, ToolsUnsupported
from .base import CUT_OFF, Completion, Request, connection_options, http_error, refuses_tools, set_key_headers
from .history import history, outline

# Thinking counts against the limit, and only what is used is paid for.
REPLY_TOKENS, HIGH_REPLY_TOKENS = 16_384, 32_768
NO_KEY = "none"  # the SDKs want one; its header is taken out again
SDK_TIMEOUT = 7200.0  # seconds; the caller's own limit comes first
_CONTENT = ("model", "messages", "system", "seed", "stream", "response_format", "tools", "tool_choice")
# llama.cpp's words for a reply that it cannot parse. The same seed would only bring the same again.
_UNPARSED = re.compile("output that does not match the expected|Failed to parse input at pos")


class SDKBackend:
    """A model behind an SDK.

    Servers differ in which optional fields they take. When one refuses a field that the user did not ask for,
    the request is made again without it, and so are all later ones.
    """

    address_advice: str  # for a server that does not know the path

    def __init__(self, config: ModelConfig) -> None:
        self.config = config
        self._refused: frozenset[str] = frozenset()

    def connect(self, http: httpx2.AsyncClient, refused: Set[str]) -> Model:
        raise NotImplementedError

    def settings(self, request: Request, model: Model, refused: Set[str]) -> dict[str, Any]:
        """Pydantic AI's model settings."""
        raise NotImplementedError

    def schema(self, request: Request, model: Model, refused: Set[str]) -> OutputObjectDefinition | None:
        """None where the server cannot hold a reply to a schema. The prompt describes the JSON as well."""
        raise NotImplementedError

    def optional_fields(self, refused: Set[str]) -> dict[str, tuple[str, ...]]:
        """The fields that a request can do without, each with the words by which an error names it."""
        raise NotImplementedError

    @property
    def reply_tokens(self) -> int:
        config = self.config
        return config.reply_tokens or (HIGH_REPLY_TOKENS if config.thinking == "high" else REPLY_TOKENS)

    async def generate(self, request: Request) -> Completion:
        refused = self._refused
        while True:
            sent: dict[str, Any] = {}
            try:
                response = await self._request(request, refused, sent)
                break
            except exceptions.ModelHTTPError as error:
                words = _words(error.body)
                if error.status_code == httpx2.codes.INTERNAL_SERVER_ERROR and _UNPARSED.search(words):
                    return Completion("", f"the server could not read the reply: {words}")
                named = (
                    field
                    for field, names in self.optional_fields(refused).items()
                    if field in sent.keys() - refused and any(name in words.lower() for name in names)
                )
                if error.status_code not in (400, 422) or (field := next(named, None)) is None:
                    if refuses_tools(request, error.status_code, words):
                        raise ToolsUnsupported(f"the server answered {error.status_code}: {words}") from None
                    raise self._server_error(error, words) from None
                refused |= {field}
            except exceptions.ModelConnectionError as error:
                raise ServerError(f"the connection failed ({_root_cause(error)})", True) from None
            except exceptions.UserError as error:
                raise ServerError(str(error)) from None
            except (exceptions.AgentRunError, ValueError, TypeError, AttributeError) as error:
                words = _words(getattr(error, "body", None) or str(error))
                raise ServerError(f"the server's answer is not a completion: {words}", True) from None
        self._refused = refused
        if self.config.temperature is not None and "temperature" not in sent:
            raise ServerError("it takes no temperature, or none while it thinks. Leave the temperature unset")
        if self.config.thinking == "off" and (response.thinking or "").strip():
            raise ServerError("it thinks although thinking is off. Use --thinking low, or leave it unset")
        return self._completion(response, sent)

    def _server_error(self, error: exceptions.ModelHTTPError, words: str) -> ServerError:
        # Gemini names its wait, and a quota that lasts all day, in the details of the body.
        body = json.dumps(error.body, default=str)
        delay = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', body)
        used_up = re.search(r'"quotaId": "[^"]*PerDay|spend_limit_exceeded', body) is not None
        spent = used_up or isinstance(error, exceptions.ModelQuotaExceededError)
        if error.status_code == httpx2.codes.NOT_FOUND and self.config.name not in words:
            words = f"{words.rstrip().rstrip('.')}. {self.address_advice}"
        return http_error(error.status_code, words, float(delay[1]) if delay else error.retry_after, spent)

    async def _request(
        self, request: Request, refused: Set[str], sent: dict[str, Any]
    ) -> messages.ModelResponse:
        async def on_request(outgoing: httpx2.Request) -> None:
            set_key_headers(outgoing.headers, self.config)
            sent.update(json.loads(outgoing.content))

        # A client belongs to one event loop, and plans and tactics each have their own.
        options = connection_options(self.config)
        async with httpx2.AsyncClient(event_hooks={"request": [on_request]}, **options) as http:
            model = self.connect(http, refused)
            schema = None if request.tools else self.schema(request, model, refused)
            settings: Any = self.settings(request, model, refused)
            tools = [
                ToolDefinition(
                    name=tool["name"],
                    description=tool["description"],
                    parameters_json_schema=tool["parameters"],
                    strict=False,  # not every server knows the field, and the tools check their arguments
                )
                for tool in request.tools
            ]
            parameters = ModelRequestParameters(
                function_tools=tools, output_mode="native" if schema else "text", output_object=schema
            )
            chat = list(history(request, model.system))
            return await model_request(
                model, chat, model_settings=settings, model_request_parameters=parameters
            )

    def _completion(self, response: messages.ModelResponse, sent: dict[str, Any]) -> Completion:
        usage = response.usage
        measured = usage.input_tokens > 0  # no prompt is empty, so a zero stands for no report
        refusal = (response.provider_details or {}).get("refusal", "no reason was given")
        errors = {"length": CUT_OFF, "content_filter": f"the model refused: {refusal}"}
        settings = {name: value for name, value in sent.items() if name not in _CONTENT}
        output = settings.pop("output_config", {})
        if effort := output.get("effort"):
            settings["effort"] = effort
        if sent.keys().isdisjoint(("response_format", "tools")) and "format" not in output:
            settings["schema"] = False
        return Completion(
            response.text or "",
            errors.get(response.finish_reason or ""),
            response.thinking,
            usage.input_tokens if measured else None,
            usage.output_tokens if measured else None,
            self._list_price(response) if measured else None,
            settings,
            [
                {"id": call.tool_call_id, "name": call.tool_name, "arguments": _as_text(call.args)}
                for call in response.tool_calls
            ],
            outline(response) if response.tool_calls else (),
            usage.cache_read_tokens if measured else None,
        )

    def _list_price(self, response: messages.ModelResponse) -> float | None:
        """By the address, since the same name on another server has another price."""
        try:
            name = response.model_name or self.config.name
            price = genai_prices.calc_price(response.usage, name, provider_api_url=self.config.address)
        except (LookupError, ValueError):
            return None
        return float(price.total_price)


def _as_text(arguments: object) -> str:
    """Text stays as it came, since it may not be JSON."""
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)


def _words(body: object) -> str:
    """The message in an error's body, however the server nests it."""
    match body:
        case {"error": inner} | {"message": str(inner)} | [inner]:
            return _words(inner)
        case _:
            return body if isinstance(body, str) else json.dumps(body, default=str)


def _root_cause(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    return str(error) or type(error).__name__
