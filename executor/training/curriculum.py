"""The schema of a curriculum file: the stages of training, and the exam (held-out evaluation) after each."""

import math
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from ...bridge.io.errors import BadInput
from ...envs.battle.scenarios import BattleSettings
from ...envs.navigation.grid_tasks import GridSettings
from ...envs.skills.observation import ObservationKind
from ...envs.skills.settings import SkillSettings

SHIPPED_CURRICULA = {
    "navigate": Path(__file__).parents[1] / "navigation" / "curriculum.toml",
    "battle": Path(__file__).parents[1] / "battle" / "curriculum.toml",
    "skills": Path(__file__).parents[1] / "skills" / "curriculum.toml",
}
MAX_CHARACTERS = 100_000
MAX_ROUND_STEPS = 1 << 19  # in a round of PPO, all of which is held in memory
_TASK_SETTINGS = {"navigate": GridSettings, "battle": BattleSettings, "skills": SkillSettings}

Tasks = TypeVar("Tasks", bound=BaseModel)
Share = Annotated[float, Field(ge=0, le=1)]
_DEFAULTS: Any = Field(default_factory=dict, validate_default=True)
# Left out of a dump while it is unset, so that checkpoints from before the key still match.
_UNSET: Any = Field(default=None, exclude_if=lambda value: value is None)


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class CurriculumStage(_Table):
    """The keys that every stage has."""

    name: str
    rounds: PositiveInt  # a checkpoint follows each
    promote_at: Share | None = None  # the stage ends as soon as a trial has this success rate, and must
    trial: PositiveInt = 200  # episodes
    rehearsal: float = Field(default=0.0, ge=0, lt=1)  # the share of episodes taken from earlier stages


class SupervisedStage(CurriculumStage, Generic[Tasks]):
    """The keys of a stage that learns from a teacher's labels."""

    tasks: Tasks = _DEFAULTS
    episodes: int = Field(default=512, ge=1, le=20_000)  # drawn afresh for each round
    updates: PositiveInt = 100  # in a round
    batch: int = Field(default=32, ge=1, le=4096)
    learning_rate: PositiveFloat = 0.02  # falls to zero over the stage

    def rate_at(self, round_number: int, update: int) -> float:
        """The learning rate for an update, with cosine decay over the stage."""
        return self.rate_after((round_number + update / self.updates) / self.rounds)

    def rate_after(self, share: float) -> float:
        """The learning rate once this share of its cosine decay has passed."""
        return self.learning_rate * (1 + math.cos(math.pi * share)) / 2


class ImitationStage(SupervisedStage[Tasks], Generic[Tasks]):
    """A stage of behaviour cloning from a scripted teacher: exact search, or the rule battler."""

    method: Literal["imitation"]


class DAggerStage(SupervisedStage[Tasks], Generic[Tasks]):
    """A stage of DAgger: the policy plays, and search or the expert labels the states that it reaches."""

    method: Literal["dagger"]
    nodes: int = Field(default=600, ge=1, le=1_000_000)  # that search spends on a label

    def rate_at(self, round_number: int, update: int) -> float:
        """The rate decays over each round, so that the last round's labels count as much as the first's."""
        return self.rate_after(update / self.updates)


class RewardStage(CurriculumStage):
    """The keys of a stage that runs PPO: its hyperparameters."""

    envs: int = Field(default=32, ge=1, le=4096)
    steps: int = Field(default=64, ge=2)  # of each environment in a round
    epochs: PositiveInt = 2
    batch: int = Field(default=256, ge=2)  # steps
    learning_rate: PositiveFloat = 1e-4
    gae_lambda: Share = 0.95
    entropy: NonNegativeFloat = 0.0
    anneal: bool = False  # the learning rate and the entropy bonus fall to zero over the stage

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.envs * self.steps > MAX_ROUND_STEPS:
            raise ValueError(
                f"envs times steps should be at most {MAX_ROUND_STEPS:,}; give more rounds instead"
            )
        return self


class PPOStage(RewardStage, Generic[Tasks]):
    """A stage of PPO on generated tasks."""

    method: Literal["ppo"]
    tasks: Tasks = _DEFAULTS
    algorithm: str | None = _UNSET  # for skills, an on-policy MODULE:CLASS in place of PPO


class DrillStage(RewardStage):
    """A stage of PPO on the walks or battles that failed in earlier playthroughs."""

    method: Literal["drill"]
    runs: tuple[Path, ...] = Field(min_length=1)  # from the curriculum's folder


class Exam(_Table, Generic[Tasks]):
    """The held-out evaluation that follows each stage."""

    episodes: PositiveInt = 500
    success_rate: Share = 0.0  # the goal, after the last stage
    tasks: Tasks = _DEFAULTS


class Curriculum(_Table, Generic[Tasks]):
    """A whole curriculum file. `Tasks` is the type of its `tasks` tables, which depends on the policy."""

    format_version: Literal[1] = 1
    policy: Literal["navigate", "battle", "skills"]
    observation: ObservationKind | None = _UNSET  # for skills; pixels by default
    extractor: str | None = _UNSET  # for skills, an SB3 feature extractor as MODULE:CLASS
    seed: NonNegativeInt = 0
    stages: tuple[
        Annotated[
            ImitationStage[Tasks] | DAggerStage[Tasks] | PPOStage[Tasks] | DrillStage,
            Field(discriminator="method"),
        ],
        ...,
    ] = Field(min_length=1)
    exam: Exam[Tasks] = _DEFAULTS

    @model_validator(mode="after")
    def _suits_the_policy(self) -> Self:
        methods = {stage.method for stage in self.stages}
        if self.policy == "navigate" and "dagger" in methods:
            raise ValueError("the method dagger is for the battle policy and for skills; give imitation")
        if self.policy == "skills" and "drill" in methods:
            raise ValueError("the method drill is for walking and battles; give ppo or dagger")
        named = (
            self.observation,
            self.extractor,
            *(getattr(stage, "algorithm", None) for stage in self.stages),
        )
        if self.policy != "skills" and any(named):
            raise ValueError('observation, extractor and algorithm are for policy = "skills"')
        return self


def parse_curriculum(table: dict[str, Any]) -> Curriculum[Any]:
    """Validates a curriculum that is given as a dictionary. Raises pydantic's ValidationError."""
    kind: Any = Curriculum
    return kind[_TASK_SETTINGS.get(str(table.get("policy")), GridSettings)].model_validate(table)


def with_files(curriculum: Curriculum[Any], home: Path, cartridge: Path | None = None) -> Curriculum[Any]:
    """A curriculum of skills with its paths counted from `home`, and any `cartridge` in place of its own."""
    if curriculum.policy != "skills":
        if cartridge:
            raise BadInput('--cartridge is for a curriculum with policy = "skills".')
        return curriculum

    def placed(key: str, path: Path | None) -> Path | None:
        if cartridge and key == "cartridge":
            return cartridge.expanduser().absolute()
        return path and home.absolute() / path.expanduser()

    return _with_paths(curriculum, placed)


def without_folders(curriculum: Curriculum[Any]) -> Curriculum[Any]:
    """The curriculum as a policy file records it: files by name alone, since users share policies."""
    is_skills = curriculum.policy == "skills"
    return _with_paths(curriculum, lambda _, path: path and Path(path.name)) if is_skills else curriculum


def _with_paths(
    curriculum: Curriculum[Any], change: Callable[[str, Path | None], Path | None]
) -> Curriculum[Any]:
    def changed(part: Any) -> Any:
        paths = {key: change(key, getattr(part.tasks, key)) for key in ("cartridge", "symbols", "state")}
        files = {key: path for key, path in paths.items() if path}
        return part.model_copy(update={"tasks": part.tasks.model_copy(update=files)})

    return curriculum.model_copy(
        update={"stages": tuple(map(changed, curriculum.stages)), "exam": changed(curriculum.exam)}
    )


def load_curriculum(path: Path) -> Curriculum[Any]:
    """Reads a curriculum file. A mistake raises `BadInput` that names the key or shows the line."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise BadInput(f"The curriculum {path} is over {MAX_CHARACTERS:,} characters long.")
        return parse_curriculum(_parse_toml(text, path))
    except OSError as error:
        shipped = " and ".join(map(str, SHIPPED_CURRICULA.values()))
        raise BadInput(
            f"Cannot read the curriculum {path}: {error.strerror}. Shipped are {shipped}."
        ) from error
    except UnicodeDecodeError as error:
        raise BadInput(f"The curriculum {path} is not TOML in UTF-8: {error}") from error
    except ValidationError as error:
        # A list with one bad entry is also reported as too short, which it is not.
        faults = [fault for fault in error.errors() if fault["type"] != "too_short" or not fault["input"]]
        # What `tasks` may hold depends on the policy, so a wrong one makes every other complaint doubtful.
        faults = [fault for fault in faults if fault["loc"] == ("policy",)] or faults
        lines = "".join(f"\n  {'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)
        raise BadInput(f"The curriculum {path} has mistakes:{lines}") from error


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise BadInput(f"The curriculum {path} is nested too deeply.") from None
    except ValueError as error:
        # As ASCII, which shows up a no-break space or a curly quote from a web page.
        place, lines = re.search(r"at line (\d+)", str(error)), text.split("\n")
        line = f"\n  {lines[int(place[1]) - 1][:120]!a}" if place else ""
        raise BadInput(f"The curriculum {path} is not TOML in UTF-8: {error}{line}") from error
