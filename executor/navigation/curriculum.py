"""A curriculum: the stages of training, and the exam that follows each."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from ...bridge.errors import BadInput
from ...envs.grid_tasks import GridSettings

SHIPPED_CURRICULUM = Path(__file__).with_name("curriculum.toml")


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Stage(_Table):
    name: str
    rounds: PositiveInt  # a checkpoint follows each
    grids: GridSettings = GridSettings()


class ImitationStage(_Stage):
    method: Literal["imitation"]
    windows: PositiveInt = 512  # drawn afresh for each round
    updates: PositiveInt = 100  # in a round
    batch: PositiveInt = 32  # windows
    learning_rate: PositiveFloat = 0.02  # falls to zero over the stage


class PPOStage(_Stage):
    method: Literal["ppo"]
    envs: PositiveInt = 32
    steps: int = Field(default=64, ge=2)  # of each environment in a round
    epochs: PositiveInt = 2
    batch: int = Field(default=256, ge=2)  # steps
    learning_rate: PositiveFloat = 1e-4


Stage = Annotated[ImitationStage | PPOStage, Field(discriminator="method")]


class Exam(_Table):
    episodes: PositiveInt = 500
    success_rate: float = Field(default=0.0, ge=0, le=1)  # the goal, after the last stage
    grids: GridSettings = GridSettings()


class Curriculum(_Table):
    policy: Literal["navigate"]
    seed: NonNegativeInt = 0
    stages: tuple[Stage, ...] = Field(min_length=1)
    exam: Exam = Exam()


def load_curriculum(path: Path) -> Curriculum:
    try:
        return Curriculum.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise BadInput(
            f"Cannot read the curriculum {path}: {error.strerror}. The shipped one is {SHIPPED_CURRICULUM}."
        ) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"The curriculum {path} is not TOML in UTF-8: {error}") from error
    except ValidationError as error:
        # A list with one bad entry is also reported as too short, which it is not.
        faults = [fault for fault in error.errors() if fault["type"] != "too_short" or not fault["input"]]
        lines = "".join(f"\n  {'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)
        raise BadInput(f"The curriculum {path} has mistakes:{lines}") from error
