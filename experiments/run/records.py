"""The documents in a run folder. A change that older code would misread needs a new version."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ...bridge.events import Event
from ...bridge.ledger import Tally
from ...planner.config import Interface
from ...planner.llm.config import ModelConfig
from ...planner.llm.errors import ModelError, ServerError
from ...planner.llm.usage import Usage
from ..settings import Settings

RunOutcome = Literal["reached", "budget", "stuck", "lost", "stopped", "failed"]
ModelStop = Literal["server", "reply"]  # the server kept failing, or the replies stayed unusable


class Record(BaseModel):
    """The base class of JSON documents that carry their format's version."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1


class Recording(BaseModel):
    """The source of a run's presses, when a person played or a log was imported."""

    model_config = ConfigDict(frozen=True)

    source: Literal["window", "inputs.csv", "replay"]
    player: str = ""  # as they named themselves
    sound: bool = False  # it only repeats with sound emulated, as it was recorded


class CodeChange(BaseModel):
    """A user's module, or a shipped policy, that was different when the run was resumed.

    Its later hash is in `code_sha256` or `policy_sha256`.
    """

    model_config = ConfigDict(frozen=True)

    frame: int  # from which the changed code played
    module: str
    sha256_before: str | None  # None for a module that was new


class Manifest(Record):
    """run.json: what a run was made with. It also holds the logs' versions, which they have no room for."""

    inputs_version: Literal[1] = 1
    events_version: Literal[1] = 1
    checksums_version: Literal[1] = 1
    started: str
    game: str
    settings: Settings
    cartridge_sha1: str
    policy_sha256: dict[str, str]  # by the option that chose the policy
    code_sha256: dict[str, str] | None = None  # of the user's source files, by module; None in older runs
    code_changes: tuple[CodeChange, ...] = ()
    libraries: dict[str, str]
    recording: Recording | None = None
    models: dict[str, ModelConfig] = {}  # by the option that chose the model
    # The one that the planner's model has. `auto` is left only by a run that was stopped during its check.
    interface: Interface | None = None
    model_stops: dict[ModelStop, int] = {}  # how often the run was resumed after each
    menu_version: int = 1  # replies to another version's prompts cannot be replayed; its decisions can
    start_wait_frames: int = 0  # idle at the start, so that the seed changes a saved game's luck


class Summary(Record):
    """summary.json: a run's result. It describes the game at the last row of inputs.csv."""

    game: str
    outcome: RunOutcome
    error: str | None = None  # why the run is stuck or failed, or what a cap or a model ended it with
    stopped_by: ModelStop | None = None
    out_of_commands: bool = False  # it stopped after the last line of `commands:FILE`
    frames: int
    frames_by_activity: dict[str, int] = {}  # each adds up to `frames`, or is empty where no tree played
    frames_by_subgoal: dict[str, int] = {}
    wall_seconds: float
    setup_seconds: float  # the part of `wall_seconds` before the first frame of each play or resume
    planner_wait_frames: int
    interface: Interface | None = None  # of the planner's model
    model_calls: int
    dropped_calls: int = 0  # those of them that a resume went back on
    model_tokens: dict[str, int | None] = {}  # of prompts, and of replies; None if a server did not say
    model_cost: float | None = None  # US dollars; None without prices or usage
    model_seconds: float = 0.0  # of all calls together
    tool_calls: dict[str, int] = {}  # by tool, refused ones included
    commands: dict[str, int] = {}  # those that ended, by status
    failed_lines: list[str] = []  # of `commands:FILE`, each with the reason
    lookups: dict[str, int] = {}  # passages of the guide that were shown, by whose they are
    rungs: dict[str, int] = {}  # how often each rung of the ladder was reached
    milestones: dict[str, int]
    decisions: dict[str, int]
    attacks: dict[str, int] = {}  # on trainers under --battle model, by who chose the move
    steps: dict[str, int]
    presses: dict[str, int] | None = None  # after the title screen, by who chose them
    skill_endings: dict[str, dict[str, int]] = {}  # how a skill policy's episodes ended, by skill
    policy_share: float | None
    on_time_share: float | None  # under the realtime clock
    wram_sha256: str
    interventions: dict[str, int] = {}  # an operator's orders, by kind
    assisted: bool = False  # any of them could have changed the play
    nuzlocke: Tally | None = None
    overruled: dict[str, int] = {}  # how often each mask of the Nuzlocke rules acted


def planner_share(decisions: Mapping[str, int]) -> float | None:
    """The planner's share of the decisions. A forced one, which no planner was asked for, is nobody's."""
    free = sum(count for chooser, count in decisions.items() if chooser != "forced")
    return decisions.get("planner", 0) / free if free else None


def model_stop(error: ModelError) -> ModelStop:
    """A summary's `stopped_by`, for the error that stopped the run."""
    return "server" if isinstance(error, ServerError) else "reply"


def usage_fields(usage: Usage) -> dict[str, Any]:
    """A summary's fields on models."""
    return {
        "model_calls": usage.calls,
        "model_tokens": usage.tokens_by_part,
        "model_cost": usage.cost,
        "model_seconds": round(usage.seconds, 3),
        "lookups": usage.lookups,
    }


class Checkpoint(Record):
    """All that a run needs to resume, beside the emulator's state. The defaults are a run's start."""

    frame: int = 0
    held: tuple[str, ...] = ()
    inputs_bytes: int = 0
    events_bytes: int = 0
    keyframes_bytes: int = 0
    tree_bytes: int = 0
    wall_seconds: float = 0.0
    setup_seconds: float = 0.0
    scene_frames: int = 0  # of a scene under way in the start state, which put off `start_wait_frames`
    frames_on_time: int = 0
    frames_late: int = 0
    milestones: dict[str, int] = {}
    interventions: dict[str, int] = {}
    agent: dict[str, Any] = {}


class RunResumed(Event):
    """The event that marks where a run went on from a checkpoint."""

    event: Literal["resumed"] = "resumed"


class RunEnded(Event):
    """The event that marks where a run ended or was stopped."""

    event: Literal["ended"] = "ended"
    outcome: RunOutcome
    traceback: str | None = None
