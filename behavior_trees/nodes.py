"""The two kinds of leaf. Neither keeps anything between ticks, so any tick may pre-empt any subtree."""

from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ..bridge.controls import Routine
from .blackboard import Blackboard


class Condition(Behaviour):
    def __init__(self, name: str, context: Blackboard, test: Callable[[Blackboard], bool]) -> None:
        super().__init__(name)
        self._context, self._test = context, test

    def update(self) -> Status:
        return Status.SUCCESS if self._test(self._context) else Status.FAILURE


class Action(Behaviour):
    """RUNNING when it has a routine for this tick, and FAILURE when it has nothing to do."""

    def __init__(
        self, name: str, context: Blackboard, choose: Callable[[Blackboard], Routine[object] | None]
    ) -> None:
        super().__init__(name)
        self._context, self._choose = context, choose

    def update(self) -> Status:
        self._context.routine = self._choose(self._context)
        return Status.FAILURE if self._context.routine is None else Status.RUNNING
