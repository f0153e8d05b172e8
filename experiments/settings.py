"""Everything that decides a playthrough. The names are the options of `tallgrass play`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ..bridge.io.errors import BadInput
from ..bridge.nuzlocke.clauses import USUAL_CLAUSES, parse_clauses, spell_clauses
from ..bridge.snapshot import MILESTONES
from ..planner.llm.config import REPLAY, ReplyTokens, Temperature, Thinking, model_file

DEFAULT_MAX_FRAMES = 21_600_000  # about 100 hours of game time
MAX_LATENCY = 216_000  # about an hour
FLAT = "flat:"  # before the spec of a baseline that presses each button itself
BATTLERS = ("rules", "learned", "model", "random")

Knowledge = Literal["backbone", "none", "guide"]
Fallback = Literal["none", "explorer"]
Feedback = Literal["full", "status", "none"]
Clock = Literal["fast", "realtime", "pause"]
Rate = Annotated[float, Field(ge=0, le=1)]
Rules = Literal["normal", "nuzlocke"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    cartridge: Path | None = None  # None for the bundled game
    symbols: Path | None = None  # a hack's symbol file
    planner: str = "explorer"
    planner_timeout: Annotated[float, Field(gt=0, le=3600)] = 120.0  # the first call loads the model
    planner_fallback: Fallback = "none"
    temperature: Temperature | None = None  # these three: None for the model file's, or what suits the model
    thinking: Thinking | None = None
    reply_tokens: ReplyTokens | None = None
    knowledge: Knowledge = "backbone"
    guide: Path | None = None
    memory: Path | None = None
    advisor: str | None = None
    advisor_calls: Annotated[int, Field(ge=0)] = 20
    prompts: Path | None = None
    prompt_tokens: Annotated[int, Field(ge=100, le=16_000)] = 600
    screenshots: bool = False
    max_calls: Annotated[int, Field(gt=0)] | None = None
    max_tokens: Annotated[int, Field(gt=0)] | None = None
    executor: str = "learned"
    no_fallback: bool = False
    battle: str = "rules"
    no_reflexes: bool = False
    feedback: Feedback = "full"
    no_journal: bool = False
    no_intentions: bool = False
    no_ladder: bool = False
    clock: Clock = "fast"
    latency: int | Literal["measured"] = "measured"
    rules: Rules = "normal"
    clauses: str = USUAL_CLAUSES
    until: str = "champion"
    seed: Annotated[int, Field(ge=0, lt=1 << 32)] = 0
    max_frames: Annotated[int, Field(gt=0)] = DEFAULT_MAX_FRAMES
    state: Path | None = None
    wrong_plans: Rate = 0.0
    hopeless_plans: Rate = 0.0
    lose_plans: Rate = 0.0
    fail_subgoals: Rate = 0.0
    drop_presses: Rate = 0.0

    @classmethod
    def parse(cls, **options: Any) -> Self:
        """Like the constructor, but a mistake is a BadInput that names the option."""
        try:
            return cls(**options)
        except ValidationError as error:
            first = error.errors()[0]
            option = str(first["loc"][0]).replace("_", "-")
            reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise BadInput(f"--{option} cannot be {first['input']!r}: {reason}.") from None

    @field_validator("cartridge", "symbols", "state", "guide", "memory", "prompts")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        """A run may be resumed from any folder."""
        return path and path.expanduser().absolute()

    @field_validator("planner", "advisor")
    @classmethod
    def _absolute_in_spec(cls, spec: str | None) -> str | None:
        if spec and spec.startswith(REPLAY):
            return f"{REPLAY}{Path(spec.removeprefix(REPLAY)).expanduser().absolute()}"
        if spec and (path := model_file(spec.removeprefix(FLAT))):
            return f"{FLAT * spec.startswith(FLAT)}model:{path.absolute()}"
        return spec

    @field_validator("executor")
    @classmethod
    def _absolute_policy(cls, spec: str) -> str:
        return spec if spec in ("learned", "astar", "random") else str(Path(spec).expanduser().absolute())

    @field_validator("battle")
    @classmethod
    def _absolute_battle_policy(cls, spec: str) -> str:
        return spec if spec in BATTLERS else str(Path(spec).expanduser().absolute())

    @field_validator("latency", mode="before")
    @classmethod
    def _frames_or_measured(cls, latency: object) -> object:
        if latency == "measured" or (str(latency).isdecimal() and int(str(latency)) <= MAX_LATENCY):
            return latency
        raise ValueError(f"it should be 'measured' or a number of frames up to {MAX_LATENCY}")

    @field_validator("clauses")
    @classmethod
    def _known_clauses(cls, clauses: str) -> str:
        return spell_clauses(parse_clauses(clauses))

    @field_validator("until")
    @classmethod
    def _milestone(cls, until: str) -> str:
        if until not in MILESTONES:
            raise ValueError(f"it should be one of {', '.join(MILESTONES)}")
        return until
