"""`replay:RUN` for a run whose replies cannot be matched to prompts: it repeats what was decided.

That is a run that an MCP client played, or one whose model was shown another version of the menu.
"""

import json
from collections.abc import Awaitable, Iterator
from pathlib import Path
from typing import Any

from ...bridge.events import PlanChosen, SubgoalChosen, SubgoalEnded
from ...bridge.io.errors import BadInput
from ..base import Briefing, Decision, NoDecision, Plan, Situation
from ..journal_planner import JournalPlanner
from ..llm.errors import BadReply
from ..local.spec import is_local
from ..options.listing import MENU_VERSION
from ..tools.client_planner import MCP


class RecordedPlanner(JournalPlanner):
    """Gives the recorded plans in order, or the subgoal that was chosen on each turn."""

    def __init__(self, briefing: Briefing, run: Path, has_plans: bool, may_fall_back: bool) -> None:
        super().__init__(briefing)
        self._run, self.has_plans, self._may_fall_back = run, has_plans, may_fall_back
        try:
            self._answers = list(_plans(run) if has_plans else _decisions(run))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BadInput(f"The events of {run} cannot be read ({type(error).__name__}).") from None

    def decide(self, situation: Situation) -> Decision | Plan | Awaitable[Decision]:
        turn = situation.plans.count if self.has_plans else situation.journal.turn
        return self._answers[turn] if turn < len(self._answers) else self._run_out()

    async def _run_out(self) -> Decision:
        """It fails only when its answer is needed, since it may have been asked ahead."""
        why = f"The replay of {self._run.name} has no more decisions"
        raise NoDecision(why) if self._may_fall_back else BadReply(f"{why}.")


def recorded_planner(run: Path, briefing: Briefing, may_fall_back: bool) -> RecordedPlanner | None:
    """None for a run whose model's replies can be replayed."""
    try:
        manifest = json.loads((run / "run.json").read_bytes())
        settings, version = manifest["settings"], manifest.get("menu_version", 1)
        is_mcp, seed = settings["planner"] == MCP, settings["seed"]
    except (OSError, ValueError, KeyError, TypeError):
        return None  # the replay of replies says what is wrong with it
    if not is_mcp and (version == MENU_VERSION or not any(_events(run, "model_call"))):
        return None
    if seed != briefing.seed:
        raise BadInput(f"{run} was played with --seed {seed}. Give that run's own options.")
    return RecordedPlanner(briefing, run, is_mcp, may_fall_back)


def was_local(run: Path, option: str) -> bool:
    """Whether the run's `planner` or `advisor` was a local model, which has prompts of its own."""
    try:
        return is_local(json.loads((run / "run.json").read_bytes())["settings"][option] or "")
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _events(run: Path, *kinds: str) -> Iterator[dict[str, Any]]:
    starts = tuple(f'{{"event": "{kind}"'.encode() for kind in kinds)
    with (run / "events.jsonl").open("rb") as lines:
        # A killed run may end in half a line.
        yield from (json.loads(line) for line in lines if line.startswith(starts) and line.endswith(b"\n"))


def _plans(run: Path) -> Iterator[Plan]:
    for chosen in map(PlanChosen.model_validate, _events(run, "plan")):
        if chosen.chosen_by == "planner":
            yield Plan(commands=chosen.commands, reason=chosen.reason)


def _decisions(run: Path) -> Iterator[Decision]:
    """One for each turn. A plan that was stale when it arrived has an outcome, and no `subgoal` event."""
    is_running = False
    for event in _events(run, "subgoal", "outcome"):
        if event["event"] == "subgoal":
            chosen = SubgoalChosen.model_validate(event)
            yield Decision(
                chosen.subgoal,
                chosen.reason,
                chosen.chosen_by,
                chosen.options,
                avoid_trainers=chosen.avoid_trainers,
            )
        elif not is_running:
            yield Decision(SubgoalEnded.model_validate(event).outcome.subgoal, "")
        is_running = event["event"] == "subgoal"
