"""The calls that show, before a run, that a model can play. They are no part of the run's usage."""

import io
from base64 import b64encode

from PIL import Image

from .backends.base import Message, Request
from .choices import ask_for_choice, reply_schema
from .client import LLMClient
from .errors import BadReply
from .tool_calls import TOOL_DEFINITIONS, ask_for_tool_calls
from .usage import UsageTracker

_OPTIONS = ("Go to the town", "Talk to the elder")
_MENU_MESSAGES = (
    {
        "role": "system",
        "content": "You are playing a role-playing game. Each turn you choose one option.\n"
        'Reply with JSON: {"choice": "<an option, copied exactly>", "reason": "<a few words>"}',
    },
    {
        "role": "user",
        "content": "Options:\n"
        + "".join(f"- {label} (close by)\n" for label in _OPTIONS)
        + "\nWhat should you do next?",
    },
)
_TOOLS_SYSTEM = "You are playing a role-playing game. Call `act` with a plan of commands."
_TOOLS_TURN = 'The town is close by. Call `act` with the command "go to the town".'


async def check_model(client: LLMClient, with_tools: bool, with_screen: bool) -> tuple[str, BadReply | None]:
    """How the server answered, in words, and why its replies were of no use. Raises a ServerError."""
    image, tracker, flaw = _blank_screen() if with_screen else None, UsageTracker(), None
    try:
        if with_tools:
            turn: Message = {"role": "user", "content": _TOOLS_TURN} | ({"image": image} if image else {})
            request = Request(
                [{"role": "system", "content": _TOOLS_SYSTEM}, turn],
                {},
                0,
                tools=TOOL_DEFINITIONS,
                checks_tools=True,
            )
            await ask_for_tool_calls(client.for_check(), tracker, request)
        else:
            request = Request(_MENU_MESSAGES, reply_schema(_OPTIONS), 0, image)
            await ask_for_choice(client.for_check(), tracker, request)
    except BadReply as error:
        flaw = error
    *_, call = tracker.drain()
    settings = ", ".join(f"{name} {value}" for name, value in getattr(call, "settings", {}).items())
    usage = "; the server reports no usage" if tracker.usage.tokens is None else ""
    return f"{client.label} answered in {call.seconds:.1f} s ({settings}){usage}", flaw


def _blank_screen() -> str:
    Image.new("RGB", (160, 144), "white").save(png := io.BytesIO(), "PNG")
    return b64encode(png.getvalue()).decode()
