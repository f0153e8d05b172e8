"""The tools: what each takes, and the answer to a call. Answering changes nothing, so any thread may."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from ...bridge.events import ToolCalled
from ..base import Briefing, Plan, Situation
from ..commands.grammar import Command, CommandError
from ..commands.resolver import read_command, resolve
from ..commands.standing_orders import changed_orders
from ..commands.targets import Targets
from ..memory.plans import MAX_COMMANDS
from .lookup import look_up
from .observation import observation_text, recap_text

MAX_REASON, MAX_QUERY, MAX_NOTE = 500, 300, 1000  # characters
MAX_LOGGED = 16_384  # characters of a call's arguments


def _text(longest: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=longest)


class Tool(BaseModel):
    """The arguments of a tool. A subclass's docstring is its description for the model."""

    model_config = ConfigDict(extra="forbid")

    name: ClassVar[str]

    @classmethod
    def description(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        """The JSON schema, without limits on length: some servers expand those into a huge grammar."""
        properties = {
            name: {key: value for key, value in field.items() if key in ("type", "items", "description")}
            for name, field in cls.model_json_schema()["properties"].items()
        }
        return {"type": "object", "properties": properties, "required": list(properties)}


class ActTool(Tool):
    """Carries out a plan of commands in order, and reports how each went and where you then stand. It stops
    early on a failure or on news."""

    name: ClassVar[str] = "act"
    commands: list[str] = Field(
        min_length=1,
        max_length=MAX_COMMANDS,
        description=f'1 to {MAX_COMMANDS} commands, such as "go to PLACE"',
    )
    reason: Annotated[str, _text(MAX_REASON)] = Field(description="What the plan is for, in a sentence")


class LookupTool(Tool):
    """Tells what you know of a place and the way there, a person, an item, a species or a move, and what was
    said about it. Also: "A vs B", "forecast TRAINER" (your chance to win), "places", "shops", "storage",
    "quests", "heard WORDS", "notes" and "plans". It takes no game time."""

    name: ClassVar[str] = "lookup"
    query: Annotated[str, _text(MAX_QUERY)] = Field(description="One query, or up to 8 with ; between")


class NoteTool(Tool):
    """Keeps a note for later. Notes outlast the conversation."""

    name: ClassVar[str] = "note"
    text: Annotated[str, _text(MAX_NOTE)] = Field(description=f"At most {MAX_NOTE} characters")


class ObserveTool(Tool):
    """Shows where you stand, how your last plan went, your notes and your earlier plans. Call it first."""

    name: ClassVar[str] = "observe"


MODEL_TOOLS: tuple[type[Tool], ...] = (ActTool, LookupTool, NoteTool)
CLIENT_TOOLS = (*MODEL_TOOLS, ObserveTool)


@dataclass(frozen=True)
class ToolResult:
    """The answer to a call. With a plan there is no text yet: the next observation is the answer."""

    call: ToolCalled
    plan: Plan | None = None


class Toolbox:
    """The tools, on one situation."""

    def __init__(self, briefing: Briefing, situation: Situation) -> None:
        self._targets = Targets(briefing, situation)

    def observation(self) -> str:
        """What happened since the last plan was given, and where the player stands."""
        return observation_text(self._targets)

    def recap(self, characters: int = 6000) -> str:
        """The latest notes and earlier plans that fit in this many characters. Empty if there are none."""
        return recap_text(self._targets.situation, characters)

    def call(self, name: str, arguments: object, tools: tuple[type[Tool], ...] = MODEL_TOOLS) -> ToolResult:
        """Any mistake in the call is a refusal that says what is wrong."""
        logged = json.dumps(arguments, default=str)[:MAX_LOGGED]
        known = {tool.name: tool for tool in tools}

        def answer(result: str, **fields: Any) -> ToolCalled:
            return ToolCalled(
                tool=name if name in known else "unknown", arguments=logged, result=result, **fields
            )

        if name not in known:
            return ToolResult(
                answer(f"There is no tool {name[:40]!a}. The tools: {', '.join(known)}.", refused=True)
            )
        try:
            match known[name].model_validate({} if arguments is None else arguments):
                case ActTool(commands=commands, reason=reason):
                    self._check(commands)
                    return ToolResult(
                        answer(""), Plan(commands=tuple(map(_tidy, commands)), reason=_tidy(reason))
                    )
                case LookupTool(query=query):
                    return ToolResult(answer(look_up(_tidy(query), self._targets)))
                case NoteTool(text=text):
                    return ToolResult(answer("Noted.", note=_tidy(text)))
                case _:
                    return ToolResult(answer("\n\n".join(filter(None, (self.recap(), self.observation())))))
        except ValidationError as error:
            return ToolResult(answer(_mistakes(error, known[name]), refused=True))
        except CommandError as error:
            return ToolResult(answer(f"Nothing was done. {error}", refused=True))

    def _check(self, commands: list[str]) -> None:
        """Every command must parse, and the first must be possible. Later ones depend on what happens."""
        targets = self._targets
        for number, line in enumerate(map(_tidy, commands), 1):
            try:
                command = read_command(line, targets)
                if isinstance(command, Command) and number == 1:
                    resolve(command, targets)
                    if command.verb == "orders":
                        changed_orders(targets.situation.plans.orders, command.what, targets)
            except CommandError as error:
                raise CommandError(f"Command {number} ({line[:60]}): {error}") from None


def _tidy(text: str) -> str:
    """One printable line, since it returns in later prompts and logs."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def _mistakes(error: ValidationError, tool: type[Tool]) -> str:
    found = [
        f"{'.'.join(_tidy(str(part))[:40] for part in one['loc']) or 'the arguments'}: {one['msg']}"
        for one in error.errors()[:3]
    ]
    fields = ", ".join(f"{name} ({field['type']})" for name, field in tool.parameters()["properties"].items())
    mistakes = "; ".join(found).replace(" after validation", "")
    return f"Nothing was done. {mistakes}. `{tool.name}` takes {fields or 'no arguments'}."
