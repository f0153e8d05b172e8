"""The interface of a planner: what it is given, and what it gives back."""

from collections.abc import Awaitable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from ..bridge.events import Chooser
from ..bridge.layers import Reach
from ..bridge.outcomes import Outcome
from ..bridge.snapshot import Snapshot
from ..bridge.subgoals import Subgoal
from .knowledge import Briefing, Knowledge
from .memory.journal import Journal
from .memory.plans import Plan, PlanHistory
from .runtime.ladder import Ladder

__all__ = ["Briefing", "Decision", "Knowledge", "NoDecision", "Plan", "Planner", "Situation"]


@dataclass(frozen=True)
class Situation:
    """A planner's observation: the game and the run's memory at one decision.

    When a planner is asked ahead of need, all of it is predicted, as if the running subgoal had worked.
    """

    frame: int
    snapshot: Snapshot
    reach: Reach
    journal: Journal = field(default_factory=Journal)
    ladder: Ladder = field(default_factory=Ladder)
    screen: bytes | None = None  # a PNG, with --screenshots
    plans: PlanHistory = field(default_factory=PlanHistory)  # for a planner that gives commands

    def with_plans(self, plans: PlanHistory) -> "Situation":
        return replace(self, plans=plans)


@dataclass(frozen=True)
class Decision:
    """A planner's action: the next subgoal, and why it was chosen."""

    subgoal: Subgoal
    reason: str
    chosen_by: Chooser = "planner"
    options: int | None = None  # how many there were to choose from
    note: str = ""  # for the knowledge graph, marked as the model's own
    avoid_trainers: bool = False  # as the standing order, for this subgoal


class NoDecision(Exception):
    """Raised by `Planner.decide` to hand the decision to the fallback and say why."""


class Planner(Protocol):
    """A high-level policy, which chooses the next subgoal.

    It is asked when the player is free and has nothing to do. One with a true `plans_ahead` attribute is also
    asked about predicted situations, which hides its latency.
    """

    def decide(self, situation: Situation) -> Decision | Plan | Awaitable[Decision | Plan | None] | None:
        """The next subgoal, a plan of commands, or None to hand the decision to the fallback.

        A slow planner returns an awaitable. That runs on another thread while the game goes on, and may be
        cancelled, so it should touch nothing that `observe` changes.
        """
        ...

    def observe(self, outcome: Outcome) -> None:
        """Takes the outcome of every subgoal, whoever chose it, as far as `--feedback` allows."""
        ...

    def state(self) -> dict[str, Any]:
        """All that `restore` needs, as JSON values."""
        ...

    def restore(self, state: dict[str, Any]) -> None: ...
