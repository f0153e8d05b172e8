"""The planner's options, and the `Help` annotation. `experiments.settings.Settings` adds the other layers'.

A field here is all that an option needs: it becomes an option of `tallgrass play`, a key of `Settings` and of
study files, and an entry of run.json.
"""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ..bridge.io.errors import bad_option
from .llm.config import ModelConfig, ReplyTokens, Temperature, Thinking, load_config

MAX_LATENCY = 216_000  # frames; about an hour

Interface: TypeAlias = Literal["auto", "tools", "menu"]


class HelpGroup(StrEnum):
    """The headings of `--help`, in order."""

    GAME = "Game and goal"
    PLANNER = "Planner (chooses subgoals)"
    MODELS = "Language models"
    TREE = "Behaviour tree (carries subgoals out)"
    EXECUTOR = "Executor (walks and fights)"
    TIMING = "Timing"
    FAULTS = "Injected faults, each a rate from 0 to 1"


@dataclass(frozen=True)
class Help:
    """How `--help` shows the field that it annotates. A switch or a choice needs no `metavar`."""

    group: HelpGroup
    text: str
    metavar: str | None = None


class ModelOptions(BaseModel):
    """The options that apply to every language model of a run."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    interface: Annotated[
        Interface,
        Help(
            HelpGroup.MODELS,
            "How the planner's model plays. tools: it gives plans of commands, looks things up and keeps "
            "notes. menu: it picks one ready command. auto: tools if it can call them.",
        ),
    ] = "auto"
    # Two minutes, since the first call also loads the model.
    planner_timeout: Annotated[
        float, Field(gt=0, le=3600), Help(HelpGroup.MODELS, "The time limit for one model call.", "SECONDS")
    ] = 120.0
    planner_fallback: Annotated[
        Literal["none", "explorer"],
        Help(HelpGroup.MODELS, "Who decides when a model gives no usable reply. With none, the run stops."),
    ] = "none"
    # These three override a model file.
    temperature: Annotated[
        Temperature | None,
        Help(HelpGroup.MODELS, "The sampling temperature. By default, what suits the model.", "T"),
    ] = None
    thinking: Annotated[
        Thinking | None, Help(HelpGroup.MODELS, "How much the model reasons before it answers.")
    ] = None
    reply_tokens: Annotated[
        ReplyTokens | None, Help(HelpGroup.MODELS, "The most tokens in one reply, reasoning included.", "N")
    ] = None
    prompts: Annotated[
        Path | None, Help(HelpGroup.MODELS, "A folder of prompt files that replace the shipped ones.", "DIR")
    ] = None
    prompt_tokens: Annotated[
        int,
        Field(ge=100, le=16_000),
        Help(
            HelpGroup.MODELS, "The tokens of a menu's prompt: 600 suits small models, 2000 large ones.", "N"
        ),
    ] = 600
    # The default and a reply fit in a context of 32,768 tokens, which many local models have.
    context_tokens: Annotated[
        int,
        Field(ge=4000, le=1_000_000),
        Help(
            HelpGroup.MODELS, "The most tokens in a request with tools. Older turns give way to a recap.", "N"
        ),
    ] = 30_000
    screenshots: Annotated[bool, Help(HelpGroup.MODELS, "Show the screen to a model with vision.")] = False
    max_calls: Annotated[
        int | None, Field(gt=0), Help(HelpGroup.MODELS, "End the run after N model calls in all.", "N")
    ] = None
    max_tokens: Annotated[
        int | None, Field(gt=0), Help(HelpGroup.MODELS, "End the run after N tokens in all.", "N")
    ] = None

    @classmethod
    def parse(cls, **options: Any) -> Self:
        """Like the constructor, but a mistake is a BadInput that names the option."""
        try:
            return cls(**options)
        except ValidationError as error:
            raise bad_option(error) from None

    def config(self, spec: str) -> ModelConfig:
        """The model that a spec names, with these options applied to it."""
        sampling = {name: getattr(self, name) for name in ("temperature", "thinking", "reply_tokens")}
        return load_config(spec, **sampling)


class PlannerOptions(ModelOptions):
    """All the options that the planner's layer reads."""

    planner: Annotated[
        str,
        Help(
            HelpGroup.PLANNER,
            "Who chooses subgoals. Scripted: explorer (rules), walkthrough (knows the route), random or "
            "hints (follows the menu's tags). A model: local (the shipped small one, which needs no server), "
            "local:NAME_OR_FOLDER, ollama:MODEL (at OLLAMA_HOST), openai:MODEL (at "
            "OPENAI_BASE_URL), anthropic:MODEL or model:FILE.toml. Also replay:RUN (a run's recorded "
            "replies), commands:FILE (a command a line) and your own MODULE:CLASS.",
            "SPEC",
        ),
    ] = "explorer"
    knowledge: Annotated[
        Literal["backbone", "none", "guide"],
        Help(
            HelpGroup.PLANNER,
            "What the planner is told. backbone: the game's quests and what each needs. none: only the map "
            "and what it sees. guide: the backbone, and passages from notes on the game.",
        ),
    ] = "backbone"
    guide: Annotated[
        Path | None, Help(HelpGroup.PLANNER, "Your own .txt and .md notes, for --knowledge guide.", "DIR")
    ] = None
    memory: Annotated[
        Path | None,
        Help(HelpGroup.PLANNER, "A knowledge graph that keeps what was learned for later runs.", "FILE"),
    ] = None
    advisor: Annotated[
        str | None,
        Help(HelpGroup.PLANNER, "A second planner, asked when the first makes no progress.", "SPEC"),
    ] = None
    advisor_calls: Annotated[
        int, Field(ge=0), Help(HelpGroup.PLANNER, "How often the advisor may be asked.", "N")
    ] = 20
    feedback: Annotated[
        Literal["full", "status", "none"],
        Help(
            HelpGroup.PLANNER,
            "What the planner is told when a subgoal ends: the cause and all that was said, only success or "
            "failure, or nothing.",
        ),
    ] = "full"
    no_journal: Annotated[
        bool, Help(HelpGroup.PLANNER, "No episodic memory: the planner forgets what it tried, saw and heard.")
    ] = False
    no_intentions: Annotated[
        bool, Help(HelpGroup.PLANNER, "The planner keeps no longer-term goal from one decision to the next.")
    ] = False
    no_ladder: Annotated[
        bool, Help(HelpGroup.PLANNER, "No escalation: a planner that makes no progress gets no extra help.")
    ] = False
    no_prefetch: Annotated[
        bool, Help(HelpGroup.PLANNER, "The planner is not asked ahead, so the agent idles while it thinks.")
    ] = False
    # The planner's layer reads it for `model`.
    battle: Annotated[
        str,
        Help(
            HelpGroup.EXECUTOR,
            "Who chooses battle actions: learned (the shipped policy), search (looks ahead in the "
            "simulator), rules, model (the planner's model picks attacks), random, a policy file or "
            "MODULE:CLASS. By default learned, and search under --rules nuzlocke.",
            "SPEC",
        ),
    ] = "learned"
    clock: Annotated[
        Literal["fast", "realtime", "pause"],
        Help(
            HelpGroup.TIMING,
            "fast: full speed, and the planner's thinking time is charged in frames. realtime: 59.73 frames "
            "a second. pause: the game waits while the planner thinks.",
        ),
    ] = "fast"
    latency: Annotated[
        int | Literal["measured"],
        Help(
            HelpGroup.TIMING,
            "The frames between asking for a plan and getting it. A fixed number makes runs repeatable.",
            "measured|FRAMES",
        ),
    ] = "measured"
    seed: Annotated[
        int,
        Field(ge=0, lt=1 << 32),
        Help(HelpGroup.GAME, "Picks the bundled game's world, the starter and all random choices.", "N"),
    ] = 0

    @field_validator("latency", mode="before")
    @classmethod
    def _frames_or_measured(cls, latency: object) -> object:
        if latency == "measured" or (str(latency).isdecimal() and int(str(latency)) <= MAX_LATENCY):
            return latency
        raise ValueError(f"it should be 'measured' or a number of frames up to {MAX_LATENCY}")
