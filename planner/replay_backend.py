"""The replies that a model gave in an earlier run, for the same prompts and with no server."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from ..bridge.errors import BadInput
from ..bridge.events import ModelCall
from .chat import CUT_OFF, Completion, Query, ServerFault

MAX_BYTES = 1 << 30


class ReplayBackend:
    sees = True

    def __init__(self, run: Path) -> None:
        self.model, log = f"replay of {run.name}", run / "events.jsonl"
        if not log.is_file() or log.stat().st_size > MAX_BYTES:
            raise BadInput(f"replay:RUN needs a run's folder with at most 1 GiB of events; {run} is not one.")
        self._answers: dict[bytes, Completion | str] = {}  # a text is a server's fault
        with log.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                # A killed run may end in half a line.
                if b'"model_call"' in line and line.endswith(b"\n"):
                    try:
                        self._keep(json.loads(line))
                    except (ValueError, KeyError, TypeError, ValidationError):
                        raise BadInput(f"Line {number} of {log} is damaged.") from None
        if not self._answers:
            raise BadInput(f"No model was called in {run}, so there is nothing to replay.")

    def _keep(self, event: dict[str, object]) -> None:
        if event["event"] != "model_call" or (call := ModelCall.model_validate(event)).error == "cancelled":
            return
        self._answers[_key(call.messages, call.seed)] = (
            str(call.error)
            if call.reply is None
            else Completion(call.reply, call.error != CUT_OFF, call.prompt_tokens, call.reply_tokens)
        )

    async def chat(self, query: Query) -> Completion:
        answer = self._answers.get(_key(query.messages, query.seed), "the recorded run never saw this prompt")
        if isinstance(answer, str):
            raise ServerFault(answer)
        return answer


def _key(messages: Iterable[dict[str, str]], seed: int) -> bytes:
    return hashlib.sha256(json.dumps([seed, *messages], sort_keys=True).encode()).digest()
