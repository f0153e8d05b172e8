"""How well the choices recovered from a run's presses match those that the agent logged."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ...behavior_trees.reflexes.battle import MOST_LOGGED
from ...bridge.io.errors import BadInput
from ...bridge.snapshot import action_in_words
from ..run.folder import RunFolder
from .decoding import ObservedBattle


def paired_choices(
    folder: RunFolder, battles: Sequence[ObservedBattle]
) -> Iterator[tuple[list[str], list[str]]]:
    """For each battle that was logged or decoded: its logged choices and its decoded ones, in words."""
    starts, logged = [observed.frame for observed in battles], defaultdict[int, list[str]](list)
    try:
        with folder.events.open(encoding="utf-8") as lines:
            for event in map(json.loads, lines):
                if event["event"] == "battle":
                    logged[bisect_right(starts, event["frame"] - 1) - 1] += event["actions"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{folder.events} cannot be read: {error}") from None
    yield logged[-1], []
    for place, observed in enumerate(battles):
        # A battle is logged once it is over, and a run can end before that.
        if logged[place] or observed is not battles[-1]:
            yield (
                logged[place],
                [action_in_words(turn.action, turn.asked) for turn in observed.turns[:MOST_LOGGED]],
            )


def count_matches(folder: RunFolder, battles: Sequence[ObservedBattle]) -> tuple[int, int]:
    """Counts the choices that match in order, and all choices. A missed or extra one counts as a mismatch."""
    matched = total = 0
    for logged, recovered in paired_choices(folder, battles):
        blocks = SequenceMatcher(None, logged, recovered, autojunk=False).get_matching_blocks()
        # SequenceMatcher skips over gaps, but it is greedy and can do worse than no alignment at all.
        in_place = sum(ours == theirs for ours, theirs in zip(logged, recovered, strict=False))
        matched += max(in_place, sum(block.size for block in blocks))
        total += max(len(logged), len(recovered))
    return matched, total
