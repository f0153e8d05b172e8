"""The planner that lets a language model call `act`, `lookup` and `note`."""

from base64 import b64encode
from collections.abc import Awaitable, Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json

from ...bridge.events import ToolCalled
from ...bridge.outcomes import Outcome
from ..base import Briefing, Plan, Situation
from ..options.listing import seeded_rng
from ..tools.toolbox import ActTool, Toolbox, ToolResult
from .backends.base import Message, Request, temperature_after
from .client import ATTEMPTS, Client
from .context import ContextWindow, TurnView
from .errors import BadReply, ModelError
from .pool import ModelPool
from .tool_calls import TOOL_DEFINITIONS, ask_for_tool_calls

MAX_REPLIES = 12  # with tool calls, in one turn
WARNED_REPLIES = 3  # the model is told when only so many are left
MAX_WAITING_NOTES = 20


class Turn(BaseModel):
    """The messages from one observation to the `act` that was accepted, whose result is still empty."""

    model_config = ConfigDict(frozen=True)

    number: int  # how many of the planner's plans had started before it
    messages: tuple[Message, ...]
    results: tuple[Message, ...]  # of the last reply's calls. The next turn begins with them


class ChatHistory(BaseModel):
    """The state of an `LLMToolPlanner`. It is replaced whole, so a checkpoint never sees half a turn."""

    model_config = ConfigDict(frozen=True)

    turns: tuple[Turn, ...] = ()  # since the last compaction
    replaced: tuple[Turn, ...] = ()  # by a compaction in the last turn, whose plan may never start
    notes: tuple[ToolCalled, ...] = ()  # of turns that gave no plan. The next plan takes them along
    notes_for: int = 0  # that plan's number

    def before(self, number: int) -> "ChatHistory":
        """What led to the plan with this number. A turn whose plan was withdrawn never happened."""
        turns = tuple(turn for turn in self.turns if turn.number < number) or self.replaced
        notes = self.notes if self.notes_for == number else ()
        return ChatHistory(turns=turns, notes=notes, notes_for=number)


class LLMToolPlanner:
    """A planner that holds a conversation with a model. A turn ends when an `act` is accepted, and the next
    observation is that call's result.

    Unless it `remembers`, each turn starts a new conversation.
    """

    plans_ahead = False  # the next request holds the plan's report

    def __init__(
        self, briefing: Briefing, models: ModelPool, client: Client, window: ContextWindow, remembers: bool
    ) -> None:
        self._briefing, self._models, self._client = briefing, models, client
        self._window, self._remembers = window, remembers
        self._history = ChatHistory()

    def decide(self, situation: Situation) -> Awaitable[Plan]:
        past = self._history = self._history.before(situation.plans.count)
        toolbox = Toolbox(self._briefing, situation)
        reminders = (f"You noted: {call.note}" for call in past.notes if self._remembers)
        image = b64encode(situation.screen).decode() if situation.screen else None
        view = TurnView("\n".join([toolbox.observation(), *reminders]), toolbox.recap, image)
        return self._take_turn(situation, toolbox, view, past)

    def observe(self, outcome: Outcome) -> None:
        """Does nothing: the next observation has the plan's report."""

    def state(self) -> dict[str, Any]:
        return self._history.model_dump(mode="json", exclude_defaults=True)

    def restore(self, state: dict[str, Any]) -> None:
        self._history = ChatHistory.model_validate(state)

    async def _take_turn(
        self, situation: Situation, toolbox: Toolbox, view: TurnView, past: ChatHistory
    ) -> Plan:
        calls = list(past.notes)
        with self._models.handling_failure():
            try:
                return await self._converse(situation, toolbox, view, past, calls)
            except ModelError:
                notes = {call.note: call for call in calls if call.note}
                waiting = tuple(notes.values())[-MAX_WAITING_NOTES:]
                self._history = past.model_copy(update={"notes": waiting})
                raise

    async def _converse(
        self,
        situation: Situation,
        toolbox: Toolbox,
        view: TurnView,
        past: ChatHistory,
        calls: list[ToolCalled],
    ) -> Plan:
        """Asks until an `act` is accepted. It adds each tool call to `calls`."""
        window, number = self._window, situation.plans.count
        turns = remembered = past.turns if self._remembers else ()
        earlier = [message for turn in turns for message in turn.messages]
        messages = list(_observed(turns[-1].results, view)) if turns else [window.opening(view)]
        current = list[Message]()  # this turn's replies and results, whatever is compacted
        for replies, seed in enumerate(self._seeds(situation), 1):
            sent = [*(earlier if turns else ()), *messages]
            if not window.fits(sent):
                last_results = remembered[-1].results if remembered else ()
                turns, messages = (), [window.opening(view, [*earlier, *last_results], current)]
                sent = list(messages)
            temperature = temperature_after(situation.ladder.setbacks)
            request = Request([window.system, *sent], {}, seed, None, temperature, TOOL_DEFINITIONS)
            added = await ask_for_tool_calls(self._client, self._models.tracker, request)
            answers = list(_answers(added[-1]["tool_calls"], toolbox))
            calls += (answer.call for answer in answers)
            results = list(map(_result_message, added[-1]["tool_calls"], answers))
            if plan := next((answer.plan for answer in answers if answer.plan), None):
                turn = Turn(number=number, messages=(*messages, *added), results=tuple(results))
                changes = {"turns": (*turns, turn), "replaced": () if turns else remembered}
                self._history = past.model_copy(update=changes)
                return plan.model_copy(update={"calls": tuple(calls)})
            if (left := MAX_REPLIES - replies) <= WARNED_REPLIES:
                results[-1]["content"] += f"\nReplies left for an `act` that can be done: {left}."
            messages += [*added, *results]
            current += [*added, *results]
        last = f" The last answer to it: {calls[-1].result[:200]}" if calls[-1].refused else ""
        raise BadReply(f"{self._client.label} gave no plan that could start in {MAX_REPLIES} replies.{last}")

    def _seeds(self, situation: Situation) -> Iterator[int]:
        """One for each reply. A run that bad replies have stopped goes on with others after the first."""
        first = seeded_rng(self._briefing, situation, f"tools {situation.plans.count}").getrandbits(30)
        yield first
        used = MAX_REPLIES * self._models.reply_stops
        yield from (first + ATTEMPTS * (used + reply) for reply in range(1, MAX_REPLIES))


def _answers(tool_calls: Sequence[Message], toolbox: Toolbox) -> Iterator[ToolResult]:
    """An answer to each call of one reply. A second `act` would rely on how the first ends."""
    has_acted = False
    for call in tool_calls:
        name, text = call["name"], call["arguments"]
        try:
            arguments, flaw = from_json(text.strip() or "{}"), None
        except ValueError as error:
            arguments, flaw = None, f"The arguments are not JSON: {error}."
        if name == ActTool.name and has_acted:
            flaw = "Only the first `act` of a reply counts. Put all the commands in one plan."
        has_acted |= name == ActTool.name
        if flaw and any(name == tool["name"] for tool in TOOL_DEFINITIONS):
            result = f"This call did nothing. {flaw}"
            yield ToolResult(ToolCalled(tool=name, arguments=text, result=result, refused=True))
        else:
            yield toolbox.call(name, arguments)


def _result_message(call: Message, answer: ToolResult) -> Message:
    content = "" if answer.plan else answer.call.result or "Nothing."
    return {"role": "tool", "tool_call_id": call["id"], "name": call["name"], "content": content}


def _observed(results: Sequence[Message], view: TurnView) -> Iterator[Message]:
    """The last reply's results, with the observation as that of its `act`."""
    yield from (result | {"content": result["content"] or view.observation} for result in results)
    if view.image:  # most servers take no image in a tool's result
        yield {"role": "user", "content": "The screen now:", "image": view.image}
