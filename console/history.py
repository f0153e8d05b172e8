"""An index of events.jsonl that follows the file as it grows. It keeps 17 bytes an event."""

import json
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ..bridge.io.errors import BadInput
from .event_lines import TOPICS, Topic, event_line

MAX_EVENT_BYTES = 16 << 20
PAGE = 60  # entries
MOST_SEARCHED = 5000  # events, for one page
LONGEST_TEXT = 400  # characters of an entry
MOST_MARKS = 1000  # of each topic on the timeline; the newest stay
SPELL_FAILURES = 3  # in a row
MARKED: tuple[Topic, ...] = ("milestone", "failure", "operator")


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


class History:
    """A run's events by line, frame and topic, with its totals and its spells of being stuck."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.rewrites = 0  # a resumed run drops what it had logged past its checkpoint
        self._forget()

    def _forget(self) -> None:
        self._ends, self._frames, self._topics = array("Q", [0]), array("Q"), bytearray()
        self._last_line = b""
        self._marks: dict[Topic, deque[TimelineEntry]] = {topic: deque(maxlen=MOST_MARKS) for topic in MARKED}
        self._failures = self._failing_since = self._chosen_at = 0
        self.spells: deque[tuple[int, int]] = deque(maxlen=MOST_MARKS)  # first and last frames of being stuck
        self.calls = 0
        self.tokens: int | None = 0  # unknown once a reply came without its usage

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def marks(self) -> list[TimelineEntry]:
        return [entry for entries in self._marks.values() for entry in entries]

    def catch_up(self) -> None:
        """Indexes the lines that were added since the last call, or starts over if the file was rewritten."""
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            file.seek(self._ends[-1] - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:
                self.rewrites += 1
                self._forget()
                file.seek(0)
            while (line := file.readline(MAX_EVENT_BYTES)).endswith(b"\n") or len(line) == MAX_EVENT_BYTES:
                self._add(line)

    def event(self, number: int) -> dict[str, Any]:
        if not 0 <= number < len(self):
            raise BadInput(f"The run has no event {number}.")
        with self._path.open("rb") as file:
            return self._read(file, number)

    def page(self, until: int | None, before: int | None, topics: Collection[Topic], text: str) -> Page:
        """Events up to the frame `until`, and on lines before `before`, that have the text."""
        number = len(self) if until is None else bisect_right(self._frames, until)
        number = number if before is None else min(number, before)
        wanted, text = {TOPICS.index(topic) for topic in topics or TOPICS}, text.casefold()
        entries, searched = [], 0
        if number == 0:
            return Page([], 0)
        with self._path.open("rb") as file:
            while number and len(entries) < PAGE and searched < MOST_SEARCHED:
                number -= 1
                if self._topics[number] in wanted:
                    searched += 1
                    topic, line = event_line(self._read(file, number))
                    if text in line.casefold():
                        entries.append(
                            TimelineEntry(number, self._frames[number], topic, line[:LONGEST_TEXT])
                        )
        return Page(entries, number)

    def decision_at(self, frame: int) -> tuple[int | None, list[int]]:
        """The line of the subgoal that had last been chosen, and those of the calls that led to it.

        These are model calls, or without any an MCP client's tool calls and observations.
        """
        subgoal, model, tool = map(TOPICS.index, ("subgoal", "model", "tool"))
        chosen = self._topics.rfind(subgoal, 0, bisect_right(self._frames, frame))
        if chosen < 0:
            return None, []
        decided = self._plan_of(chosen)
        span = range(self._topics.rfind(subgoal, 0, decided) + 1, decided)
        lines = (number for number in span if self._topics[number] == model)
        calls = [number for number in lines if self.event(number)["event"] == "model_call"]
        return chosen, calls or [number for number in span if self._topics[number] == tool]

    def _plan_of(self, chosen: int) -> int:
        """The line of the plan that the subgoal on this line is part of, or without one its own."""
        if (last := self._topics.rfind(TOPICS.index("plan"), 0, chosen)) < 0:
            return chosen
        plan, subgoal = self.event(last), self.event(chosen)
        is_by_the_plan = subgoal.get("chosen_by") in (plan.get("chosen_by"), "forced")
        return last if is_by_the_plan and plan.get("reason") == subgoal.get("reason") else chosen

    def intention_at(self, frame: int) -> str | None:
        number = self._topics.rfind(TOPICS.index("intention"), 0, bisect_right(self._frames, frame))
        change = self.event(number) if number >= 0 else {}
        return change["label"] if change.get("change") == "made" else None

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
        self._last_line = line
        if topic in MARKED:
            self._marks[topic].append(TimelineEntry(number, frame, topic, text[:LONGEST_TEXT]))
        if event["event"] == "model_call":
            self.calls += 1
            if self.tokens is not None and event.get("reply") is not None:
                prompt, reply = event.get("prompt_tokens"), event.get("reply_tokens")
                self.tokens = self.tokens + prompt + reply if prompt and reply is not None else None
        elif event["event"] == "rung" and event.get("rung") != "remember":  # one failure is not being stuck
            self._note_spell(self._chosen_at, frame)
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
