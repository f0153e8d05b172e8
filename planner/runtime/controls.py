"""An operator's controls over a `PlannerRunner`, and the status that a display shows of it."""

from typing import Any

from ...bridge.events import Remarked
from ...bridge.io.errors import BadInput
from ...bridge.subgoals import Subgoal
from .runner import PlannerRunner
from .stuck_detector import StuckDetector

MAX_REMARK = 500  # characters
LEADS_SHOWN = 8


def nudge(runner: PlannerRunner, text: str) -> None:
    """Adds the operator's words to the prompts. A plan asked for without them is withdrawn."""
    if not 0 < len(text := " ".join(text.split())) <= MAX_REMARK:
        raise BadInput(f"A nudge has 1 to {MAX_REMARK} characters.")
    runner.record(runner.current.remark(Remarked(source="operator", text=text)))
    runner.interrupt("The operator has spoken.")


def answer_help(runner: PlannerRunner, text: str) -> None:
    """A nudge that closes the request for help, and gives the planner time to act on it."""
    nudge(runner, text)
    state = runner.current
    state.ladder = state.ladder.model_copy(update={"help": None, "setbacks": 0, "rung": None})
    state.standstill = StuckDetector(progress=state.standstill.progress)


def give_command(runner: PlannerRunner, order: Subgoal | str) -> None:
    """Runs the operator's subgoal or command next, in place of any plan that has not ended."""
    state = runner.current
    state.command, state.typed_command = (None, order) if isinstance(order, str) else (order, None)
    runner.interrupt("The operator gave a command.")


def planner_status(runner: PlannerRunner) -> dict[str, Any]:
    """JSON for a display. It reads nothing from the game, and has no effect on the run."""
    state = runner.current
    return {
        "thinking": runner.is_thinking,
        "waiting": runner.models.outage.message,
        "rung": state.ladder.rung,
        "leads": [lead.summary for lead in runner.leads[:LEADS_SHOWN]],
        "help": state.ladder.help,
        "calls": runner.usage.calls,
        "tokens": runner.usage.tokens,
    }
