"""The decorator over each branch that is added above the subgoal's."""

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.decorators import Decorator

from ..bridge.io.errors import BadInput
from ..bridge.snapshot import Mode
from .blackboard import Blackboard


class AddedBranch(Decorator):
    """A decorator that ends the round if its child used a skill, and is otherwise passed over.

    It never fails, since the root would then fail in every round. The child's `fail` goes to the subgoal.
    """

    def __init__(self, blackboard: Blackboard, child: Behaviour) -> None:
        super().__init__(f"added: {child.name}", child)
        self._blackboard, self._runs_before = blackboard, 0

    def initialise(self) -> None:
        self._runs_before = len(self._blackboard.round.runs)

    def update(self) -> Status:
        blackboard = self._blackboard
        runs = blackboard.round.runs[self._runs_before :]
        if blackboard.round.failure and all(run.is_over for run in runs):
            self._fail_subgoal()
            if blackboard.now.mode is Mode.FREE:
                return Status.SUCCESS  # so the subgoal ends in this round, even if the child would go on
        return Status.RUNNING if runs else Status.SUCCESS

    def _fail_subgoal(self) -> None:
        this_round, attempt = self._blackboard.round, self._blackboard.state.attempt
        failure, this_round.failure = this_round.failure, None
        assert failure is not None
        if attempt is None:
            raise BadInput(
                f"The branch {self.decorated.name!r} called blackboard.fail with no subgoal in hand. "
                'Test blackboard.state.attempt first, or use @branch("subgoal").'
            )
        attempt.failure = attempt.failure or (failure.cause, failure.detail)
