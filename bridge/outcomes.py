"""How a subgoal ended, why, and how much of that a planner is told. `attribution.py` finds the fault."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from .mechanics.battle_log import BattleLog
from .subgoals import Subgoal


class Layer(StrEnum):
    """A part of the agent that a failure can be charged to."""

    PLANNER = "planner"
    HAND_OFF = "hand-off"
    EXECUTOR = "executor"


class Cause(StrEnum):
    """Why a subgoal ended."""

    DONE = "done"
    NO_ROUTE = "no route"
    BLOCKED = "blocked"  # by someone or something that would not move
    TURNED_BACK = "turned back"
    LOST_BATTLE = "lost the battle"
    WORN_OUT = "worn out"  # the party grew too weak on the way; nothing is wrong with the subgoal
    NO_EFFECT = "no effect"  # it was carried out, and the game did not show the result
    STALLED = "stalled"  # there is a route, and the walker did not follow it
    OUT_OF_BUDGET = "out of budget"
    STALE = "stale"  # it no longer made sense when it arrived
    INVALID = "invalid"  # it names what does not exist, or what the player does not have


class Conversation(BaseModel):
    """All that was said from the first text box until the player was free again."""

    model_config = ConfigDict(frozen=True)

    speaker: str  # a name to show
    thing: str | None = None  # the speaker's id, where the game shows who it was
    area: str
    text: str
    question: str = ""  # the first that it asked, if any
    answer: str = ""
    other_answers: tuple[str, ...] = ()


class Outcome(BaseModel):
    """The tree's report on a subgoal that has ended."""

    model_config = ConfigDict(frozen=True)

    subgoal: Subgoal
    cause: Cause
    detail: str = ""  # in plain words: blocked by what, turned back by whom and with which words
    frames: int = 0
    conversations: tuple[Conversation, ...] = ()
    gained: tuple[str, ...] = ()  # facts that hold now and did not before
    foe_level: int | None = None  # of the creature that won, when a battle was lost
    defeat: BattleLog | None = None  # how that battle went
    teams_beaten: tuple[str, ...] = ()  # of the last few trainers, each as its species and levels
    # For attribution alone: these rest on what a planner may not know, so `feedback.told` leaves them out.
    unvouched: bool = False  # the subgoal's `until` only added to its usual test
    hopeless: bool = False  # the battle that was lost was all but unwinnable: see `odds.is_hopeless`

    @property
    def succeeded(self) -> bool:
        return self.cause is Cause.DONE


class Feedback(StrEnum):
    """The levels of `--feedback`."""

    FULL = "full"
    STATUS = "status"  # every failure reads as NO_EFFECT, and nothing that was said is passed on
    NONE = "none"


def told(outcome: Outcome, feedback: Feedback) -> Outcome | None:
    """The outcome as the planner gets it at this level of feedback, or None if it gets nothing."""
    if feedback is Feedback.STATUS:
        return Outcome(subgoal=outcome.subgoal, cause=Cause.DONE if outcome.succeeded else Cause.NO_EFFECT)
    if feedback is Feedback.NONE:
        return None
    # These would give away the backbone, and the part of a foe's team that never came out.
    return outcome.model_copy(update={"unvouched": False, "hopeless": False})
