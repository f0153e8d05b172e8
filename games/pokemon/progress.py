"""Facts and milestones that both games derive in the same way."""

from collections.abc import Container, Iterable, Mapping

from ...bridge.facts import Ability, can, knows
from ...bridge.snapshot import MILESTONES

CHAMPION = "in-hall-of-fame"


def ability_facts(
    abilities: Iterable[Ability | None], badge_for: Mapping[Ability, str], facts: Container[str]
) -> list[str]:
    """`knows:` for each ability that the party has, and `can:` unless its badge is missing from `facts`."""
    known = list(filter(None, abilities))
    allowed = [one for one in known if one not in badge_for or badge_for[one] in facts]
    return [*map(knows, known), *map(can, allowed)]


def milestones(party_count: int, badge_bits: int, facts: Container[str]) -> tuple[str, ...]:
    """The milestones reached. Badges count by their number, in whatever order they were won."""
    if not party_count:
        return ()
    badges = badge_bits.bit_count()
    return MILESTONES[: 1 + badges + (badges == 8 and CHAMPION in facts)]
