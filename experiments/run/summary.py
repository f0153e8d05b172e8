"""The agent's part of summary.json."""

from typing import Any

from ..agent import Agent
from .records import usage_fields


def agent_fields(agent: Agent) -> dict[str, Any]:
    """The fields of a `Summary` that say which layer did what."""
    planner_runner, steps, bound = agent.planner_runner, dict(agent.tree.steps), agent.bound
    return {
        "planner_wait_frames": planner_runner.wait_frames,
        **usage_fields(planner_runner.usage),
        "rungs": planner_runner.rungs,
        "decisions": dict(planner_runner.decisions),
        "attacks": planner_runner.battle_planner.attacks if planner_runner.battle_planner else {},
        "steps": steps,
        "policy_share": share(steps["policy"], steps["fallback"]),
        "nuzlocke": bound and bound.referee.ledger.tally,
        "overruled": bound.overruled if bound else {},
    }


def share(part: int, rest: int) -> float | None:
    """`part` as a fraction of both, or None if both are 0."""
    return part / (part + rest) if part + rest else None
