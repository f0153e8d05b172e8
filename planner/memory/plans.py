"""Plans of commands, and the record of how each went."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from ...bridge.events import Chooser, ToolCalled
from ...bridge.mechanics.battle_log import BattleLog
from ...bridge.orders import Orders
from ...bridge.outcomes import Conversation

MAX_COMMANDS = 40  # in a plan
KEPT_SUMMARIES = 500

# "refused" means that it never reached the game, and "ended" that `--feedback none` withholds the result.
CommandStatus: TypeAlias = Literal["done", "not needed", "failed", "refused", "ended"]


class Plan(BaseModel):
    """A planner's action: commands to carry out in turn, until one fails or there is news."""

    model_config = ConfigDict(frozen=True)

    commands: tuple[str, ...]
    reason: str = ""
    calls: tuple[ToolCalled, ...] = ()  # that led to it. They are logged, and notes kept, as it starts


class CommandReport(BaseModel):
    """How one command went, as far as the planner is told."""

    model_config = ConfigDict(frozen=True)

    command: str
    status: CommandStatus = "done"
    detail: str = ""
    changes: tuple[str, ...] = ()  # to the party, the bag and so on, in words
    heard: tuple[Conversation, ...] = ()
    addressed: tuple[str, ...] = ()  # the things that it spoke to on purpose
    teams_beaten: tuple[str, ...] = ()
    defeat: BattleLog | None = None


class PlanReport(BaseModel):
    """How one plan went."""

    model_config = ConfigDict(frozen=True)

    plan: Plan
    chosen_by: Chooser = "planner"
    commands: tuple[CommandReport, ...] = ()  # those that were begun
    news: str = ""  # that stopped it

    @property
    def summary(self) -> str:
        """One line, for a long run's memory."""
        parts = [
            one.command + ("" if one.status in ("done", "ended") else f" [{one.status}]")
            for one in self.commands
        ]
        problem = next((one.detail for one in self.commands if one.status in ("failed", "refused")), "")
        return f"{'; '.join(parts)}. {problem[:120]}".strip()


class PlanHistory(BaseModel):
    """What a planner of commands knows of its own plans."""

    model_config = ConfigDict(frozen=True)

    count: int = 0  # of the planner's plans that have started
    unread: tuple[PlanReport, ...] = ()  # its last plan, and any that others gave since
    summaries: tuple[str, ...] = ()  # of the plans before those, oldest first
    orders: Orders = Orders()
    evolved: dict[str, str] = {}  # for each species in the party, what it evolved from
