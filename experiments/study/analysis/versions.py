"""What a reader should know about a study whose runs were played by earlier code."""

from collections import defaultdict
from collections.abc import Sequence

from ..rows import Row

SHOWN_DIGITS = 16  # of a digest


def seeds_by_code(rows: Sequence[Row]) -> dict[str, list[int]]:
    """The seeds that each version played, by the start of its code digest."""
    seeds = defaultdict[str, set[int]](set)
    for row in rows:
        seeds[row.code[:SHOWN_DIGITS]].add(row.seed)
    return {code: sorted(found) for code, found in seeds.items()}


def version_notes(rows: Sequence[Row]) -> list[str]:
    """Warnings for the report and the terminal."""
    notes = []
    if len(versions := seeds_by_code(rows)) > 1:
        counts = ", ".join(f"{len(seeds):,} by {code}" for code, seeds in versions.items())
        notes.append(
            f"The seeds were played by {len(versions)} versions of the code ({counts}). All runs of a seed "
            "are of one version, so each paired difference is too. The means pool the versions."
        )
    if helped := [row for row in rows if row.had_automatic_fallback]:
        arms = "; ".join(dict.fromkeys(row.arm.label for row in helped))
        notes.append(
            f"In {len(helped):,} of the stored runs, the fallback stood in for a model unasked, as it did "
            f"before planner_fallback existed (arms: {arms}). Those decisions count as the fallback's."
        )
    return notes
