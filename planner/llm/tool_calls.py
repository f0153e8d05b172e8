"""Asking a model for tool calls, and asking again with the reason if its reply has none."""

from dataclasses import replace

from ...bridge.events import ModelCall
from ..tools.toolbox import MAX_LOGGED, MODEL_TOOLS
from .backends.base import Message, Request
from .choices import quoted_reply, unusable_replies
from .client import ATTEMPTS, Client
from .errors import BadReply
from .transcript import digest, reply_message
from .usage import UsageTracker

MOST_AT_ONCE = 16  # tool calls in one reply
TOOL_DEFINITIONS = tuple(
    {"name": tool.name, "description": tool.description(), "parameters": tool.parameters()}
    for tool in MODEL_TOOLS
)


async def ask_for_tool_calls(client: Client, tracker: UsageTracker, request: Request) -> list[Message]:
    """The messages to add: any bad replies with their reasons, and last a reply with tool calls.

    Raises a ModelError, or CapReached.
    """
    added, error = list[Message](), None
    for attempt in range(ATTEMPTS):
        if cap := tracker.cap_reached:
            raise cap
        messages = [*request.messages, *added]
        call = await client.generate(replace(request, messages=messages, seed=request.seed + attempt))
        if not (error := call.error or _flaw(call)):
            reply = reply_message(call)
            tracker.log(call.model_copy(update={"id": digest([*messages, reply])}))
            return [*added, reply]
        tracker.log(call.model_copy(update={"error": error}))
        if call.reply is None:  # only a replay returns such a call, and it has no other
            raise BadReply(f"{client.label}: {error.rstrip('.')}.")
        again = f"That cannot be used: {error}. Nothing was done. Call `act`, `lookup` or `note`."
        added += [quoted_reply(call), {"role": "user", "content": again}]
    raise unusable_replies(client, ATTEMPTS, str(error))


def _flaw(call: ModelCall) -> str | None:
    """Why the reply cannot join the conversation. Mistakes within a call are for its tool to answer."""
    if not call.tool_calls:
        return "the reply had no tool call"
    if len(call.tool_calls) > MOST_AT_ONCE:
        return f"the reply had over {MOST_AT_ONCE} tool calls"
    if sum(len(one["arguments"]) for one in call.tool_calls) > MAX_LOGGED:
        return f"the arguments had over {MAX_LOGGED:,} characters"
    return None
