"""The link between an MCP server's thread and the game's: calls are answered while the game waits."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from ...bridge.controls import game_time
from ...bridge.events import Observed, Recorder
from ...planner.runtime.runner import PlannerRunner
from ...planner.tools.toolbox import CLIENT_TOOLS
from .records import Summary

POLL_SECONDS = 0.1
MOST_WAITING = 32  # calls


class ClientAnswer(NamedTuple):
    """What a client is sent."""

    text: str
    is_error: bool = False


class _Call(NamedTuple):
    tool: str
    arguments: object
    answer: Future[ClientAnswer]


class ClientLink:
    """A queue of tool calls. Any thread may `call`, and the game's thread does the rest.

    `on_begin` is called with the instructions for the client, once the run can no longer be refused.
    """

    def __init__(self, on_begin: Callable[[str], None]) -> None:
        self.begin = on_begin
        self.activity = ""  # in words, for a client that waits
        self._calls: queue.Queue[_Call] = queue.Queue(MOST_WAITING)
        self._acting: Future[ClientAnswer] | None = None
        self._ending: str | None = None
        self._lock = threading.Lock()

    def call(self, tool: str, arguments: object) -> Future[ClientAnswer]:
        """A call that is cancelled before its turn is never carried out."""
        call = _Call(tool, arguments, Future())
        with self._lock:
            if self._ending is not None:
                call.answer.set_result(ClientAnswer(self._ending, is_error=tool != "observe"))
            elif self._calls.full():
                call.answer.set_result(ClientAnswer("Too many calls are waiting. Make one at a time.", True))
            else:
                self._calls.put(call)
        return call.answer

    def serve(
        self,
        planner_runner: PlannerRunner,
        frame: int,
        record: Recorder,
        save: Callable[[], None],
        interrupted: Callable[[], bool],
    ) -> None:
        """Answers the `act` whose plan has ended, and then calls until one gives a plan.

        The run is saved before each answer, so that a client is never told what a resume would undo.
        """
        toolbox, client = planner_runner.toolbox(frame), planner_runner.client
        assert client is not None
        if self._acting is not None:
            record(shown := Observed(text=toolbox.observation()))
            save()
            self._acting.set_result(ClientAnswer(shown.text))
            self._acting = None
        while client.plan is None and not interrupted():
            try:
                call = self._calls.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if not call.answer.set_running_or_notify_cancel():
                continue
            self._acting = call.answer  # so that a fault here still gets it an answer
            result = toolbox.call(call.tool, call.arguments, CLIENT_TOOLS)
            planner_runner.take_tool_call(result.call)
            client.plan = result.plan
            save()
            if result.plan is None:
                toolbox, self._acting = planner_runner.toolbox(frame), None
                call.answer.set_result(ClientAnswer(result.call.result, result.call.refused))

    def end(self, words: str, is_error: bool = False) -> None:
        """These words answer the calls that are open, and all later ones."""
        with self._lock:
            self._ending = words
        if self._acting is not None:
            self._acting.set_result(ClientAnswer(words, is_error))
            self._acting = None
        while not self._calls.empty():
            if (answer := self._calls.get().answer).set_running_or_notify_cancel():
                answer.set_result(ClientAnswer(words, is_error=True))


def ending_words(summary: Summary) -> str:
    """How the run ended, for the client."""
    verdicts = {"reached": "You have reached the goal", "budget": "The game time is used up"}
    verdict = verdicts.get(summary.outcome, f"Its outcome is `{summary.outcome}`")
    won = ", ".join(summary.milestones) or "none"
    played = game_time(summary.frames)
    words = (
        f"The run has ended. {verdict}. Game time {played} ({summary.frames:,} frames). Milestones: {won}."
    )
    can_go_on = summary.outcome in ("failed", "stopped")
    advice = "Start the server again with the same --out to go on." if can_go_on else None
    return " ".join(filter(None, (words, summary.error, advice)))
