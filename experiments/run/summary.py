"""The agent's part of summary.json."""

from collections.abc import Sequence
from typing import Any

from ...bridge.events import ModelCall
from ..agent import Agent
from .records import usage_fields


def agent_fields(agent: Agent, frames: int, dropped_calls: Sequence[ModelCall]) -> dict[str, Any]:
    """The fields of a `Summary` that say which layer did what."""
    planner_runner, steps, nuzlocke_game = agent.planner_runner, dict(agent.tree.steps), agent.nuzlocke_game
    usage = planner_runner.usage.model_copy()
    for call in dropped_calls:
        usage.add(call)
    account = agent.tree.frames
    return {
        "frames_by_activity": account.by_activity(frames),
        "frames_by_subgoal": account.by_subgoal(frames),
        "planner_wait_frames": planner_runner.wait_frames,
        "interface": planner_runner.models.interface,
        **usage_fields(usage),
        "dropped_calls": len(dropped_calls),
        "tool_calls": planner_runner.tool_calls,
        "commands": planner_runner.commands,
        "failed_lines": planner_runner.failed_lines,
        "rungs": planner_runner.rungs,
        "decisions": dict(planner_runner.decisions),
        "attacks": planner_runner.battle_planner.attacks if planner_runner.battle_planner else {},
        "steps": steps,
        "presses": agent.tree.presses,
        "skill_endings": agent.tree.skill_endings,
        "policy_share": share(steps["policy"], steps["fallback"]),
        "nuzlocke": nuzlocke_game and nuzlocke_game.referee.ledger.tally,
        "overruled": nuzlocke_game.overruled if nuzlocke_game else {},
    }


def share(part: int, rest: int) -> float | None:
    """`part` as a fraction of both, or None if both are 0."""
    return part / (part + rest) if part + rest else None
