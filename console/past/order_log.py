"""What became of an operator's nudges and commands, worked out from the events that follow them."""

import json
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from ...planner.wording import remark_line

MOST_ORDERS = 1000  # the newest stay
MOST_UNREAD = 10  # nudges that are looked for; no prompt holds so many


@dataclass
class OrderResult:
    """A nudge or a command. A nudge's `status` is `unread` or `read`."""

    number: int  # its line of events.jsonl
    frame: int
    kind: str
    text: str
    status: str
    detail: str = ""
    read_in: tuple[int, int] | None = None  # the line and the frame of the first prompt that held it
    begun: int | None = None  # the lines on which a command began, and got its final status
    ended: int | None = None

    def as_of(self, end: int) -> "OrderResult":
        """A command as it stood after so many lines."""
        if self.kind == "nudge" or (self.ended is not None and self.ended < end):
            return self
        return replace(
            self, status="begun" if self.begun is not None and self.begun < end else "not begun", detail=""
        )


class OrderLog:
    """The orders of a run, by the line of the event that left each for the planner."""

    def __init__(self) -> None:
        self.orders: deque[OrderResult] = deque(maxlen=MOST_ORDERS)
        self._unread: list[OrderResult] = []
        self._waiting: OrderResult | None = None
        self._running: tuple[OrderResult, str] | None = None  # and the kind of event that will end it

    def add(self, number: int, event: dict[str, Any], line: bytes) -> None:
        frame = event["frame"]
        match event:
            case {"event": "remark", "source": "operator", "text": str(text)}:
                self.orders.append(nudge := OrderResult(number, frame, "nudge", text, "unread"))
                self._unread = [*self._unread[1 - MOST_UNREAD :], nudge]
            case {"event": "model_call", "reply": str()} | {"event": "observation" | "tool_call"}:
                for nudge in self._unread:
                    if json.dumps(remark_line("operator", nudge.text))[1:-1].encode() in line:
                        nudge.status, nudge.read_in = "read", (number, frame)
                self._unread = [nudge for nudge in self._unread if nudge.read_in is None]
            case {"event": "intervention", "kind": "command", "text": str(text)}:
                if self._waiting:
                    self._waiting.status, self._waiting.ended = "replaced by the next", number
                self._waiting = OrderResult(number, frame, "command", text, "not begun")
                self.orders.append(self._waiting)
            case {"event": "plan" | "subgoal" as kind, "chosen_by": "operator"} if self._waiting:
                self._waiting.status, self._waiting.begun = "begun", number
                self._running = self._waiting, "command" if kind == "plan" else "outcome"
                self._waiting = None
            case {"event": "command", "status": str(status), "detail": str(detail)}:
                self._end(number, "command", status, detail)
            case {"event": "outcome", "outcome": {"cause": str(cause), "detail": str(detail)}}:
                self._end(number, "outcome", cause, detail)
            case _:
                pass

    def _end(self, number: int, kind: str, status: str, detail: str) -> None:
        if self._running and self._running[1] == kind:
            order = self._running[0]
            order.status, order.detail, order.ended = status, detail, number
            self._running = None
