"""`replay:RUN`: the replies that a model gave in an earlier run, for the same prompts and with no server."""

import json
from collections.abc import Iterator
from pathlib import Path

from ...bridge.events import ModelCall
from ...bridge.io.errors import BadInput
from ..config import Interface
from .backends.base import Request
from .transcript import digest, request_fields

MAX_BYTES = 1 << 30
RETRY_SEEDS = 10_000  # a retry's seed is at most this far above the first attempt's


class ReplayClient:
    """A recording in a client's place. An attempt that failed then fails now, for the same reason."""

    def __init__(self, run: Path) -> None:
        self.label = f"replay of {run.name}"
        self._recorded: dict[str, list[list[ModelCall]]] = {}  # by prompt, the attempts of each asking
        self._with_tools: dict[tuple[str | None, str], list[ModelCall]] = {}  # by parent and new messages
        for call in _read_calls(run):
            # No prompt is empty, so a count of 0 stands for a reply that came without usage.
            usage = {} if call.prompt_tokens else {"prompt_tokens": None, "reply_tokens": None}
            reply = call.model_copy(update={"messages": (), "image": None, "reply_schema": {}, **usage})
            if call.tools or call.parent:
                self._with_tools.setdefault((call.parent, digest(call.messages)), []).append(reply)
                continue
            askings = self._recorded.setdefault(_digest(Request(call.messages, {}, call.seed)), [])
            last = askings[-1] if askings else None
            if last is None or last[-1].error is None or not 0 < call.seed - last[0].seed < RETRY_SEEDS:
                askings.append(last := [])
            last.append(reply)
        if not (self._recorded or self._with_tools):
            raise BadInput(f"No model was called in {run}, so there is nothing to replay.")
        self.interface: Interface = "tools" if self._with_tools else "menu"

    def attempts(self, request: Request) -> int:
        return len(self._attempts_at(request)) or 1

    async def generate(self, request: Request) -> ModelCall:
        asked = request_fields(request)
        if request.tools:
            same = reversed(self._with_tools.get((asked["parent"], digest(asked["messages"])), []))
            found = [call for call in same if 0 <= call.seed - request.seed < RETRY_SEEDS]
        else:
            found = self._attempts_at(request)[(len(request.messages) - request.prompt_length) // 2 :]
        unseen = "the recorded run never saw this prompt. Give that run's own options"
        missing = ModelCall(model="", messages=(), reply_schema={}, reply=None, error=unseen, seconds=0)
        free = {"model": self.label, "address": "", "seconds": 0.0, "cost": 0.0}
        return next(iter(found), missing).model_copy(update=asked | free)

    def _attempts_at(self, request: Request) -> list[ModelCall]:
        """Of a question that was asked twice, the run withdrew the first and used the last."""
        askings = reversed(self._recorded.get(_digest(request), []))
        return next((calls for calls in askings if 0 <= request.seed - calls[0].seed < RETRY_SEEDS), [])


def _read_calls(run: Path) -> Iterator[ModelCall]:
    log = run / "events.jsonl"
    if not log.is_file() or log.stat().st_size > MAX_BYTES:
        raise BadInput(f"replay:RUN needs a run's folder with at most 1 GiB of events; {run} is not one.")
    with log.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if b'"model_call"' not in line or not line.endswith(b"\n"):  # a killed run may end in half a line
                continue
            try:
                event = json.loads(line)
                call = ModelCall.model_validate(event) if event["event"] == "model_call" else None
            except (ValueError, KeyError, TypeError):
                raise BadInput(f"Line {number} of {log} is damaged.") from None
            if call and call.error != "cancelled":
                yield call


def _digest(request: Request) -> str:
    return digest(request.messages[: request.prompt_length])
