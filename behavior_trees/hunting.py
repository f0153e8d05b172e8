"""Looking for wild creatures, to train on or to catch."""

from ..bridge.controls import Direction, Routine
from ..bridge.geography import Area, Position, Tile
from ..bridge.mechanics.grinding import grounds, safe_grounds
from ..bridge.outcomes import Cause
from ..bridge.subgoals import Catch, Train
from ..executor.pathfinding.interaction_tiles import habitats, hunting_ground, tile_at
from ..executor.pathfinding.segments import PathSegment
from .blackboard import Blackboard
from .travel import MOST_FRUITLESS, travel
from .walking import walk

LAP = 5  # steps
SEARCH = 45  # steps that one wild battle is worth, beside those that it takes to meet


def _choose_ground(context: Blackboard) -> str | None:
    subgoal, atlas, now = context.attempt.subgoal, context.game.atlas, context.now
    reach = context.router.survey(now)
    if isinstance(subgoal, Train):
        if subgoal.area is not None:
            return subgoal.area if subgoal.area not in context.attempt.shunned else None
        survey = safe_grounds if now.limits else grounds
        prospects = survey(now, atlas, context.game.rulebook, reach, context.attempt.shunned)
        return max(prospects, default=(0, None))[1]
    assert isinstance(subgoal, Catch)

    def effort(area: Area, steps: int) -> float:
        share = sum(one.chance for one in area.wild if one.species in subgoal.species)
        return 2 * steps + (1 / area.encounter_rate + SEARCH) / share

    found = [
        (effort(area, steps), area.id)
        for area in habitats(atlas, subgoal, now.limits)
        if (steps := reach.to_grass(area.id)) is not None
    ]
    return min(found, default=(0, None))[1]


def _lap(context: Blackboard, area: Area) -> PathSegment | None:
    """The longest straight run of free grass from here."""
    now = context.now
    passage = context.router.passages.under(context.router.circumstances(now))
    taken = {*now.actors.values(), *(link.cell for link in area.links)}

    def run(direction: Direction) -> tuple[tuple[int, int], ...]:
        here, cells = now.position, []
        while len(cells) < LAP and not area.fences[here.y, here.x] >> direction & 1:
            here = here.ahead(direction)
            if (
                tile_at(area, here) != Tile.GRASS
                or here.cell in taken
                or passage.shut[context.router.graph.node(here)]
            ):
                break
            cells.append(here.cell)
        return tuple(cells)

    cells = max(map(run, Direction), key=len)
    return PathSegment(now.position, cells, pacing=True) if cells else None


def go_hunting(context: Blackboard) -> Routine[object] | None:
    attempt, now = context.attempt, context.now
    if isinstance(attempt.subgoal, Catch) and now.limits and attempt.ground in now.limits.spent:
        attempt.ground = None
    attempt.ground = attempt.ground or _choose_ground(context)
    if attempt.ground is None:
        return context.doubt(Cause.NO_ROUTE, "No ground with such creatures can be reached.")
    area = context.game.atlas.areas[attempt.ground]
    if now.position.area == area.id and tile_at(area, now.position) == Tile.GRASS and _lap(context, area):
        return None
    elsewhere: set[Position] = set(hunting_ground(area)) - {now.position}
    return travel(context, area.id, elsewhere)


def pace(context: Blackboard) -> Routine[None] | None:
    router, context.attempt.pacing = context.router, True
    attempt, here = context.attempt, context.now.position
    stride = attempt.journey.stride
    attempt.idle_laps = attempt.idle_laps + 1 if stride and stride.start == here else 0
    if attempt.idle_laps > MOST_FRUITLESS:
        return context.fail(Cause.STALLED, f"No headway from {here.cell} in {here.area}.")
    leg = _lap(context, context.game.atlas.areas[here.area])
    return leg and walk(context, leg, router.passages.under(router.circumstances(context.now)))
