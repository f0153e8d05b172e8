"""Calling a model: passing faults of its server are waited out, and lasting ones are reported."""

import asyncio
import json
import logging
import re
import time
from dataclasses import dataclass, field
from typing import Protocol

from ...bridge.events import ModelCall, ModelWait
from .backends.base import Backend, Completion, Request, quotable, without_key
from .config import ModelConfig
from .errors import ServerError
from .transcript import request_fields
from .usage import UsageTracker

ATTEMPTS = 3  # at a usable reply
PATIENCE = 600.0  # seconds without an answer, after which a fault counts as lasting
CHECK_PATIENCE, CHECK_RETRY_AFTER = (
    4.0,
    60.0,
)  # the same before a run; the second if the server is busy or loading
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 15.0  # seconds between tries, doubling
MAX_REPLY_CHARACTERS = 1 << 20

_log = logging.getLogger("tallgrass")


@dataclass
class Outage:
    """The waits of a run's clients for their servers. The game stands still meanwhile."""

    waits: dict[object, str] = field(default_factory=dict)  # by call, in words
    seconds: float = 0.0  # of all that are over

    @property
    def message(self) -> str | None:
        return next(iter(self.waits.copy().values()), None)


class Client(Protocol):
    """A source of replies: a model's server, or a recording of one."""

    @property
    def label(self) -> str: ...

    def attempts(self, request: Request) -> int:
        """How often to ask for a usable reply."""
        ...

    async def generate(self, request: Request) -> ModelCall:
        """The call, for the caller to judge and log. One that brings no reply is logged here, and raises."""
        ...


class LLMClient:
    """A model on a server. `timeout` is in seconds, for one try."""

    def __init__(
        self, config: ModelConfig, backend: Backend, tracker: UsageTracker, outage: Outage, timeout: float
    ) -> None:
        self.config, self._backend, self._timeout = config, backend, timeout
        self._tracker, self._outage = tracker, outage
        self._is_down = False  # with a fallback the run goes on, and each call then gets one try

    @property
    def label(self) -> str:
        return f"{self.config.name} at {self.config.address}"

    def attempts(self, request: Request) -> int:
        return ATTEMPTS

    def for_check(self) -> "LLMClient":
        """A client of the same backend that gives up soon, and whose calls are no part of the run."""
        return _CheckClient(self.config, self._backend, UsageTracker(), Outage(), self._timeout)

    async def generate(self, request: Request) -> ModelCall:
        """Each try is the same request, so an outage leaves no trace in what the model answers."""
        began, pause = time.perf_counter(), FIRST_PAUSE
        started, call_id = began, object()  # a plan and a tactic may wait at once
        try:
            while True:
                started = time.perf_counter()
                try:
                    completion = await self._try(request)
                except ServerError as error:
                    waited = time.perf_counter() - began
                    await self._wait_out(call_id, error, max(pause, error.retry_after or 0), waited)
                    pause = min(2 * pause, LONGEST_PAUSE)
                else:
                    self._is_down = False
                    return self._call(request, started, completion)
        except (ServerError, asyncio.CancelledError) as error:
            self._tracker.log(self._call(request, started, None, str(error) or "cancelled"))
            raise
        finally:
            if call_id in self._outage.waits:
                self._outage.seconds += started - began
                del self._outage.waits[call_id]

    async def _try(self, request: Request) -> Completion:
        try:
            return await asyncio.wait_for(self._backend.generate(request), self._timeout)
        except TimeoutError:
            advice = "raise --planner-timeout, or lower --reply-tokens"
            raise ServerError(f"no reply within {self._timeout:g} seconds ({advice})", True) from None

    def _patience(self, error: ServerError) -> float:
        return 0.0 if self._is_down else PATIENCE

    async def _wait_out(self, call_id: object, error: ServerError, pause: float, waited: float) -> None:
        """Sleeps for the pause, or raises if the fault is a lasting one."""
        cause, patience = quotable(str(error), self.config.key).rstrip("."), self._patience(error)
        cause += "" if cause.endswith("?") else "."
        if not error.transient or waited >= patience or waited + (error.retry_after or 0) > patience:
            self._is_down = error.transient
            if error.transient and error.retry_after:
                cause += f" It asks for a wait of {error.retry_after:,.0f} s."
            if error.status in (401, 403) and not self.config.key:
                variable = self.config.key_variable
                cause += f" No key was sent: set {variable or '`key_variable` in the model file'}."
            tried = f" It was tried for {waited:,.0f} s." if call_id in self._outage.waits else ""
            raise type(error)(f"{self.label}: {cause}{tried}") from None
        self._outage.waits[call_id] = message = f"Waiting for {self.label}: {cause}"
        self._tracker.log(ModelWait(model=self.config.name, cause=cause, seconds=pause))
        _log.warning("%s Next try in %g s.", message, round(pause, 1))
        await asyncio.sleep(pause)

    def _call(
        self, request: Request, started: float, completion: Completion | None, error: str | None = None
    ) -> ModelCall:
        config, key = self.config, self.config.key
        call = ModelCall(
            model=config.name,
            address=config.address,
            **request_fields(request),
            reply=None,
            error=error,
            seconds=time.perf_counter() - started,
        )
        if completion is None:
            return call

        def kept(text: str, longest: int | None = MAX_REPLY_CHARACTERS) -> str:
            # A lone surrogate is valid JSON, and could not be written to a log.
            return without_key(text, key)[:longest].encode(errors="replace").decode()

        prompt, reply, cost = completion.prompt_tokens, completion.reply_tokens, completion.cost
        if config.prices and prompt is not None and reply is not None:
            cost = config.prices.cost(prompt, reply)
        error = (
            "the reply was over 1 MiB" if len(completion.text) > MAX_REPLY_CHARACTERS else completion.error
        )
        answer = {
            "reply": kept(completion.text),
            "thinking": completion.thinking and kept(completion.thinking),
            "tool_calls": tuple(
                {
                    "id": kept(one["id"]),
                    "name": _tool_name(kept(one["name"])),
                    "arguments": kept(one["arguments"]),
                }
                for one in completion.tool_calls
            ),
            "reply_parts": tuple(json.loads(kept(json.dumps(completion.parts, ensure_ascii=False), None))),
        }
        usage = {"prompt_tokens": prompt, "reply_tokens": reply, "cost": cost}
        return call.model_copy(
            update={
                **answer,
                **usage,
                "error": error and quotable(error, key),
                "cached_tokens": completion.cached_tokens,
                "settings": completion.settings,
            }
        )


def _tool_name(name: str) -> str:
    """A made-up name goes back to the server with its answer, and servers refuse other characters."""
    return re.sub("[^A-Za-z0-9_-]", "_", name[:64]) or "_"


class _CheckClient(LLMClient):
    def _patience(self, error: ServerError) -> float:
        return CHECK_RETRY_AFTER if error.retry_after or error.status == 503 else CHECK_PATIENCE
