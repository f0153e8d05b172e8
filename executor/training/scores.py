"""Scoring a policy against the classical baseline, on the same episodes."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

# Training's seeds are all below 2**32.
FIRST_EXAM_SEED, FIRST_TRIAL_SEED = 2**40, 2**41


class EpisodeResult(NamedTuple):
    """How one evaluation episode ended."""

    succeeded: bool
    cost: int  # a walk's path cost, or a battle's turns


class Score(BaseModel):
    """A policy's result in an evaluation."""

    success_rate: float
    cost_ratio: float | None  # to the baseline's cost, over the episodes in which both succeeded


def success_rate(episodes: Sequence[EpisodeResult]) -> float:
    return sum(episode.succeeded for episode in episodes) / len(episodes)


def score(episodes: Sequence[EpisodeResult], baseline: Sequence[EpisodeResult]) -> Score:
    """Scores episodes against the baseline's, which must be the same tasks in the same order."""
    pairs = zip(episodes, baseline, strict=True)
    costs = [(ours.cost, theirs.cost) for ours, theirs in pairs if ours.succeeded and theirs.succeeded]
    return Score(
        success_rate=success_rate(episodes),
        cost_ratio=sum(ours for ours, _ in costs) / sum(theirs for _, theirs in costs) if costs else None,
    )
