"""What a run's models have used, and the caps on it."""

from collections import Counter, deque
from collections.abc import Iterator

from pydantic import BaseModel

from ..bridge.events import ModelCall


class Usage(BaseModel):
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0.0
    lookups: Counter[str] = Counter()  # passages of the guide that were shown, by whose they are

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class Meter:
    """A planner's thread leaves its calls here, for the game's thread to record."""

    def __init__(self, max_calls: int | None = None, max_tokens: int | None = None) -> None:
        self._max_calls, self._max_tokens = max_calls, max_tokens
        self._unrecorded: deque[ModelCall] = deque()
        self.usage = Usage()

    def log(self, call: ModelCall) -> None:
        self.usage.calls += 1
        self.usage.prompt_tokens += call.prompt_tokens
        self.usage.reply_tokens += call.reply_tokens
        self.usage.seconds += call.seconds
        self._unrecorded.append(call)

    def drain(self) -> Iterator[ModelCall]:
        while self._unrecorded:
            yield self._unrecorded.popleft()

    @property
    def spent(self) -> str | None:
        """Why no more calls may start."""
        if self._max_calls is not None and self.usage.calls >= self._max_calls:
            return f"The cap of {self._max_calls:,} model calls is reached."
        if self._max_tokens is not None and self.usage.tokens >= self._max_tokens:
            return f"The cap of {self._max_tokens:,} tokens is reached."
        return None
