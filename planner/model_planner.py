"""A language model picks from the menu. No reply is trusted, and every attempt is recorded."""

import asyncio
import time
from collections.abc import Awaitable, Mapping

from pydantic import BaseModel, ValidationError

from ..bridge.events import ModelCall
from .base import Briefing, Decision, NoDecision, Situation
from .chat import CUT_OFF, ChatBackend, Completion, Query, ServerFault
from .intention import Intention
from .journal_planner import JournalPlanner
from .meter import Meter
from .option import Option
from .options import dice, menu
from .prompt import NOTE, REASON, Prompter

ATTEMPTS = 3
PAUSE_SECONDS = 0.25  # after a server's fault, doubled each time
REPLY_TOKENS, PONDER_TOKENS = 200, 600


class _Choice(BaseModel):
    choice: str
    reason: str = ""
    note: str = ""


class _BadReply(Exception):
    pass


class ModelPlanner(JournalPlanner):
    """`timeout` is in seconds, for one attempt. An advisor always thinks at length, in a single attempt."""

    def __init__(
        self,
        briefing: Briefing,
        backend: ChatBackend,
        prompter: Prompter,
        meter: Meter,
        timeout: float,
        advising: bool = False,
    ) -> None:
        super().__init__(briefing)
        self._backend, self._prompter, self._meter = backend, prompter, meter
        self._timeout, self._advising = timeout, advising
        self._server_down = False

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision] | None:
        options = menu(self.briefing, situation)
        if len(options) < 2:
            only = next(iter(options.values()), None)
            return only and Decision(only.subgoal, "There is nothing else to do.", "forced", 1)
        if self._meter.spent:
            raise NoDecision(self._meter.spent)
        ponder = self._advising or situation.ladder.ponders
        prompt = self._prompter.write(self.briefing, situation, options, ponder)
        self._meter.usage.lookups.update(passage.source for passage in prompt.passages)
        seed = dice(self.briefing, situation, "advisor" if self._advising else "model").getrandbits(30)
        query = Query(prompt.messages, prompt.schema, seed, PONDER_TOKENS if ponder else REPLY_TOKENS)
        return self._consult(query, options, situation.journal.intention)

    async def _consult(self, query: Query, options: Mapping[str, Option], held: Intention | None) -> Decision:
        # A server that is down costs each later decision one attempt, until it answers again.
        attempts, fault = 1 if self._server_down or self._advising else ATTEMPTS, None
        for attempt in range(attempts):
            if self._meter.spent:
                raise NoDecision(self._meter.spent)
            if isinstance(fault, ServerFault):
                await asyncio.sleep(PAUSE_SECONDS * 2 ** (attempt - 1))
            try:
                decision = await self._attempt(query._replace(seed=query.seed + attempt), options, held)
            except (ServerFault, _BadReply) as error:
                fault = error
            else:
                self._server_down = False
                return decision
        self._server_down = isinstance(fault, ServerFault)
        raise NoDecision(str(fault))

    async def _attempt(self, query: Query, options: Mapping[str, Option], held: Intention | None) -> Decision:
        started = time.perf_counter()
        completion: Completion | None = None
        error: str | None = "cancelled"
        try:
            try:
                completion = await asyncio.wait_for(self._backend.chat(query), self._timeout)
            except TimeoutError:
                raise ServerFault(f"no reply within {self._timeout:g} seconds") from None
            decision = _read(completion, options, held)
            error = None
            return decision
        except (ServerFault, _BadReply) as fault:
            error = str(fault)
            raise
        finally:
            self._meter.log(
                ModelCall(
                    model=self._backend.model,
                    messages=tuple(query.messages),
                    reply_schema=query.schema,
                    seed=query.seed,
                    reply=completion.text if completion else None,
                    error=error,
                    seconds=time.perf_counter() - started,
                    prompt_tokens=completion.prompt_tokens if completion else 0,
                    reply_tokens=completion.reply_tokens if completion else 0,
                )
            )


def _read(completion: Completion, options: Mapping[str, Option], held: Intention | None) -> Decision:
    if not completion.complete:
        raise _BadReply(CUT_OFF)
    if not completion.text.strip():
        raise _BadReply("the reply was empty")
    try:
        reply = _Choice.model_validate_json(completion.text)
    except ValidationError:
        raise _BadReply("the reply was not the JSON asked for") from None
    if reply.choice not in options:
        raise _BadReply("the choice was not an option")
    # Not every server holds a model to the schema's lengths, and these words return in later prompts.
    reason, note = " ".join(reply.reason.split())[:REASON], " ".join(reply.note.split())[:NOTE]
    subgoal = options[reply.choice].subgoal
    if held and held.dropped_by(subgoal) and not reason:
        raise _BadReply("it dropped its intention without a reason")
    return Decision(subgoal, reason, options=len(options), note=note)
