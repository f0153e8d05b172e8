"""A language model as the `--planner`, through either interface."""

from collections.abc import Awaitable

from ...bridge.outcomes import Outcome
from ..base import Decision, Plan, Situation
from .menu_planner import LLMMenuPlanner
from .pool import ModelPool
from .tool_planner import LLMToolPlanner


class LLMPlanner:
    """The planner with tools or the one with the menu, as the pool's `interface` says.

    That is settled by a call to the model, which is made only once the whole agent could be assembled.
    """

    def __init__(self, models: ModelPool, with_tools: LLMToolPlanner, with_menu: LLMMenuPlanner) -> None:
        self._models, self._with_tools, self._with_menu = models, with_tools, with_menu
        self.state, self.restore = with_tools.state, with_tools.restore  # the menu has no state

    @property
    def _planner(self) -> LLMToolPlanner | LLMMenuPlanner:
        return self._with_tools if self._models.interface == "tools" else self._with_menu

    @property
    def plans_ahead(self) -> bool:
        return self._planner.plans_ahead

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision | Plan] | None:
        return self._planner.decide(situation)

    def observe(self, outcome: Outcome) -> None:
        self._planner.observe(outcome)
