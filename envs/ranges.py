"""`ORDERED`, a pydantic validator for settings that are a (minimum, maximum) pair."""

from pydantic import AfterValidator


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("give the smaller number first")
    return pair


ORDERED = AfterValidator(_ordered)
