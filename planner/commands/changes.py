"""What changed during a command, and whether that is news for which its plan should stop."""

from collections import Counter
from collections.abc import Iterator

from ...bridge.creatures import ItemRole, Rulebook
from ...bridge.geography import Atlas
from ...bridge.mechanics.party_health import WORN_OUT, party_health
from ...bridge.orders import Orders
from ...bridge.snapshot import Snapshot
from ..memory.plans import Plan
from .names import name_words


def growth(start: Snapshot, now: Snapshot, is_reordered: bool) -> Iterator[tuple[str, str, str]]:
    """For each member that has grown: its species before and now, and what changed, in words."""
    for place, member in enumerate(now.party):
        same = [one for one in start.party if member.mark and one.mark == member.mark]
        if not member.mark or len(same) > 1:  # one with a new mark has just joined, at any place
            is_in_place = not is_reordered and len(now.party) >= len(start.party)
            same = list(start.party[place : place + 1]) if is_in_place else []
        for before in (one for one in same if one.level <= member.level):
            old, new = ({move.name for move in one.moves} for one in (before, member))
            parts = [f"evolved into {member.species}"] * (before.species != member.species)
            parts += [f"grew to level {member.level}"] * (before.level != member.level)
            parts += [
                f"{verb} {', '.join(sorted(moves))}"
                for verb, moves in (("learned", new - old), ("forgot", old - new))
                if moves
            ]
            if parts:
                yield before.species, member.species, f"{before.species} {', '.join(parts)}"


def changes(
    start: Snapshot, now: Snapshot, grown: list[tuple[str, str, str]], areas: frozenset[str], atlas: Atlas
) -> Iterator[str]:
    """What a player would see has changed. Facts stay out, since their names would tell the story."""
    if won := [name for name in now.milestones if name not in start.milestones]:
        yield f"Milestone: {', '.join(won)}"
    for verb, more, fewer in (("Got", now.bag, start.bag), ("Gone from the bag:", start.bag, now.bag)):
        counts = {
            item: count - fewer.get(item, 0) for item, count in more.items() if count > fewer.get(item, 0)
        }
        if counts:
            yield f"{verb} " + ", ".join(item if n == 1 else f"{n} {item}" for item, n in counts.items())
    if now.money != start.money:
        yield f"Money {now.money - start.money:+}"
    if len(now.party) > len(start.party):
        before = Counter(one.species for one in start.party) + Counter(
            new for old, new, _ in grown if old != new
        )
        yield f"{', '.join(Counter(one.species for one in now.party) - before)} joined the party"
    elif len(now.stored) > len(start.stored):
        yield "A creature went into storage"
    yield from (words for _, _, words in grown)
    if areas:
        yield "First visit to " + ", ".join(sorted(atlas.areas[area].name for area in areas))


def news(
    start: Snapshot, now: Snapshot, plan: Plan, next_verb: str | None, orders: Orders, rulebook: Rulebook
) -> str:
    """What happened in a command that the plan did not foresee, if anything."""
    foreseen = set(name_words(" ".join([plan.reason, *plan.commands])))
    for item in now.bag:
        is_key = rulebook.items[item].role is ItemRole.KEY
        if (
            is_key
            and item not in start.bag
            and foreseen.isdisjoint(word for word in name_words(item) if len(word) > 2)
        ):
            return f"You got {item}, which the plan did not mention."
    if orders.press_on or next_verb in ("heal", "use", "orders"):
        return ""
    if sum(not one.hp for one in now.party) > sum(not one.hp for one in start.party):
        return "A party member has fainted."
    if party_health(now, rulebook) < WORN_OUT <= party_health(start, rulebook):
        return "The party has grown weak."
    return ""
