"""The tree's runner, which is the `SubgoalExecutor` that the planner's side and the main loop see."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, BinaryIO

from py_trees.common import Status

from ..bridge.controls import Routine
from ..bridge.events import Recorder
from ..bridge.game import Game, Machine
from ..bridge.geography import Position
from ..bridge.io.user_code import require_json
from ..bridge.layers import AttackChooser
from ..bridge.orders import Orders
from ..bridge.outcomes import Cause, Outcome
from ..bridge.snapshot import Mode
from ..bridge.story import vouches
from ..bridge.subgoals import CustomSubgoal, GoTo, Subgoal
from ..bridge.validation import check_preconditions
from ..envs.frames import Frames
from ..executor.battle.battlers import Battler
from ..executor.navigation.walkers import Walker
from ..executor.pathfinding.router import Router
from ..executor.skills.policies import SkillPolicy
from .activities import skill_activity, unsettled_activity
from .blackboard import Blackboard, Round, ScreenAndPolicy
from .extensions import Extension, nearest_kind
from .frame_account import FrameAccount
from .observe import observe
from .rules import Rules
from .state import Attempt, TreeState
from .subgoals.manual import is_left_open
from .trace import TreeTrace
from .tree import build_tree
from .watchdog import play_skill

PRESS_CHOOSERS = ("policy", "tree", "choose", "press")
MOST_SKILLS = 16  # in one round; an added composite without memory could otherwise keep it going for ever


class TreeRunner:
    """Takes subgoals, ticks the tree, and yields the presses of the skills that its leaves start."""

    def __init__(
        self,
        game: Game,
        machine: Machine,
        router: Router,
        walker: Walker,
        fallback: Walker | None,
        battler: Battler,
        record: Recorder,
        with_reflexes: bool = True,
        rules: Rules | None = None,
        extension: Extension | None = None,
    ) -> None:
        rules = rules or Rules()
        self._extension = rules.extension + (extension or Extension())
        self.blackboard = Blackboard(
            game, machine, router, walker, fallback, rules.restrict(battler), record, rules
        )
        self.blackboard.state.presses = dict.fromkeys(PRESS_CHOOSERS, 0)
        self.root = build_tree(self.blackboard, self._extension, with_reflexes)

    @property
    def steps(self) -> dict[str, int]:
        """Steps on the map, by who chose them."""
        return dict(self.blackboard.state.steps)

    @property
    def presses(self) -> dict[str, int] | None:
        """Presses after the title screen, by who chose them."""
        presses = self.blackboard.state.presses
        return presses and dict(presses)

    @property
    def skill_endings(self) -> dict[str, dict[str, int]]:
        """How the skill policy's episodes ended, by skill."""
        return self.blackboard.state.skill_endings

    @property
    def frames(self) -> FrameAccount:
        """The frames that the tree has played. A battle or scene under way counts as if it ended now."""
        account = self.blackboard.state.frames.model_copy(deep=True)
        account.settle(unsettled_activity(self.blackboard), self.subgoal)
        return account

    @property
    def subgoal(self) -> Subgoal | None:
        attempt = self.blackboard.state.attempt
        return attempt and attempt.subgoal

    @property
    def ready(self) -> bool:
        blackboard = self.blackboard
        if blackboard.state.attempt is not None:
            return False
        if blackboard.game.mode() is Mode.FREE:
            return not blackboard.rules.delay_subgoals()
        return is_left_open(blackboard)

    @property
    def stuck(self) -> str | None:
        """The watchdog's reason why the run cannot go on."""
        return self.blackboard.state.stuck

    @property
    def stepping_from(self) -> Position | None:
        """Where the step that is under way began."""
        attempt = self.blackboard.state.attempt
        stride = attempt and attempt.journey.stride
        return stride and stride.start

    def set_tactics(self, tactics: AttackChooser | None) -> None:
        """Against trainers, the tactics choose the move whenever the battler attacks."""
        self.blackboard.tactics = tactics

    def set_skill_policy(self, policy: SkillPolicy, screen: Callable[[], Frames]) -> None:
        """The policy presses for every skill that has a goal for it. The game must be a `CursorGame`."""
        self.blackboard.skill_policy = ScreenAndPolicy(policy, screen)

    def log_to(self, file: BinaryIO) -> None:
        """Appends the nodes' statuses, and who presses, to an open tree.log."""
        trace, machine = TreeTrace(file, self.root), self.blackboard.machine
        self.blackboard.on_presser = lambda presser: trace.note(machine.frame, presser)

    def set_orders(self, orders: Orders) -> None:
        self.blackboard.state.orders = orders
        if orders.insist:
            self.blackboard.router.forget_refusals()

    def drop(self, why: str) -> None:
        """The subgoal in hand ends as stale when the player is next free, unless it has succeeded by then."""
        attempt = self.blackboard.state.attempt
        if attempt is not None and attempt.failure is None:
            attempt.failure = Cause.STALE, why

    def assign(self, subgoal: Subgoal) -> None:
        blackboard, game = self.blackboard, self.blackboard.game
        blackboard.refresh()
        observe(blackboard)  # what was said before belongs to no subgoal
        now = blackboard.now
        attempt = Attempt(subgoal=subgoal, began=blackboard.machine.frame, start=replace(now, altered={}))
        if subgoal.until:
            entries = (*game.story.backbone.deeds, *game.story.route)
            attempt.unvouched = not vouches(entries, subgoal, game.atlas, now.facts)
        if why := self._refusal(subgoal):
            attempt.failure = Cause.INVALID, why
        blackboard.state.attempt = attempt
        blackboard.state.answers = list(subgoal.answers) if isinstance(subgoal, GoTo) else []

    def take_outcome(self) -> Outcome | None:
        state = self.blackboard.state
        outcome = state.outcome
        if outcome is not None:
            state.outcome = None
        return outcome

    def tick(self) -> Routine[object]:
        """One round. Run every press that it yields, then call it again. Save only between rounds."""
        blackboard = self.blackboard
        blackboard.refresh()
        blackboard.round = Round()
        observe(blackboard)
        self.root.stop(Status.INVALID)
        self.root.tick_once()
        return self._play_round()

    def state(self) -> dict[str, Any]:
        require_json(self.blackboard.state.custom, "blackboard.state.custom")
        parts = {name: part.state() for name, part in self._parts().items()}
        return {"memory": self.blackboard.state.model_dump(mode="json"), **parts}

    def restore(self, state: dict[str, Any]) -> None:
        self.blackboard.state = TreeState.model_validate(state["memory"])
        for name, part in self._parts().items():
            part.restore(state[name])

    def _play_round(self) -> Routine[None]:
        blackboard, runs = self.blackboard, self.blackboard.round.runs
        while runs and not runs[-1].is_over and len(runs) <= MOST_SKILLS:
            began, activity = blackboard.machine.frame, skill_activity(blackboard, runs[-1].skill)
            try:
                yield from play_skill(blackboard, runs[-1])
            finally:  # the budget or an operator may cut the round short
                blackboard.state.frames.add(blackboard.machine.frame - began, activity, self.subgoal)
            self.root.tick_once()

    def _refusal(self, subgoal: Subgoal) -> str | None:
        blackboard, game = self.blackboard, self.blackboard.game
        if isinstance(subgoal, CustomSubgoal) and not nearest_kind(type(subgoal), self._extension.kinds):
            return (
                f"The tree has no subtree for {subgoal.kind!r}. Mark a function with "
                f"@subgoal_kind({type(subgoal).__name__}), and name its module with --extend."
            )
        unmet = check_preconditions(subgoal, blackboard.now, game.atlas, game.rulebook)
        return unmet.detail if unmet else blackboard.rules.refuse(subgoal)

    def _parts(self) -> dict[str, Any]:
        blackboard = self.blackboard
        parts = {"router": blackboard.router, "walker": blackboard.walker, "battler": blackboard.battler}
        parts |= {"skill_policy": blackboard.skill_policy.policy} if blackboard.skill_policy else {}
        return parts | ({"fallback": blackboard.fallback} if blackboard.fallback else {})
