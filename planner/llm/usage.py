"""What a run's models have used, and the caps on it."""

from collections import Counter, deque
from collections.abc import Iterator

from pydantic import BaseModel

from ...bridge.events import ModelCall, ModelWait
from .errors import CapReached

CHARACTERS_A_TOKEN = 2.9


class Usage(BaseModel):
    """Totals over all calls. A total is unknown once any reply came without its part of it."""

    calls: int = 0
    prompt_tokens: int = 0  # these two as far as servers reported them
    reply_tokens: int = 0
    estimated_tokens: int = 0  # of the other replies, by their length; only the cap reads it
    priced_calls: int = 0
    dollars: float = 0.0
    seconds: float = 0.0
    lookups: Counter[str] = Counter()  # passages of the guide that were shown, by whose they are

    @property
    def tokens(self) -> int | None:
        return None if self.estimated_tokens else self.prompt_tokens + self.reply_tokens

    @property
    def tokens_by_part(self) -> dict[str, int | None]:
        parts = {"prompt": self.prompt_tokens, "reply": self.reply_tokens}
        return {part: None if self.estimated_tokens else count for part, count in parts.items()}

    @property
    def cost(self) -> float | None:
        return round(self.dollars, 9) if self.priced_calls == self.calls else None

    def add(self, call: ModelCall) -> None:
        self.calls += 1
        self.seconds += call.seconds
        self.priced_calls += call.reply is None or call.cost is not None
        self.dollars += call.cost or 0.0
        if call.prompt_tokens is not None and call.reply_tokens is not None:
            self.prompt_tokens += call.prompt_tokens
            self.reply_tokens += call.reply_tokens
        elif call.reply is not None:
            texts = (*(message["content"] for message in call.messages), call.thinking or "", call.reply)
            arguments = sum(len(one["arguments"]) for one in call.tool_calls)
            length = call.earlier_characters + sum(map(len, texts)) + arguments
            self.estimated_tokens += 1 + int(length / CHARACTERS_A_TOKEN)


class UsageTracker:
    """Counts calls against the caps. A planner's thread leaves events here for the game's thread."""

    def __init__(self, max_calls: int | None = None, max_tokens: int | None = None) -> None:
        self._max_calls, self._max_tokens = max_calls, max_tokens
        self._unrecorded: deque[ModelCall | ModelWait] = deque()
        self.usage = Usage()

    def log(self, event: ModelCall | ModelWait) -> None:
        if isinstance(event, ModelCall):
            self.usage.add(event)
        self._unrecorded.append(event)

    def drain(self) -> Iterator[ModelCall | ModelWait]:
        while self._unrecorded:
            yield self._unrecorded.popleft()

    @property
    def cap_reached(self) -> CapReached | None:
        """Why no more calls may start."""
        usage = self.usage
        if self._max_calls is not None and usage.calls >= self._max_calls:
            return CapReached(f"The cap of {self._max_calls:,} model calls is reached.")
        tokens = usage.prompt_tokens + usage.reply_tokens + usage.estimated_tokens
        if self._max_tokens is not None and tokens >= self._max_tokens:
            basis = ", by an estimate: the server reports no usage" if usage.estimated_tokens else ""
            return CapReached(f"The cap of {self._max_tokens:,} tokens is reached{basis}.")
        return None
