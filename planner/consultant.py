"""Asking a model to pick a label. No reply is trusted, and every attempt is recorded."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, TypeAlias

from pydantic import BaseModel, ValidationError

from ..bridge.events import ModelCall
from .base import NoDecision
from .chat import CUT_OFF, ChatBackend, Completion, Query, ServerFault
from .meter import Meter

ATTEMPTS = 3
PAUSE_SECONDS = 0.25  # after a server's fault, doubled each time


class Pick(BaseModel):
    choice: str
    reason: str = ""
    note: str = ""


Objection: TypeAlias = Callable[[Pick], str | None]


class _BadReply(Exception):
    pass


class Consultant:
    """`timeout` is in seconds, for one attempt."""

    def __init__(self, backend: ChatBackend, meter: Meter, timeout: float, attempts: int = ATTEMPTS) -> None:
        self.meter, self._backend, self._timeout, self._attempts = meter, backend, timeout, attempts
        self._server_down = False

    async def consult(self, query: Query, objection: Objection = lambda pick: None) -> Pick:
        """One of the choices in the query's schema. Raises NoDecision when the attempts are used up."""
        fault = None
        # A server that is down costs each later decision one attempt, until it answers again.
        for attempt in range(1 if self._server_down else self._attempts):
            if self.meter.spent:
                raise NoDecision(self.meter.spent)
            if isinstance(fault, ServerFault):
                await asyncio.sleep(PAUSE_SECONDS * 2 ** (attempt - 1))
            try:
                pick = await self._attempt(query._replace(seed=query.seed + attempt), objection)
            except (ServerFault, _BadReply) as error:
                fault = error
            else:
                self._server_down = False
                return pick
        self._server_down = isinstance(fault, ServerFault)
        raise NoDecision(str(fault))

    async def _attempt(self, query: Query, objection: Objection) -> Pick:
        started = time.perf_counter()
        completion: Completion | None = None
        error: str | None = "cancelled"
        try:
            try:
                completion = await asyncio.wait_for(self._backend.chat(query), self._timeout)
            except TimeoutError:
                raise ServerFault(f"no reply within {self._timeout:g} seconds") from None
            pick = _read(completion, query.schema)
            if why := objection(pick):
                raise _BadReply(why)
            error = None
            return pick
        except (ServerFault, _BadReply) as fault:
            error = str(fault)
            raise
        finally:
            self.meter.log(
                ModelCall(
                    model=self._backend.model,
                    messages=tuple(query.messages),
                    image=query.image,
                    reply_schema=query.schema,
                    seed=query.seed,
                    reply=completion.text if completion else None,
                    error=error,
                    seconds=time.perf_counter() - started,
                    prompt_tokens=completion.prompt_tokens if completion else 0,
                    reply_tokens=completion.reply_tokens if completion else 0,
                )
            )


def _read(completion: Completion, schema: dict[str, Any]) -> Pick:
    if not completion.complete:
        raise _BadReply(CUT_OFF)
    if not completion.text.strip():
        raise _BadReply("the reply was empty")
    try:
        pick = Pick.model_validate_json(completion.text)
    except ValidationError:
        raise _BadReply("the reply was not the JSON asked for") from None
    fields = schema["properties"]
    if pick.choice not in fields["choice"]["enum"]:
        raise _BadReply("the choice was not an option")

    def tidy(name: str) -> str:
        # Not every server holds a model to the schema's lengths, and these words return in later prompts.
        return " ".join(getattr(pick, name).split())[: fields.get(name, {}).get("maxLength", 0)]

    return Pick(choice=pick.choice, reason=tidy("reason"), note=tidy("note"))
