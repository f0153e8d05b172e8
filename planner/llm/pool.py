"""The language models of one run, with their shared caps, and the check that they answer before it starts."""

import io
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Literal, assert_type

from PIL import Image

from ...bridge.io.errors import BadInput
from ...bridge.mailbox import wait_for
from ..base import NoDecision
from ..config import ModelOptions
from .backends.base import Backend, Request
from .choices import Choice, Validator, ask_for_choice, reply_schema
from .client import ATTEMPTS, Client, LLMClient, Outage
from .config import REPLAY, ModelConfig, is_served
from .errors import BadReply, ModelError, ServerError
from .replay import ReplayClient
from .usage import UsageTracker

_CHECK_OPTIONS = ("Go to the town", "Talk to the elder")
_CHECK_MESSAGES = (
    {
        "role": "system",
        "content": "You are playing a role-playing game. Each turn you choose one option.\n"
        'Reply with JSON: {"choice": "<an option, copied exactly>", "reason": "<a few words>"}',
    },
    {
        "role": "user",
        "content": "Options:\n"
        + "".join(f"- {label} (close by)\n" for label in _CHECK_OPTIONS)
        + "\nWhat should you do next?",
    },
)


class ModelPool:
    """Makes a client for each spec, and asks them for choices."""

    def __init__(self, options: ModelOptions) -> None:
        self._options = options
        self._clients: dict[str, Client] = {}
        self.tracker, self.outage = UsageTracker(options.max_calls, options.max_tokens), Outage()
        self.may_fall_back = options.planner_fallback != "none"
        self.failure: ServerError | None = None  # a lasting fault, which stops the run at once
        self.reply_stops = 0  # how often bad replies have stopped this run

    def client(self, spec: str) -> Client | None:
        """None if the spec names no model. It connects to nothing."""
        options = self._options
        if spec not in self._clients and spec.startswith(REPLAY):
            self._clients[spec] = ReplayClient(Path(spec.removeprefix(REPLAY)).expanduser())
        elif spec not in self._clients and is_served(spec):
            config = options.config(spec)
            backend = _make_backend(config, options.prompt_tokens)
            self._clients[spec] = LLMClient(
                config, backend, self.tracker, self.outage, options.planner_timeout
            )
        return self._clients.get(spec)

    async def choose(
        self, client: Client, request: Request, validate: Validator = lambda choice: None
    ) -> Choice:
        """Without a usable reply it raises a ModelError, or NoDecision if a fallback was asked for."""
        try:
            return await ask_for_choice(client, self.tracker, request, validate, ATTEMPTS * self.reply_stops)
        except ModelError as error:
            if self.may_fall_back:
                raise NoDecision(str(error).rstrip(".")) from None
            if isinstance(error, ServerError):
                self.failure = error
            raise

    def check(self, interrupted: Callable[[], bool] = lambda: False) -> list[str]:
        """Asks each served model for one choice, and says what it answered. Raises BadInput if one cannot."""
        served = [client for client in self._clients.values() if isinstance(client, LLMClient)]
        return [wait_for(self._check(client), interrupted) or "" for client in served]

    async def _check(self, client: LLMClient) -> str:
        image = _blank_screen() if self._options.screenshots else None
        request, tracker = Request(_CHECK_MESSAGES, reply_schema(_CHECK_OPTIONS), 0, image), UsageTracker()
        try:
            await ask_for_choice(client.for_check(), tracker, request)
        except ModelError as error:
            if not (self.may_fall_back and isinstance(error, BadReply)):
                raise BadInput(f"The model cannot play. {error}") from None
        *_, call = tracker.drain()
        settings = ", ".join(f"{name} {value}" for name, value in getattr(call, "settings", {}).items())
        usage = "; the server reports no usage" if tracker.usage.tokens is None else ""
        return f"{client.label} answered in {call.seconds:.1f} s ({settings}){usage}"


def _make_backend(config: ModelConfig, prompt_tokens: int) -> Backend:
    if config.provider == "ollama":
        from .backends.ollama import OllamaBackend

        # A prompt is doubled when the planner is stuck, and its tokens are only estimated.
        return OllamaBackend(config, 4 * prompt_tokens)
    if config.provider == "openai":
        from .backends.openai import OpenAIBackend

        return OpenAIBackend(config)
    assert_type(config.provider, Literal["anthropic"])  # so that the type checker finds an unhandled provider
    from .backends.anthropic import AnthropicBackend

    return AnthropicBackend(config)


def _blank_screen() -> str:
    Image.new("RGB", (160, 144), "white").save(png := io.BytesIO(), "PNG")
    return b64encode(png.getvalue()).decode()
