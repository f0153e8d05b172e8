"""The tree, and the `bridge.layers.Performer` around it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence

from ..bridge.controls import Routine
from ..bridge.events import Recorder
from ..bridge.game import Game, Machine
from ..bridge.geography import Position
from ..bridge.layers import Tactics
from ..bridge.nuzlocke.game import NuzlockeGame
from ..bridge.outcomes import Cause, Outcome
from ..bridge.snapshot import Mode
from ..bridge.story import vouches
from ..bridge.subgoals import GoTo, Subgoal
from ..executor.battle.battlers import Battler
from ..executor.navigation.walkers import Walker
from ..executor.pathfinding.router import Router
from . import duties, errands, hunting, reflexes
from .blackboard import Blackboard
from .masks import NuzlockeBattler, rule_violation
from .nodes import Action, Condition
from .observe import notice
from .state import Attempt, TreeState
from .termination import conclude, objection

Step: TypeAlias = Callable[[Blackboard], Routine[object] | None]

IDLE = 4  # frames

_REFLEXES: tuple[Step, ...] = (
    reflexes.read_on,
    reflexes.fight,
    reflexes.learn_move,
    reflexes.answer,
    errands.deal,
    reflexes.close_menu,
    reflexes.start_game,
)
_NO_REFLEXES: tuple[Step, ...] = (errands.deal, reflexes.start_game, reflexes.press_blindly)
_SUBTREES: dict[tuple[str, ...], tuple[Step, ...]] = {
    ("talk_to", "pick_up", "heal", "buy", "sell"): (errands.see_no_effect, errands.go_there, errands.talk),
    ("go_to",): (errands.see_no_effect, errands.go_there),
    ("train", "catch"): (errands.see_no_effect, hunting.go_hunting, hunting.pace),
    ("use",): (errands.see_no_effect, errands.go_there, errands.use),
    ("lead", "discard", "deposit", "withdraw"): (errands.see_no_effect, errands.go_there, errands.arrange),
}


def idle(context: Blackboard) -> Routine[None]:
    return context.game.idle(IDLE)


def build_tree(context: Blackboard, with_reflexes: bool = True) -> Behaviour:
    """No node has memory: the first, from the top, that has something to do gets the tick."""

    def acts(*steps: Step) -> list[Behaviour]:
        return [Action(step.__name__.replace("_", " "), context, step) for step in steps]

    def subtree(kinds: tuple[str, ...], steps: tuple[Step, ...]) -> Behaviour:
        name = ", ".join(kinds)
        check = Condition(f"is it {name}?", context, lambda context: context.attempt.subgoal.kind in kinds)
        return Sequence(name, False, [check, Selector("carry it out", False, acts(*steps))])

    opening = acts(conclude, duties.bury) if context.bound else acts(conclude)
    pursuit = Selector("pursue it", False, [*opening, *(subtree(*entry) for entry in _SUBTREES.items())])
    in_hand = Condition("is there a subgoal?", context, lambda context: context.memory.attempt is not None)
    first = acts(*(_REFLEXES if with_reflexes else _NO_REFLEXES))
    first += acts(duties.keep_order, duties.stave_off_poison) if context.bound else []
    return Selector("play", False, [*first, Sequence("subgoal", False, [in_hand, pursuit]), *acts(idle)])


class TreeRunner:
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
    ) -> None:
        battler = NuzlockeBattler(battler, game) if isinstance(game, NuzlockeGame) else battler
        self._context = Blackboard(game, machine, router, walker, fallback, battler, record)
        self.root = build_tree(self._context, with_reflexes)

    @property
    def steps(self) -> dict[str, int]:
        return dict(self._context.memory.steps)

    @property
    def subgoal(self) -> Subgoal | None:
        attempt = self._context.memory.attempt
        return attempt and attempt.subgoal

    @property
    def ready(self) -> bool:
        context = self._context
        idle = context.memory.attempt is None and context.game.mode() is Mode.FREE
        return idle and not (context.bound and context.bound.misplaced())

    @property
    def stepping_from(self) -> Position | None:
        """Where the step that is under way began."""
        attempt = self._context.memory.attempt
        stride = attempt and attempt.journey.stride
        return stride and stride.start

    def set_tactics(self, tactics: Tactics | None) -> None:
        """Against trainers, they choose the move whenever the battler attacks."""
        self._context.tactics = tactics

    def drop(self, why: str) -> None:
        """The subgoal in hand ends as stale when the player is next free, unless it has succeeded by then."""
        attempt = self._context.memory.attempt
        if attempt is not None and attempt.failure is None:
            attempt.failure = Cause.STALE, why

    def assign(self, subgoal: Subgoal) -> None:
        context = self._context
        notice(context)  # what was said before belongs to no subgoal
        now = context.now
        attempt = Attempt(subgoal=subgoal, began=context.machine.frame, start=replace(now, altered={}))
        if subgoal.until:
            entries = (*context.game.story.backbone.deeds, *context.game.story.route)
            attempt.unvouched = not vouches(entries, subgoal, context.game.atlas, now.facts)
        if why := objection(subgoal, context.game, now):
            attempt.failure = Cause.INVALID, why
        elif context.bound and (why := rule_violation(subgoal, context.bound)):
            attempt.failure = Cause.INVALID, why
            context.bound.overrule("subgoal", why)
        context.memory.attempt = attempt
        context.memory.answers = list(subgoal.answers) if isinstance(subgoal, GoTo) else []

    def take_outcome(self) -> Outcome | None:
        memory = self._context.memory
        outcome = memory.outcome
        if outcome is not None:
            memory.outcome = None
        return outcome

    def tick(self) -> Routine[object]:
        """Run every press that it yields, then tick again."""
        context = self._context
        notice(context)
        self.root.tick_once()
        assert context.routine is not None
        return context.routine

    def _parts(self) -> dict[str, Any]:
        context = self._context
        parts = {"router": context.router, "walker": context.walker, "battler": context.battler}
        return parts | ({"fallback": context.fallback} if context.fallback else {})

    def state(self) -> dict[str, Any]:
        parts = {name: part.state() for name, part in self._parts().items()}
        return {"memory": self._context.memory.model_dump(mode="json"), **parts}

    def restore(self, state: dict[str, Any]) -> None:
        self._context.memory = TreeState.model_validate(state["memory"])
        for name, part in self._parts().items():
            part.restore(state[name])
