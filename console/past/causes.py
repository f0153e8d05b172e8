"""A run's failures by cause, which say why it went wrong."""

from collections import Counter, defaultdict
from typing import Any

from ...bridge.attribution import ChargedFailure, charge_failures
from ...bridge.io.errors import BadInput
from .history import LONGEST_TEXT, History


def failures_by_cause(history: History) -> list[dict[str, Any]]:
    """Each cause with its layer and its most common subgoal. The one that cost the most frames is first."""
    try:
        failures = charge_failures(history.every_event())
    except (KeyError, ValueError):
        raise BadInput("The run's outcomes cannot be read.") from None
    groups = defaultdict[tuple[str, str], list[ChargedFailure]](list)
    for failure in failures:
        groups[failure.layer, failure.cause].append(failure)
    found = []
    for (layer, cause), cases in groups.items():
        [(subgoal, times)] = Counter(one.subgoal for one in cases).most_common(1)
        first = next(one for one in cases if one.subgoal == subgoal)
        example = {"subgoal": subgoal, "times": times, "detail": first.detail[:LONGEST_TEXT]}
        total = {"count": len(cases), "frames": sum(one.frames for one in cases)}
        found.append(
            {"layer": layer, "cause": cause, "frame": first.frame, "number": first.line} | total | example
        )
    return sorted(found, key=lambda group: -group["frames"])
