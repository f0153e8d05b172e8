"""The optional clauses of Nuzlocke rules."""

import re
from collections.abc import Mapping
from enum import StrEnum

from ..creatures import ItemRole, Rulebook
from ..io.errors import BadInput


class Clause(StrEnum):
    """An optional rule, as `--clauses` names it."""

    FIRST_BALL = "first-ball"  # nothing counts until the first ball, or at the latest the first badge
    DUPLICATES = "duplicates"  # a species that was ever owned does not use up an area, unless it is caught
    LEVEL_CAP = "level-cap"  # no creature may start a leader's battle above the leader's highest level
    NO_ITEMS = "no-items"  # only balls may be used in battle


USUAL_CLAUSES = "first-ball,duplicates"


def parse_clauses(text: str) -> frozenset[Clause]:
    names = set(re.findall(r"[^\s,]+", text.lower().replace("_", "-")))
    if names == {"none"}:
        return frozenset()
    if not names or not names.issubset(Clause):
        raise BadInput(f"--clauses cannot be {text[:80]!r}: give none, or any of {', '.join(Clause)}.")
    return frozenset(map(Clause, names))


def clauses_of(rules: str, clauses: str) -> frozenset[Clause] | None:
    """The clauses that `--rules` and `--clauses` ask for, or None under normal rules."""
    chosen = parse_clauses(clauses)
    if rules not in ("normal", "nuzlocke"):
        raise BadInput(f"The rules cannot be {rules!r}. Give normal or nuzlocke.")
    if rules == "normal" and chosen != parse_clauses(USUAL_CLAUSES):
        raise BadInput("--clauses needs --rules nuzlocke.")
    return chosen if rules == "nuzlocke" else None


def allowed_in_battle(bag: Mapping[str, int], rules: Rulebook, clauses: frozenset[Clause]) -> dict[str, int]:
    """The part of the bag that may be used in battle."""
    roles = {ItemRole.CAPTURE} if Clause.NO_ITEMS in clauses else set(ItemRole) - {ItemRole.REVIVE}
    return {name: count for name, count in bag.items() if rules.items[name].role in roles}


def spell_clauses(clauses: frozenset[Clause]) -> str:
    """The clauses as a value of `--clauses`."""
    return ",".join(clause for clause in Clause if clause in clauses) or "none"
