"""The blackboard: what all nodes share. py-trees' own is global to the process, so it is not used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, cast

from ..bridge.events import Recorder
from ..bridge.game import Game, GlancingGame, Machine
from ..bridge.layers import AttackChooser
from ..bridge.outcomes import Cause
from ..bridge.snapshot import BattleAction, Glance, Snapshot
from ..bridge.subgoals import Evidence
from ..envs.frames import Frames
from ..executor.battle.battlers import Battler
from ..executor.navigation.walkers import Walker
from ..executor.pathfinding.router import Router
from ..executor.skills.policies import SkillPolicy
from .state import Attempt, Stride, TreeState

if TYPE_CHECKING:
    from ..executor.pathfinding.segments import PathSegment, SegmentWindow
    from .navigation.routing import Destination, Route
    from .rules import Rules
    from .skills.base import Skill


class Failure(NamedTuple):
    """Why a subgoal cannot go on."""

    cause: Cause
    detail: str
    may_pass: bool = False  # a game can hand back control for a moment in the middle of a scene


@dataclass
class SkillRun:
    """A skill that a leaf has started. The runner plays its routine and fills in the result."""

    skill: "Skill"
    before: Snapshot
    is_over: bool = False
    refused: bool = False  # by the game, or the routine gave up, or the watchdog ended it


@dataclass
class Round:
    """What nodes pass to each other during one pass through the tree. None of it is saved."""

    runs: list[SkillRun] = field(default_factory=list)
    failure: Failure | None = None
    battle_action: BattleAction | None = None
    destination: "Destination | None" = None
    route: "Route | None" = None
    missed_step: Stride | None = None
    supply: "Skill | None" = None
    segment: "PathSegment | None" = None
    window: "SegmentWindow | None" = None
    policy_is_pressing: bool = False


class ScreenAndPolicy(NamedTuple):
    """A policy that presses the buttons of skills, and the source of its screens."""

    policy: SkillPolicy
    screen: Callable[[], Frames]


@dataclass
class Blackboard:
    """The game, the executor's parts, and the tree's state. Every node's function is given it."""

    game: Game
    machine: Machine
    router: Router
    walker: Walker
    fallback: Walker | None
    battler: Battler
    record: Recorder
    rules: "Rules"
    tactics: AttackChooser | None = None
    skill_policy: ScreenAndPolicy | None = None
    presser: str | None = None  # who chooses the buttons: `policy`, `operator`, or a skill's `chooser`
    on_presser: Callable[[str], None] = field(default=lambda _: None)  # as a skill begins, or changes hands
    state: TreeState = field(default_factory=TreeState)
    round: Round = field(default_factory=Round)
    _snapshot: Snapshot | None = None

    @property
    def now(self) -> Snapshot:
        """What the game shows at this frame."""
        if self._snapshot is None:
            self._snapshot = self.game.snapshot()
        return self._snapshot

    def glance(self) -> Glance | Snapshot:
        """The mode, the position and the actors of `now`, which some games read for less."""
        return cast(GlancingGame, self.game).glance() if hasattr(self.game, "glance") else self.now

    def note_presser(self, presser: str) -> None:
        self.presser = presser
        self.on_presser(presser)

    def refresh(self) -> None:
        """Makes `now` read the game again. The runner calls it after every press."""
        self._snapshot = None

    @property
    def attempt(self) -> Attempt:
        """The subgoal in hand, with its progress. Only for nodes that run while there is one."""
        assert self.state.attempt is not None
        return self.state.attempt

    @property
    def evidence(self) -> Evidence:
        attempt = self.attempt
        return Evidence(
            attempt.start, self.now, frozenset(attempt.spoke_with), attempt.vouched, attempt.pressed
        )

    def fail(self, cause: Cause, detail: str = "", may_pass: bool = False) -> None:
        """Fails the calling `Action`, and with it the subgoal. If it `may_pass`, the tree pauses first."""
        self.round.failure = Failure(cause, detail, may_pass)

    def last_words(self) -> str:
        heard = self.attempt.conversations
        return f"{heard[-1].speaker}: {heard[-1].text}" if heard else ""
