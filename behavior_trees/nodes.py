"""The two kinds of leaf. Neither keeps anything between ticks, so any tick may pre-empt any subtree."""

from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ..bridge.controls import Routine
from .context import Context


class Check(Behaviour):
    def __init__(self, name: str, context: Context, test: Callable[[Context], bool]) -> None:
        super().__init__(name)
        self._context, self._test = context, test

    def update(self) -> Status:
        return Status.SUCCESS if self._test(self._context) else Status.FAILURE


class Act(Behaviour):
    """RUNNING when it has a routine for this tick, and FAILURE when it has nothing to do."""

    def __init__(
        self, name: str, context: Context, choose: Callable[[Context], Routine[object] | None]
    ) -> None:
        super().__init__(name)
        self._context, self._choose = context, choose

    def update(self) -> Status:
        self._context.routine = self._choose(self._context)
        return Status.FAILURE if self._context.routine is None else Status.RUNNING
