"""The quiz's questions, which are saved decision points of the bundled game, and their file format."""

import lzma
from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.snapshot import Snapshot
from ...envs.emulator.machine import Emulator
from ...executor.pathfinding.router import Router
from ...games.cartridge import load_cartridge
from ...planner.base import Briefing, Knowledge, Situation
from ...planner.memory.graph import world_id
from ...planner.memory.journal import Journal

BUNDLED = Path(__file__).parents[1] / "quiz.jsonl.xz"
MAX_BYTES = 256 << 20  # unpacked

QuestionKind: TypeAlias = Literal["clue", "recover", "upkeep"]


class QuizQuestion(BaseModel):
    """A planner's situation at one decision, and the subgoals that are right there.

    The menu and the prompt are not stored, so that a change to either shows in the score.
    """

    format_version: Literal[1] = 1
    world: int = Field(ge=0, lt=1 << 32)  # its seed
    world_id: str
    kind: QuestionKind
    knowledge: Literal[Knowledge.NONE, Knowledge.BACKBONE]
    snapshot: Snapshot
    journal: Journal
    right: tuple[str, ...] = ()  # the keys of the right subgoals

    def posed(self, seed: int) -> tuple[Briefing, Situation]:
        """The planner's inputs for this question. The seed shuffles the menu."""
        briefing, router = world_of(self.world, self.knowledge)
        if world_id(briefing.atlas) != self.world_id:
            raise BadInput(
                "The questions are from worlds that this version no longer generates: --make new ones."
            )
        seeded = Briefing(briefing.atlas, briefing.rulebook, briefing.goal, briefing.backbone, seed)
        return seeded, Situation(0, self.snapshot, router.survey(self.snapshot), self.journal)


@lru_cache(maxsize=32)
def world_of(seed: int, knowledge: Knowledge) -> tuple[Briefing, Router]:
    """The briefing and the router of one world of the bundled game.

    The router has the true gates under either knowledge, since a run would have learned them by then.
    """
    if knowledge is Knowledge.NONE:
        full, router = world_of(seed, Knowledge.BACKBONE)
        return full.limited_to(knowledge), router
    cartridge = load_cartridge(None, seed)
    with closing(Emulator(cartridge.image)) as emulator:
        briefing = Briefing.of(cartridge.adapter.make_game(cartridge.image, emulator, seed))
    return briefing, Router(briefing.atlas, briefing.backbone.gates)


def write_questions(path: Path, questions: Iterable[QuizQuestion]) -> None:
    with lzma.open(path, "xt", encoding="utf-8") as file:
        file.writelines(question.model_dump_json() + "\n" for question in questions)


def read_questions(path: Path) -> list[QuizQuestion]:
    try:
        with lzma.open(path) as file:
            data = file.read(MAX_BYTES + 1)
        if not 0 < len(data) <= MAX_BYTES:
            raise BadInput(f"{path} must hold some questions, and at most {MAX_BYTES >> 20} MiB unpacked.")
        return [QuizQuestion.model_validate_json(line) for line in data.splitlines()]
    except (OSError, EOFError, lzma.LZMAError, ValidationError) as error:
        raise BadInput(
            f"{path} is not a file that `tallgrass quiz --make` wrote ({type(error).__name__})."
        ) from None
