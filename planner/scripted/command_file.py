"""`commands:FILE`: a planner that gives the commands of a text file in turn."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from ...bridge.io.errors import BadInput
from ...bridge.io.user_text import read_user_text
from ...bridge.orders import Orders
from ...bridge.outcomes import Cause, Outcome
from ...bridge.subgoals import Catch, Train
from ..base import Briefing, Plan, Situation
from ..commands.grammar import CommandError, parse
from ..commands.standing_orders import changed_orders

MAX_BYTES = 1 << 20
MOST_MISTAKES = 10  # lines that a refusal names
_COMMENT = re.compile(r"^\s*#.*|#(?![0-9]).*")  # `#2` after a name tells namesakes apart


class ScriptLine(NamedTuple):
    """A command, and its line's number in the file."""

    number: int
    text: str
    is_manual: bool  # `choose` or `press`


def read_commands(path: Path, has_custom_options: bool = False) -> list[ScriptLine]:
    """Raises BadInput for a line that is no command, unless it could be the label of a user's option."""
    lines, mistakes = list[ScriptLine](), list[str]()
    for number, line in enumerate(read_user_text(path, MAX_BYTES).splitlines(), 1):
        if text := _COMMENT.sub("", line).strip():
            try:
                if (command := parse(text)).verb == "orders":
                    changed_orders(Orders(), command.what, None)
                lines.append(ScriptLine(number, text, command.verb in ("choose", "press")))
            except CommandError as error:
                if not has_custom_options:
                    mistakes.append(f"Line {number} of {path}: {error}")
                lines.append(ScriptLine(number, text, False))
        if len(mistakes) == MOST_MISTAKES:
            break
    if mistakes:
        raise BadInput(" ".join(mistakes))
    if not lines:
        raise BadInput(f"{path} has no command.")
    return lines


class CommandFilePlanner:
    """Gives each line as a plan, together with any `choose` and `press` that follow it.

    After a failure it goes on with the next. A command that a weak party broke off is given again.
    """

    def __init__(self, briefing: Briefing, path: Path) -> None:
        self._path, self._lines = path, read_commands(path, bool(briefing.option_sources))
        self._given = self._next = 0  # the places of the last plan's first line, and of the line after it
        self._plans, self._worn_out = 0, False
        self.failures: list[str] = []

    def ending(self, situation: Situation) -> str | None:
        """What to tell the user, once the last command has ended."""
        self._take_in(situation)
        if self._next < len(self._lines):
            return None
        return f"The last command of {self._path.name} has ended."

    def decide(self, situation: Situation) -> Plan:
        self._take_in(situation)
        self._given, lines = self._next, self._lines
        end = next((at for at in range(self._given + 1, len(lines)) if not lines[at].is_manual), len(lines))
        commands = tuple(line.text for line in lines[self._given : end])
        return Plan(commands=commands, reason=f"Line {lines[self._given].number} of {self._path.name}.")

    def _take_in(self, situation: Situation) -> None:
        """Moves past the last plan, once it has run."""
        if situation.plans.count == self._plans:
            return
        report = next(one for one in situation.plans.unread if one.chosen_by == "planner")
        self._plans, self._next = situation.plans.count, self._given + len(report.commands) - self._worn_out
        for line, result in zip(self._lines[self._given : self._next], report.commands, strict=False):
            if result.status in ("failed", "refused"):
                self.failures.append(f"Line {line.number} ({line.text}): {result.detail}")
        self._worn_out = False

    def observe(self, outcome: Outcome) -> None:
        self._worn_out = outcome.cause is Cause.WORN_OUT and not isinstance(outcome.subgoal, Train | Catch)

    def state(self) -> dict[str, Any]:
        place = {"given": self._given, "next": self._next, "plans": self._plans}
        return place | {"worn_out": self._worn_out, "failures": list(self.failures), "done": self._done()}

    def restore(self, state: dict[str, Any]) -> None:
        self._given, self._next, self._plans = state["given"], state["next"], state["plans"]
        self._worn_out, self.failures = state["worn_out"], state["failures"]
        if self._done() != state["done"]:
            raise BadInput(
                f"The first {len(state['done'])} commands of {self._path} were given already, "
                "and have changed. Only add to its end, or start a new run."
            )

    def _done(self) -> list[str]:
        return [line.text for line in self._lines[: max(self._next, self._given + bool(self._plans))]]
