"""What every node of the tree shares. py-trees' blackboard is global to the process, so it is not used."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..bridge.controls import Direction, Routine
from ..bridge.events import Recorder
from ..bridge.game import Game, Machine
from ..bridge.layers import Tactics
from ..bridge.nuzlocke.game import NuzlockeGame
from ..bridge.outcomes import Cause
from ..bridge.snapshot import Snapshot
from ..bridge.subgoals import Evidence
from ..executor.battle.battlers import Battler
from ..executor.navigation.walkers import Walker
from ..executor.pathfinding.router import Router
from .state import Attempt, TreeState

PAUSE, MOST_DOUBTS = 20, 4  # frames for a scene that may not be over, and how often to grant them


@dataclass
class Blackboard:
    game: Game
    machine: Machine
    router: Router
    walker: Walker
    fallback: Walker | None
    battler: Battler
    record: Recorder
    tactics: Tactics | None = None
    memory: TreeState = field(default_factory=TreeState)
    routine: Routine[object] | None = None  # what this tick decided to do

    @property
    def bound(self) -> NuzlockeGame | None:
        """The game, if it is played by Nuzlocke rules."""
        return self.game if isinstance(self.game, NuzlockeGame) else None

    @property
    def owned(self) -> int:
        """How many creatures the player has, living or dead."""
        now = (self.bound.unmasked if self.bound else self.game).snapshot()
        return len(now.party) + len(now.stored)

    @property
    def now(self) -> Snapshot:
        return self.game.snapshot()

    @property
    def attempt(self) -> Attempt:
        assert self.memory.attempt is not None
        return self.memory.attempt

    @property
    def evidence(self) -> Evidence:
        attempt = self.attempt
        return Evidence(attempt.start, self.now, frozenset(attempt.spoke_with), attempt.vouched)

    def fail(self, cause: Cause, detail: str = "") -> Routine[None]:
        """The subgoal ends at the next tick on which the player is free, unless it has succeeded by then."""
        if self.attempt.failure is None:
            self.attempt.failure = cause, detail
        return self.game.idle(1)

    def doubt(self, cause: Cause, detail: str) -> Routine[None]:
        """Fails, after a few pauses: a game can hand back control for a moment in the middle of a scene."""
        self.attempt.doubts += 1
        return self.game.idle(PAUSE) if self.attempt.doubts <= MOST_DOUBTS else self.fail(cause, detail)

    def address(self, thing: str, direction: Direction, answers: Iterable[str] = ()) -> Routine[None]:
        self.memory.addressed, self.memory.answers = thing, list(answers)
        return self.game.interact(direction)

    def last_words(self) -> str:
        heard = self.attempt.conversations
        return f"{heard[-1].speaker}: {heard[-1].text}" if heard else ""
