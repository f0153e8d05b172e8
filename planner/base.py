"""What a planner is given, and what it gives back."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Protocol

from ..bridge.creatures import Rulebook
from ..bridge.events import Chooser
from ..bridge.facts import has
from ..bridge.game import Game
from ..bridge.geography import Atlas
from ..bridge.layers import Reach
from ..bridge.outcomes import Outcome
from ..bridge.snapshot import Snapshot
from ..bridge.story import Backbone
from ..bridge.subgoals import Subgoal
from .memory.guide import Guide
from .memory.journal import Journal
from .runtime.ladder import Ladder


class Knowledge(StrEnum):
    BACKBONE = "backbone"
    NONE = "none"  # geography, and what this run saw and heard
    GUIDE = "guide"  # the backbone, and look-ups in notes on the game


@dataclass(frozen=True)
class Briefing:
    """What is fixed for a run. It never holds the reference route."""

    atlas: Atlas
    rulebook: Rulebook
    goal: str
    backbone: Backbone = field(default_factory=Backbone)  # empty with Knowledge.NONE
    seed: int = 0
    guide: Guide | None = None  # only with Knowledge.GUIDE

    @classmethod
    def of(
        cls, game: Game, knowledge: Knowledge = Knowledge.BACKBONE, seed: int = 0, guide: Guide | None = None
    ) -> "Briefing":
        backbone = Backbone() if knowledge is Knowledge.NONE else game.story.backbone
        return cls(game.atlas, game.rulebook, game.story.goal, backbone, seed, guide)

    @cached_property
    def awaited(self) -> frozenset[str]:
        """The facts on which some deed or some way depends."""
        backbone, atlas, rulebook = self.backbone, self.atlas, self.rulebook
        conditions = [entry.needs for entry in (*backbone.deeds, *backbone.gates, *atlas.levers)]
        for area in atlas.areas.values():
            conditions += [link.needs for link in area.links]
            conditions += [
                (*door.open_when, *(door.opener.needs if door.opener else ())) for door in area.doors
            ]
        teachers = [
            has(item.name)
            for item in rulebook.items.values()
            if item.teaches and rulebook.moves[item.teaches].ability
        ]
        return frozenset(term for condition in (*conditions, teachers) for term in condition)


@dataclass(frozen=True)
class Situation:
    """One moment at which to decide. Asked ahead of need, all of it is as if the last subgoal had worked."""

    frame: int
    snapshot: Snapshot
    reach: Reach
    journal: Journal = field(default_factory=Journal)
    ladder: Ladder = field(default_factory=Ladder)
    screen: bytes | None = None  # a PNG, with --screenshots


@dataclass(frozen=True)
class Decision:
    subgoal: Subgoal
    reason: str
    chosen_by: Chooser = "planner"
    options: int | None = None  # how many there were to choose from
    note: str = ""  # for the knowledge graph, marked as the model's own


class NoDecision(Exception):
    """Raised by `Planner.decide` to hand the decision to the fallback and say why."""


class Planner(Protocol):
    """A planner with a true `plans_ahead` attribute is also asked about predicted situations.

    Any other is asked only when the player is free and has nothing to do.
    """

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision | None] | None:
        """None hands the decision to the fallback.

        A slow planner returns an awaitable. That runs on another thread while the game goes on, and may be
        cancelled, so it should touch nothing that `observe` changes.
        """
        ...

    def observe(self, outcome: Outcome) -> None:
        """Of every subgoal, whoever chose it, as far as `--feedback` allows."""
        ...

    def state(self) -> dict[str, Any]:
        """All that `restore` needs, as JSON values."""
        ...

    def restore(self, state: dict[str, Any]) -> None: ...
