"""Grinding: where fighting gives the most experience for each frame spent."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..creatures import Creature, Rulebook, Status
from ..geography import Atlas
from ..layers import Reach
from ..snapshot import Snapshot
from .matchups import damage_over, experience, fewest_turns
from .risk import wild_faint_probability

# Rough costs, in frames.
STEP, BATTLE, FOE, TURN, REST = 14, 450, 300, 300, 3000
OUTING = 15  # wild battles, over which the walk to them is spread
TRAINER_BONUS = 1.5
CHALLENGE = 800  # frames, for what a trainer says and the prize
EXPERIENCE_SCALE = 7  # of `matchups.experience`, for each point that a creature gains
SAFE_GROUND = 0.002  # the chance to faint in one wild battle


class ExperienceSource(NamedTuple):
    """An area to train in."""

    pay: float  # experience for each frame
    where: str


def fully_healed(creature: Creature) -> Creature:
    """The creature as a healer would leave it."""
    moves = tuple(move._replace(pp=move.max_pp) for move in creature.moves)
    return replace(creature, hp=creature.max_hp, status=Status.NONE, moves=moves)


def _frames(mine: Creature, foe: Creature, rules: Rulebook) -> float:
    """The frames that a fight costs, with its share of a walk to a healer. Steep once a loss is likely."""
    turns = fewest_turns(mine, foe, rules)
    share = damage_over(turns, mine, foe, rules) / mine.max_hp
    return FOE + TURN * turns + REST * (share + 8 * max(0.0, share - 0.35) + turns / 40)


def training_areas(
    snapshot: Snapshot,
    atlas: Atlas,
    rules: Rulebook,
    reach: Reach,
    shunned: Collection[str] = (),
    detour: Callable[[str], float] | None = None,
) -> Iterator[ExperienceSource]:
    """The areas in reach where the party's first can fight wild creatures, except the `shunned` ones.

    `detour` gives the steps that an area adds to the way. Without it, they are the walk there and back.
    """
    mine, fights = fully_healed(snapshot.party[0]), {}
    for area in atlas.areas.values():
        if area.preserve or area.id in shunned or not area.encounter_rate:
            continue
        if (steps := reach.to_grass(area.id)) is None:
            continue
        walk = min(2 * steps, detour(area.id)) if detour else 2 * steps
        gain, frames = 0.0, BATTLE + STEP / area.encounter_rate + STEP * walk / OUTING
        for one in area.wild:
            if (key := (one.species, one.level)) not in fights:
                foe = rules.typical(*key)
                fights[key] = experience(foe, rules), _frames(mine, foe, rules)
            gain += one.chance * fights[key][0]
            frames += one.chance * fights[key][1]
        yield ExperienceSource(gain / frames, area.id)


def safe_training_areas(
    snapshot: Snapshot,
    atlas: Atlas,
    rules: Rulebook,
    reach: Reach,
    shunned: Collection[str] = (),
    detour: Callable[[str], float] | None = None,
) -> list[ExperienceSource]:
    """The training areas where the party's first is all but sure to win, or failing that the safest."""
    mine = fully_healed(snapshot.party[0])
    found = training_areas(snapshot, atlas, rules, reach, shunned, detour)
    dangers = {one: wild_faint_probability(mine, atlas.areas[one.where], rules) for one in found}
    least = min(dangers.values(), default=0.0)
    return [one for one, danger in dangers.items() if danger <= max(least, SAFE_GROUND)]


def experience_for_levels(creature: Creature, more: int) -> float:
    """Roughly the `experience` that it takes to gain these levels, on a cubic curve through its own."""
    level = creature.level
    pace = min(max(creature.experience / (level + 0.5) ** 3, 0.8), 1.25) if creature.experience else 1.1
    return EXPERIENCE_SCALE * pace * ((level + more) ** 3 - level**3)
