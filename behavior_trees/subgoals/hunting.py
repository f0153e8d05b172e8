"""Looking for wild creatures, to train on or to catch."""

from py_trees.behaviour import Behaviour

from ...bridge.controls import Direction
from ...bridge.geography import Area, Tile
from ...bridge.mechanics.grinding import safe_training_areas, training_areas
from ...bridge.outcomes import Cause
from ...bridge.subgoals import Catch, Train
from ...executor.pathfinding.interaction_tiles import encounter_tiles, habitats, tile_at
from ...executor.pathfinding.segments import PathSegment
from ..blackboard import Blackboard
from ..navigation.routing import Destination
from ..navigation.travel import MOST_FRUITLESS, travel
from ..navigation.walking import walk_subtree
from ..nodes import Action, While, sequence

LAP = 5  # steps
SEARCH = 45  # steps that one wild battle is worth, beside those that it takes to meet


def hunting_subtree(blackboard: Blackboard) -> Behaviour:
    """It never ends by itself: the subgoal's test or a failure ends it."""
    lap = sequence(
        "walk a lap", Action(blackboard, "check for headway", _check_headway), walk_subtree(blackboard)
    )
    return sequence(
        "go to the grass and pace",
        travel(blackboard, _grass),
        While(blackboard, "no wild creature appears", lambda _: True, lap),
    )


def _choose_ground(blackboard: Blackboard) -> str | None:
    subgoal, atlas, now = blackboard.attempt.subgoal, blackboard.game.atlas, blackboard.now
    reach = blackboard.router.survey(now)
    if isinstance(subgoal, Train):
        if subgoal.area is not None:
            return subgoal.area if subgoal.area not in blackboard.attempt.shunned else None
        survey = safe_training_areas if now.limits else training_areas
        prospects = survey(now, atlas, blackboard.game.rulebook, reach, blackboard.attempt.shunned)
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


def _lap(blackboard: Blackboard, area: Area) -> PathSegment | None:
    """The longest straight run of free grass from here."""
    now = blackboard.now
    edge_costs = blackboard.router.cost_model.under(blackboard.router.circumstances(now))
    taken = {*now.actors.values(), *(link.cell for link in area.links)}

    def run(direction: Direction) -> tuple[tuple[int, int], ...]:
        here, cells = now.position, []
        while len(cells) < LAP and not area.fences[here.y, here.x] >> direction & 1:
            here = here.ahead(direction)
            if (
                tile_at(area, here) != Tile.GRASS
                or here.cell in taken
                or edge_costs.shut[blackboard.router.graph.node(here)]
            ):
                break
            cells.append(here.cell)
        return tuple(cells)

    cells = max(map(run, Direction), key=len)
    return PathSegment(now.position, cells, pacing=True) if cells else None


def _grass(blackboard: Blackboard) -> Destination | None:
    """None once the player stands in grass of the chosen area, with room for a lap as `Round.segment`."""
    attempt, now = blackboard.attempt, blackboard.now
    if isinstance(attempt.subgoal, Catch) and now.limits and attempt.ground in now.limits.spent:
        attempt.ground = None
    attempt.ground = attempt.ground or _choose_ground(blackboard)
    if attempt.ground is None:
        return blackboard.fail(Cause.NO_ROUTE, "No ground with such creatures can be reached.", may_pass=True)
    area = blackboard.game.atlas.areas[attempt.ground]
    if now.position.area == area.id and tile_at(area, now.position) == Tile.GRASS:
        blackboard.round.segment = _lap(blackboard, area)
    if blackboard.round.segment:
        return None
    return Destination(area.id, set(encounter_tiles(area)) - {now.position})


def _check_headway(blackboard: Blackboard) -> None:
    """Fails if lap after lap has not moved the player."""
    attempt, here = blackboard.attempt, blackboard.now.position
    stride, attempt.pacing = attempt.journey.stride, True
    attempt.idle_laps = attempt.idle_laps + 1 if stride and stride.start == here else 0
    if attempt.idle_laps > MOST_FRUITLESS:
        blackboard.fail(Cause.STALLED, f"No headway from {here.cell} in {here.area}.")
