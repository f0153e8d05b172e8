"""The language models of one run, with their shared caps, and the check that they answer before it starts."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal, assert_type

from ...bridge.io.errors import BadInput
from ...bridge.mailbox import wait_for
from ..base import NoDecision
from ..config import Interface, ModelOptions
from ..local.client import LocalClient
from ..local.spec import is_local
from .backends.base import Backend, Request
from .checks import check_model
from .choices import Choice, Validator, ask_for_choice
from .client import ATTEMPTS, Client, LLMClient, Outage
from .config import REPLAY, ModelConfig, is_served
from .errors import ModelError, ServerError, ToolsUnsupported
from .replay import ReplayClient
from .usage import UsageTracker

_log = logging.getLogger("tallgrass")


class ModelPool:
    """Makes a client for each spec, and asks them for choices."""

    def __init__(self, options: ModelOptions) -> None:
        self._options = options
        self._clients: dict[str, Client] = {}
        self._planner: str | None = None  # the spec of the one model that may get tools
        self._choosers = set[str]()  # specs of those that get choices, whatever the interface
        self.interface: Interface | None = None  # the planner's, if it is a model; `check` settles `auto`
        self.tracker, self.outage = UsageTracker(options.max_calls, options.max_tokens), Outage()
        self.may_fall_back = options.planner_fallback != "none"
        self.failure: ServerError | None = None  # a lasting fault, which stops the run at once
        self.reply_stops = 0  # how often bad replies have stopped this run

    @property
    def is_used(self) -> bool:
        return bool(self._clients)

    def client(self, spec: str) -> Client | None:
        """A client to ask for choices, or None if the spec names no model. It connects to nothing."""
        self._choosers.add(spec)
        return self._client(spec)

    def planner_client(self, spec: str) -> Client | None:
        """Like `client`, for the model that `--interface` applies to. A replay keeps its run's interface."""
        if is_local(spec) and self._options.interface == "tools":
            raise BadInput(f"The planner {spec} only scores the menu. Leave out --interface tools.")
        if client := self._client(spec):
            self._planner = spec
            fixed = isinstance(client, ReplayClient | LocalClient)
            self.interface = client.interface if fixed else self._options.interface
        return client

    def _client(self, spec: str) -> Client | None:
        options = self._options
        if spec not in self._clients and spec.startswith(REPLAY):
            self._clients[spec] = ReplayClient(Path(spec.removeprefix(REPLAY)).expanduser())
        elif spec not in self._clients and is_local(spec):
            self._clients[spec] = _local_client(spec, options, self.tracker)
        elif spec not in self._clients and is_served(spec):
            config = options.config(spec)
            backend = _make_backend(config, partial(self._longest_prompt, spec))
            self._clients[spec] = LLMClient(
                config, backend, self.tracker, self.outage, options.planner_timeout
            )
        return self._clients.get(spec)

    def _longest_prompt(self, spec: str) -> int:
        """In tokens. It is the same for all of a model's requests, since Ollama reloads it on a change."""
        # A menu's prompt is doubled when the planner is stuck, and its tokens are only estimated.
        with_menu = 4 * self._options.prompt_tokens
        has_tools = spec == self._planner and self.interface == "tools"
        return max(self._options.context_tokens, with_menu) if has_tools else with_menu

    async def choose(
        self, client: Client, request: Request, validate: Validator = lambda choice: None
    ) -> Choice:
        """Without a usable reply it raises a ModelError, or NoDecision if a fallback was asked for."""
        with self.handling_failure():
            return await ask_for_choice(client, self.tracker, request, validate, ATTEMPTS * self.reply_stops)

    @contextmanager
    def handling_failure(self) -> Iterator[None]:
        """Turns a ModelError into NoDecision if a fallback was asked for, and else notes a lasting fault."""
        try:
            yield
        except ModelError as error:
            if self.may_fall_back:
                raise NoDecision(str(error).rstrip(".")) from None
            if isinstance(error, ServerError):
                self.failure = error
            raise

    def check(self, interrupted: Callable[[], bool] = lambda: False) -> list[str]:
        """Calls each served model as the run will, and says how it answered, or raises BadInput."""
        served = {spec: client for spec, client in self._clients.items() if isinstance(client, LLMClient)}
        try:
            return [wait_for(self._check(*entry), interrupted) or "" for entry in served.items()]
        except ModelError as error:
            raise BadInput(f"The model cannot play. {error}") from None

    async def _check(self, spec: str, client: LLMClient) -> str:
        if spec != self._planner:
            return await self._try_choice(client)
        if self.interface == "menu":
            return f"{await self._try_choice(client)}; interface: menu"
        is_open = self.interface == "auto"
        try:
            words = await self._try_tools(client)
        except ToolsUnsupported as error:
            if not is_open:
                raise ToolsUnsupported(f"{error} With --interface menu it needs no tools.") from None
            words, self.interface = await self._try_choice(client), "menu"
            _log.warning("The model gets the menu, since it cannot call tools. %s", error)
            return f"{words}; interface: menu, since it cannot call tools"
        if spec in self._choosers:
            await self._try_choice(client)
        return f"{words}; interface: tools"

    async def _try_tools(self, client: LLMClient) -> str:
        """Settles on tools, or raises and leaves the interface as it was."""
        asked, self.interface = self.interface, "tools"  # the request's context length follows it
        try:
            words, flaw = await check_model(client, with_tools=True, with_screen=self._options.screenshots)
            if flaw and (asked == "auto" or not self.may_fall_back):
                raise ToolsUnsupported(str(flaw))
        except BaseException:  # also when it is cancelled
            self.interface = asked
            raise
        return words

    async def _try_choice(self, client: LLMClient) -> str:
        words, flaw = await check_model(client, with_tools=False, with_screen=self._options.screenshots)
        if flaw and not self.may_fall_back:
            raise flaw
        return words


def _local_client(spec: str, options: ModelOptions, tracker: UsageTracker) -> LocalClient:
    if options.screenshots:
        raise BadInput(f"The planner {spec} reads only text, so it cannot go with --screenshots.")
    from ..local.loading import load_scorer  # it imports torch, which takes seconds

    return LocalClient(spec, load_scorer(spec), tracker, options.temperature)


def _make_backend(config: ModelConfig, longest_prompt: Callable[[], int]) -> Backend:
    if config.provider == "ollama":
        from .backends.ollama import OllamaBackend

        return OllamaBackend(config, longest_prompt)
    if config.provider == "openai":
        from .backends.openai import OpenAIBackend

        return OpenAIBackend(config)
    assert_type(config.provider, Literal["anthropic"])  # so that the type checker finds an unhandled provider
    from .backends.anthropic import AnthropicBackend

    return AnthropicBackend(config)
