"""A language model picks from the menu. No reply is trusted, and every attempt is recorded."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping

from pydantic import BaseModel, ValidationError

from ..bridge.events import ModelCall
from .base import Briefing, Decision, NoDecision, Situation
from .chat import ChatBackend, Completion, ServerFault
from .journal_planner import JournalPlanner
from .option import Option
from .options import dice, menu
from .prompt import messages, reply_schema

ATTEMPTS = 3
PAUSE_SECONDS = 0.25  # after a server's fault, doubled each time


class _Choice(BaseModel):
    choice: str
    reason: str = ""


class _BadReply(Exception):
    pass


class ModelPlanner(JournalPlanner):
    """`log` is called on the mailbox's thread. `timeout` is in seconds, for one attempt."""

    def __init__(
        self, briefing: Briefing, backend: ChatBackend, log: Callable[[ModelCall], None], timeout: float
    ) -> None:
        super().__init__(briefing)
        self._backend, self._log, self._timeout = backend, log, timeout
        self._server_down = False

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision] | None:
        options = menu(self.briefing, situation)
        if len(options) < 2:
            only = next(iter(options.values()), None)
            return only and Decision(only.subgoal, "There is nothing else to do.", "forced", 1)
        seed = dice(self.briefing, situation, "model").getrandbits(30)
        return self._consult(messages(self.briefing, situation, options), options, seed)

    async def _consult(
        self, prompt: list[dict[str, str]], options: Mapping[str, Option], seed: int
    ) -> Decision:
        # A server that is down costs each later decision one attempt, until it answers again.
        attempts, fault = 1 if self._server_down else ATTEMPTS, None
        for attempt in range(attempts):
            if isinstance(fault, ServerFault):
                await asyncio.sleep(PAUSE_SECONDS * 2 ** (attempt - 1))
            try:
                decision = await self._attempt(prompt, options, seed + attempt)
            except (ServerFault, _BadReply) as error:
                fault = error
            else:
                self._server_down = False
                return decision
        self._server_down = isinstance(fault, ServerFault)
        raise NoDecision(str(fault))

    async def _attempt(
        self, prompt: list[dict[str, str]], options: Mapping[str, Option], seed: int
    ) -> Decision:
        schema, started = reply_schema(options), time.perf_counter()
        completion: Completion | None = None
        error: str | None = "cancelled"
        try:
            try:
                completion = await asyncio.wait_for(self._backend.chat(prompt, schema, seed), self._timeout)
            except TimeoutError:
                raise ServerFault(f"no reply within {self._timeout:g} seconds") from None
            decision = _read(completion, options)
            error = None
            return decision
        except (ServerFault, _BadReply) as fault:
            error = str(fault)
            raise
        finally:
            self._log(
                ModelCall(
                    model=self._backend.model,
                    messages=tuple(prompt),
                    reply_schema=schema,
                    reply=completion.text if completion else None,
                    error=error,
                    seconds=time.perf_counter() - started,
                    prompt_tokens=completion.prompt_tokens if completion else 0,
                    reply_tokens=completion.reply_tokens if completion else 0,
                )
            )


def _read(completion: Completion, options: Mapping[str, Option]) -> Decision:
    if not completion.complete:
        raise _BadReply("the reply was cut off")
    if not completion.text.strip():
        raise _BadReply("the reply was empty")
    try:
        reply = _Choice.model_validate_json(completion.text)
    except ValidationError:
        raise _BadReply("the reply was not the JSON asked for") from None
    if reply.choice not in options:
        raise _BadReply("the choice was not an option")
    return Decision(options[reply.choice].subgoal, reply.reason, options=len(options))
