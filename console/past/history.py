"""An index of events.jsonl that follows the file as it grows. It keeps 18 bytes an event."""

import json
from array import array
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from ...bridge.io.errors import BadInput
from .event_lines import TOPICS, Topic, event_line
from .growing_file import GrowingFile
from .order_log import OrderLog

PAGE = 60  # entries
MOST_SEARCHED = 5000  # events, for one page
LONGEST_TEXT = 400  # characters of an entry
MOST_MARKS = 1000  # of each topic on the timeline; the newest stay
SPELL_FAILURES = 3  # in a row
MOST_NOTES = 5000
MARKED: tuple[Topic, ...] = ("milestone", "failure", "operator", "model")  # of the last, only waits
_KINDS = (  # of event, that can be looked for
    *("", "subgoal", "outcome", "plan", "command", "intention", "battle", "turn"),
    *("model_call", "model_wait", "tool_call", "observation"),
)


@dataclass(frozen=True)
class TimelineEntry:
    """An event as the feed and the timeline show it."""

    number: int  # the event's line, from 0
    frame: int
    topic: Topic
    text: str


@dataclass(frozen=True)
class Page:
    """One page of the event feed."""

    entries: list[TimelineEntry]  # the newest first
    before: int  # pass it on for the next page; 0 when there is none


class UsageSoFar(NamedTuple):
    """The model calls up to some event."""

    calls: int = 0
    tokens: int | None = 0  # unknown once a reply came without its usage


class History(GrowingFile):
    """A run's events by line, frame, topic and kind, with its totals and its spells of being stuck."""

    def _forget(self) -> None:
        self._ends, self._frames = array("Q", [0]), array("Q")
        self._topics, self._kinds = bytearray(), bytearray()
        self._marks: dict[Topic, deque[TimelineEntry]] = {topic: deque(maxlen=MOST_MARKS) for topic in MARKED}
        self._failures = self._failing_since = self._chosen_at = self._climbing_since = 0
        self._call_lines, self._usage = array("Q"), [UsageSoFar()]
        self.spells: deque[tuple[int, int]] = deque(maxlen=MOST_MARKS)  # first and last frames of being stuck
        self.notes: deque[tuple[int, str]] = deque(maxlen=MOST_NOTES)  # the planner's, each after its line
        self.order_log = OrderLog()

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def marks(self) -> list[TimelineEntry]:
        return [entry for entries in self._marks.values() for entry in entries]

    def frame_of(self, number: int) -> int:
        return self._frames[number]

    def line_after(self, frame: int) -> int:
        """How many events are of this frame or earlier."""
        return bisect_right(self._frames, frame)

    def usage(self, end: int) -> UsageSoFar:
        return self._usage[bisect_left(self._call_lines, end)]

    def last(self, kind: str, end: int) -> int:
        """The last line of this kind before `end`, or -1."""
        return self._kinds.rfind(_KINDS.index(kind), 0, end)

    def last_event(self, kind: str, end: int) -> dict[str, Any]:
        return self.event(number) if (number := self.last(kind, end)) >= 0 else {}

    def lines(self, kind: str, after: int, end: int, most: int = PAGE) -> list[int]:
        """The last few lines of this kind between the two, in order."""
        found: list[int] = []
        while len(found) < most and (end := self.last(kind, end)) > after:
            found.append(end)
        return found[::-1]

    def events(self, kind: str, after: int, end: int, most: int = PAGE) -> list[dict[str, Any]]:
        return [self.event(number) for number in self.lines(kind, after, end, most)]

    def every_event(self) -> Iterator[dict[str, Any]]:
        """In order. A model call has only its kind, since prompts are most of the file."""
        if not len(self):
            return
        with self._path.open("rb") as file:
            for number, kind in enumerate(self._kinds):
                yield {"event": "model_call"} if _KINDS[kind] == "model_call" else self._read(file, number)

    def event(self, number: int) -> dict[str, Any]:
        if not 0 <= number < len(self):
            raise BadInput(f"The run has no event {number}.")
        with self._path.open("rb") as file:
            return self._read(file, number)

    def page(self, end: int, topics: Collection[Topic], text: str) -> Page:
        """Events on lines before `end` that have the text. The turns of battles come only when asked for."""
        number, text = min(end, len(self)), text.casefold()
        wanted = {TOPICS.index(topic) for topic in topics or set(TOPICS) - {"turn"}}
        nudges = {one.number: one for one in self.order_log.orders if one.kind == "nudge"}
        entries, searched = [], 0
        if number == 0:
            return Page([], 0)
        with self._path.open("rb") as file:
            while number and len(entries) < PAGE and searched < MOST_SEARCHED:
                number -= 1
                if self._topics[number] in wanted:
                    searched += 1
                    topic, line = event_line(self._read(file, number))
                    if number in nudges:
                        line = f"{'Read in a prompt' if nudges[number].read_in else 'Not read'}. {line}"
                    if text in line.casefold():
                        entries.append(
                            TimelineEntry(number, self._frames[number], topic, line[:LONGEST_TEXT])
                        )
        return Page(entries, number)

    def _read(self, file: BinaryIO, number: int) -> dict[str, Any]:
        file.seek(self._ends[number])
        return self._parse(file.read(self._ends[number + 1] - self._ends[number]), number)

    def _parse(self, line: bytes, number: int) -> dict[str, Any]:
        try:
            match json.loads(line):
                case {"event": str(), "frame": int(frame)} as event if 0 <= frame < 1 << 63:
                    return event
        except (ValueError, RecursionError):
            pass
        raise BadInput(f"{self._path.name} is damaged at line {number + 1}.")

    def _add(self, line: bytes) -> None:
        number = len(self)
        event = self._parse(line, number)
        (topic, text), frame = event_line(event), event["frame"]
        self._ends.append(self._ends[-1] + len(line))
        self._frames.append(frame)
        self._topics.append(TOPICS.index(topic))
        self._kinds.append(_KINDS.index(kind) if (kind := event["event"]) in _KINDS else 0)
        self.order_log.add(number, event, line)
        if topic in MARKED and kind != "model_call":
            self._marks[topic].append(TimelineEntry(number, frame, topic, text[:LONGEST_TEXT]))
        if note := event.get("note"):
            self.notes.append((number, str(note)[:LONGEST_TEXT]))
        if kind == "model_call":
            calls, tokens = self._usage[-1]
            if tokens is not None and event.get("reply") is not None:
                prompt, reply = event.get("prompt_tokens"), event.get("reply_tokens")
                tokens = tokens + prompt + reply if prompt and reply is not None else None
            self._call_lines.append(number)
            self._usage.append(UsageSoFar(calls + 1, tokens))
        elif kind == "rung" and event.get("rung") == "remember":  # one failure is not being stuck
            self._climbing_since = self._chosen_at
        elif kind == "rung":  # nothing has changed since the first rung, or the ladder would have reset
            self._note_spell(
                self._chosen_at if event.get("rung") == "executor" else self._climbing_since, frame
            )
        elif topic == "subgoal":
            self._chosen_at = frame
        elif topic == "done":
            self._failures = 0
        elif topic == "failure" and event["event"] == "outcome":  # a stall is counted by its outcome
            if self._failures == 0:
                self._failing_since = frame - event["outcome"].get("frames", 0)
            self._failures += 1
            if self._failures >= SPELL_FAILURES:
                self._note_spell(self._failing_since, frame)

    def _note_spell(self, first: int, last: int) -> None:
        while self.spells and self.spells[-1][1] >= first:
            first = min(first, self.spells.pop()[0])
        self.spells.append((first, last))
