"""What an operator can tell a watched run, and how the run records it."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator
from pydantic_core import PydanticCustomError

from ..bridge.controls import BUTTONS
from ..bridge.events import Event
from ..bridge.subgoals import KnownSubgoal, Subgoal
from ..planner.commands.grammar import CommandError, parse

MAX_WORDS_LENGTH = 500  # characters
MAX_STEP = 3600  # frames
MIN_SPEED, MAX_SPEED = 0.25, 32
BAD_COMMAND = "bad_command"  # the type of a validation error whose message is the parser's

Kind: TypeAlias = Literal[
    "nudge", "command", "answer", "take_controls", "hand_back", "pause", "play", "step", "speed"
]

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_WORDS_LENGTH)]


def _without_own_test(subgoal: Subgoal) -> Subgoal:
    if subgoal.until:
        raise ValueError("a command has its kind's own success test")
    return subgoal


def _parsing(line: str) -> str:
    try:
        parse(line)
    except CommandError as error:
        raise PydanticCustomError(BAD_COMMAND, "{why}", {"why": str(error)}) from None
    return " ".join(line.split())


def _known_button(name: str) -> str:
    if name not in BUTTONS:
        raise ValueError(f"the buttons are {', '.join(BUTTONS)}")
    return name


class _OperatorOrder(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Tell(_OperatorOrder):
    """Free text for the planner: unasked, or in answer to its request for help."""

    order: Literal["nudge", "answer"]
    text: Words


class CommandOrder(_OperatorOrder):
    """What to do next, in place of the planner's choice: a line of the command language, or a subgoal."""

    order: Literal["command"] = "command"
    text: Annotated[str, AfterValidator(_parsing)] | None = None
    subgoal: Annotated[KnownSubgoal, AfterValidator(_without_own_test)] | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.subgoal is None):
            raise ValueError("a command has either a text or a subgoal")
        return self


class ModeOrder(_OperatorOrder):
    """Pauses or plays the run, or passes the controls between the agent and the operator."""

    order: Literal["pause", "play", "take_controls", "hand_back"]


class StepOrder(_OperatorOrder):
    """Run some frames, or with None until the next subgoal is chosen, and then pause."""

    order: Literal["step"] = "step"
    frames: Annotated[int, Field(ge=1, le=MAX_STEP)] | None


class Speed(_OperatorOrder):
    """Sets the speed, as a multiple of a real console's."""

    order: Literal["speed"] = "speed"
    times: Annotated[float, Field(ge=MIN_SPEED, le=MAX_SPEED)] | None  # None for unpaced


class Hold(_OperatorOrder):
    """The buttons that the operator holds from now on. inputs.csv is their record."""

    order: Literal["hold"] = "hold"
    buttons: frozenset[Annotated[str, AfterValidator(_known_button)]]


Order: TypeAlias = Annotated[
    Tell | CommandOrder | ModeOrder | StepOrder | Speed | Hold, Field(discriminator="order")
]


class Intervention(Event):
    """The event that logs an operator's order."""

    event: Literal["intervention"] = "intervention"
    kind: Kind
    text: str = ""
