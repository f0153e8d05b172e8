"""How much of an outcome the planner is told."""

from enum import StrEnum

from .outcomes import Cause, Outcome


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
