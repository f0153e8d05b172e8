"""The schema of evaluation.json. Errors are mean squared pixel errors, with black 0 and white 1."""

from typing import Literal

from pydantic import BaseModel


class KindScore(BaseModel):
    """One-step scores for one kind of outcome, from a real context."""

    count: int
    accuracy: float | None  # by the reader, on the model's still; None for a kind that it cannot name
    reader_accuracy: float | None  # on real stills
    head_accuracy: float
    error: float
    copy_last_error: float


class RolloutScore(BaseModel):
    """Means over all the steps of some rollouts."""

    error: float
    copy_last_error: float  # of the last real still that the model was given
    consequences_right: float | None  # over presses, not over kinds


class BreakingPoint(BaseModel):
    """The kind of outcome whose accuracy falls below the threshold at the shortest horizon."""

    kind: str
    horizon: int
    accuracy: float


class RoundTripScore(BaseModel):
    """Scores for going through a door and back with no correction: a test of the model's memory."""

    count: int
    came_back: float  # the reader saw a new scene on the way back
    same_place: float  # and took it for the real one
    error_going: float
    error_back: float
    error_back_one_still: float


class ContextScore(BaseModel):
    """Scores for one length of context."""

    outcome_accuracy: float
    error: dict[str, float]  # by horizon


class WorldModelReport(BaseModel):
    """The whole report of `world-model evaluate`."""

    format_version: Literal[1] = 1
    game: str
    held_out_worlds: list[int]  # without any, maps were held out
    parameters: int
    euler_steps: int
    outcome_accuracy: float  # the mean over the scored kinds that the data has
    reader_accuracy: float
    missing_kinds: list[str]
    kinds: dict[str, KindScore]
    rollouts: int
    error: dict[str, float]  # by horizon, like the next two
    copy_last_error: dict[str, float]
    unbroken: dict[str, float]  # the share of rollouts with no wrong consequence yet
    accuracy_by_horizon: dict[str, dict[str, float]]  # by kind
    breaks_first: BreakingPoint | None
    corrections: dict[str, RolloutScore]  # by interval
    door_and_back: dict[str, RoundTripScore]  # by the presses from one door to the other
    context: dict[str, ContextScore]  # by the number of stills given
    predictions_per_second: float
    threads: int
