"""The distribution of Subgoal-v0's episodes. `gymnasium.make` and a curriculum stage set these fields."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ..ranges import ORDERED
from ..start_state_cache import Split
from .goals import KINDS, SIGHT, SkillKind

MOST_STEPS, MOST_WORLDS = 2 * SIGHT, 200

_World = Annotated[int, Field(ge=0, lt=1 << 32)]
_Steps = Annotated[int, Field(ge=1, le=MOST_STEPS)]
_Size = Annotated[int, Field(ge=1, le=6)]
_Kinds = Annotated[int, Field(ge=1, le=12)]


class SkillSettings(BaseModel):
    """Which skills are practised, in which game and areas, and how hard they are."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    goals: tuple[SkillKind, ...] = Field(default=KINDS, min_length=1)  # repeat one to sample it more often
    cartridge: Path | None = None  # None for the bundled game
    symbols: Path | None = None
    worlds: tuple[_World, ...] = Field(
        default=(0,), min_length=1, max_length=MOST_WORLDS
    )  # of the bundled game
    state: Path | None = None  # every scene starts from it, with its own party and bag
    until: str = "champion"  # otherwise scenes start from a playthrough up to this milestone
    split: Split = "train"
    areas: tuple[str, ...] = ()  # by id; none means all of the split
    distance: Annotated[tuple[_Steps, _Steps], ORDERED] = (
        2,
        MOST_STEPS,
    )  # to a tile, unless the way ends sooner
    party: Annotated[tuple[_Size, _Size], ORDERED] = (1, 6)
    items: Annotated[tuple[_Kinds, _Kinds], ORDERED] = (1, 10)  # kinds in the bag
