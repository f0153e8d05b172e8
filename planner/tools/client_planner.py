"""The planner of `tallgrass mcp`."""

from typing import Any

from ...bridge.outcomes import Outcome
from ..base import Plan, Situation

MCP = "mcp"


class ClientPlanner:
    """Holds the plan that an MCP client has given. While it has none, the game waits."""

    def __init__(self) -> None:
        self.plan: Plan | None = None

    def decide(self, situation: Situation) -> Plan | None:
        plan, self.plan = self.plan, None
        return plan

    def observe(self, outcome: Outcome) -> None:
        """Does nothing: the client reads the plan's report."""

    def state(self) -> dict[str, Any]:
        return {"plan": self.plan and self.plan.model_dump(mode="json")}

    def restore(self, state: dict[str, Any]) -> None:
        self.plan = state["plan"] and Plan.model_validate(state["plan"])
