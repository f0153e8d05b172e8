"""Where and how a species can be caught, and what each way is expected to cost."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..creatures import Rulebook
from ..geography import Area, Atlas, WildTable
from ..layers import Reach
from ..snapshot import Limits, Snapshot
from ..subgoals import Catch, Fetch

# Costs, in steps.
BATTLE = 45
CAST = 25
ROD_ERRAND = 200  # beside the walk: the talk or the PC, and a place in the bag
VISIT = 300  # to a preserve, with its fee
PRESERVE_LUCK = 0.1  # of catching one that is met there, where the atlas does not give the terms


class Hunt(NamedTuple):
    """One way to catch a creature."""

    effort: float  # the expected cost, in steps
    area: Area
    table: WildTable


def habitats(atlas: Atlas, subgoal: Catch, limits: Limits | None = None) -> list[tuple[Area, WildTable]]:
    """The tables that have a wanted species, less the areas whose encounter the rules count as spent."""
    if subgoal.thing is not None:
        return []
    areas = atlas.areas.values() if subgoal.area is None else filter(None, [atlas.areas.get(subgoal.area)])
    unspent = (area for area in areas if limits is None or area.id not in limits.spent)
    return [(area, table) for area in unspent for table in area.tables if table.share(subgoal.species)]


def rod_givers(rod: str, atlas: Atlas) -> list[str]:
    return [thing for thing, gift in atlas.gifts.items() if gift.rod == rod]


def owns(item: str, now: Snapshot) -> bool:
    return item in now.bag or item in now.stored_items


def steps_to_rod(rod: str | None, now: Snapshot, atlas: Atlas, reach: Reach) -> int | None:
    """The steps to where the rod is got, which is storage or its giver. 0 if it is held or not needed."""
    if rod is None or rod in now.bag:
        return 0
    if rod in now.stored_items:
        return reach.to_subgoal(Fetch(item=rod))
    walks = map(reach.to_thing, rod_givers(rod, atlas))
    return min((steps for steps in walks if steps is not None), default=None)


def can_pay_admission(now: Snapshot, atlas: Atlas) -> bool:
    """Whether the player is on a visit to a preserve, or could start one."""
    return atlas.admission is None or now.steps_left is not None or now.money >= atlas.admission.fee


def hunts(
    species: Collection[str],
    tables: Iterable[tuple[Area, WildTable]],
    now: Snapshot,
    atlas: Atlas,
    rulebook: Rulebook,
    reach: Reach,
) -> list[Hunt]:
    """The ways among these tables to catch any of the species that are open now, the cheapest first."""

    def open_ways() -> Iterator[Hunt]:
        rods: dict[str | None, int | None] = {}
        for area, table in tables:
            if not (share := table.share(species)) or (area.preserve and not can_pay_admission(now, atlas)):
                continue
            if table.rod not in rods:
                rods[table.rod] = steps_to_rod(table.rod, now, atlas, reach)
            if (errand := rods[table.rod]) is None or (steps := reach.to_wild(area.id, table)) is None:
                continue
            effort = 2 * (steps + errand) + ROD_ERRAND * bool(table.rod and table.rod not in now.bag)
            if area.preserve:
                share = _preserve_share(species, table, atlas, rulebook)
                effort += VISIT * (now.steps_left is None)
            meeting = (CAST if table.rod else 1) / (table.rate or 1) + BATTLE
            yield Hunt(effort + meeting / share, area, table)

    return sorted(open_ways(), key=lambda hunt: (hunt.effort, hunt.area.id))


def _preserve_share(species: Collection[str], table: WildTable, atlas: Atlas, rulebook: Rulebook) -> float:
    """The chance that a creature met is wanted, and is caught unweakened before it runs away."""
    if (terms := atlas.admission) is None:
        return PRESERVE_LUCK * table.share(species)
    share = 0.0
    for one in table.encounters:
        if one.species in species:
            throw = rulebook.catch_chance(rulebook.typical(one.species, one.level), terms.ball)
            share += one.chance * throw / (throw + (1 - throw) * terms.flight_chance)
    return share
