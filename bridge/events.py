"""What a run records. Whoever records an event stamps it with the frame."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from .outcomes import Conversation, Layer, Outcome
from .subgoals import Subgoal

Chooser: TypeAlias = Literal["planner", "fallback", "advisor", "operator", "forced"]
Rung: TypeAlias = Literal["remember", "loop", "nudge", "think", "advisor", "operator", "executor", "stuck"]


class Event(BaseModel):
    """The base class of the entries of events.jsonl. A subclass's field `event` names its type there."""

    model_config = ConfigDict(frozen=True)


class SubgoalChosen(Event):
    """A subgoal was handed to the tree."""

    event: Literal["subgoal"] = "subgoal"
    subgoal: Subgoal
    label: str  # the subgoal in plain words
    reason: str
    chosen_by: Chooser
    options: int | None = None  # how many there were to choose from
    avoid_trainers: bool = False
    note: str = ""  # that the planner asked to keep
    asked_at: int


class SubgoalEnded(Event):
    """A subgoal ended. `layer` is the one at fault, if it failed."""

    event: Literal["outcome"] = "outcome"
    outcome: Outcome
    layer: Layer | None


class PlanChosen(Event):
    """A plan of commands began."""

    event: Literal["plan"] = "plan"
    commands: tuple[str, ...]
    reason: str
    chosen_by: Chooser


class CommandEnded(Event):
    """A command of a plan ended, or was refused."""

    event: Literal["command"] = "command"
    command: str
    status: str
    detail: str


class ToolCalled(Event):
    """A planner called one of its tools. An `act` that is accepted has no result until its plan has ended."""

    event: Literal["tool_call"] = "tool_call"
    tool: str
    arguments: str  # as JSON, cut short if it was over the limit
    result: str
    refused: bool = False
    note: str = ""  # that it asked to keep


class Observed(Event):
    """What an MCP client was shown when its plan had ended."""

    event: Literal["observation"] = "observation"
    text: str


class Dialogue(Event):
    """A conversation ended."""

    event: Literal["dialogue"] = "dialogue"
    conversation: Conversation


class Answered(Event):
    """The tree answered a question on screen."""

    event: Literal["answer"] = "answer"
    question: str
    choice: str


class BattleEnded(Event):
    """A battle ended."""

    event: Literal["battle"] = "battle"
    wild: bool
    foes: tuple[str, ...]
    result: Literal["won", "lost", "fled", "caught"]
    actions: tuple[str, ...]


class TurnChosen(Event):
    """The action of one turn of a battle, and the battler's reason for it."""

    event: Literal["turn"] = "turn"
    mine: str
    foe: str
    action: str
    reason: str  # empty if the battler gives none


class TacticChosen(Event):
    """A model chose how to attack, with `--battle model`."""

    event: Literal["tactic"] = "tactic"
    label: str  # empty where the model gave no usable answer, and the rules attack
    reason: str
    options: int


class WalkerReplaced(Event):
    """The policy stalled, and A* walks to the waypoint."""

    event: Literal["walker_fallback"] = "walker_fallback"
    area: str
    cell: tuple[int, int]
    waypoint: tuple[int, int]


class SkillStalled(Event):
    """The watchdog ended a skill that made no progress for its budget."""

    event: Literal["skill_stalled"] = "skill_stalled"
    skill: str
    frames: int
    screen: str  # what the screen showed, in words


class ModelCall(Event):
    """One request to a model and its reply, whether it worked or not.

    With a `parent`, the request began with that call's whole request and its reply, and `messages` followed.
    """

    event: Literal["model_call"] = "model_call"
    model: str
    address: str = ""
    settings: dict[str, Any] = {}  # of sampling and thinking, as the server took them
    id: str | None = None  # of a reply whose tool calls were taken
    parent: str | None = None
    earlier_characters: int = 0  # of the messages that the parent stands for
    messages: tuple[dict[str, Any], ...]
    tools: tuple[dict[str, Any], ...] = ()  # on offer; a call with a parent has the parent's
    image: str | None = None  # the screen that went with them, as a PNG in base64
    reply_schema: dict[str, Any]
    seed: int = 0
    thinking: str | None = None
    reply: str | None
    tool_calls: tuple[dict[str, str], ...] = ()  # each with `id`, `name` and `arguments`, which is JSON text
    reply_parts: tuple[dict[str, Any], ...] = ()  # their order and signatures, for the provider
    scores: dict[str, float] | None = None  # a local model's, as a probability for each option
    error: str | None = None
    seconds: float
    prompt_tokens: int | None = None  # None where the server did not say
    cached_tokens: int | None = None  # those of the prompt that came from the provider's cache
    reply_tokens: int | None = None
    cost: float | None = None  # US dollars


class ModelWait(Event):
    """A passing fault of a model's server. The game stands still until the next try."""

    event: Literal["model_wait"] = "model_wait"
    model: str
    cause: str
    seconds: float


class Remarked(Event):
    """Words for the planner, which its next prompts show."""

    event: Literal["remark"] = "remark"
    source: Literal["operator", "advisor", "ladder"]
    text: str


class IntentionChanged(Event):
    """The planner's intention was made or ended. "spent" means that it ran out of tries."""

    event: Literal["intention"] = "intention"
    change: Literal["made", "achieved", "dropped", "spent"]
    label: str
    reason: str = ""


class RungReached(Event):
    """The ladder escalated by one step."""

    event: Literal["rung"] = "rung"
    rung: Rung
    detail: str


class MilestoneReached(Event):
    """The player got the starter, a badge or the title."""

    event: Literal["milestone"] = "milestone"
    name: str


Recorder: TypeAlias = Callable[[Event], None]
